// The small summary of one column: a histogram or its top values, and its blanks.
import type { Bar, ColumnSummary } from '../../generated/explorer'
import { formatCount } from './wording'

interface Props {
  name: string
  summary: ColumnSummary
  /** By bar, how many of its records are left in a narrowed table. */
  kept?: number[] | null
  /** The position of the bar that narrows the table. */
  chosen?: number | null
  /** Called for a click on a bar that has a condition. */
  onChoose?: (bar: Bar, position: number) => void
}

const STEPS: Record<string, number> = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 }

/** The summary is one stop for Tab, and the arrow keys move among its bars. */
function moveAmongBars(event: KeyboardEvent) {
  if (!(event.key in STEPS)) return
  event.preventDefault()
  event.stopPropagation()
  const bars = [...(event.currentTarget as HTMLElement).querySelectorAll('button')]
  bars[bars.indexOf(event.target as HTMLButtonElement) + STEPS[event.key]]?.focus()
}

export function Summary({ name, summary, kept, chosen = null, onChoose }: Props) {
  const { bars, axis } = summary
  const total = bars.reduce((sum, bar) => sum + bar.count, 0)
  const tallest = Math.max(...bars.map(bar => (bar.role === 'range' ? bar.count : 0)))

  function button(bar: Bar, position: number) {
    const isRange = bar.role === 'range'
    const left = kept?.[position] ?? bar.count
    // Even one record shows.
    const share = (count: number) => (count ? `max(2px, ${(100 * count) / (isRange ? tallest : total)}%)` : '0px')
    const counts = left === bar.count ? formatCount(left) : `${formatCount(left)} of ${formatCount(bar.count)}`
    const label = `${bar.label}: ${counts}`
    const clickable = onChoose && bar.condition !== null && (left > 0 || position === chosen)
    return (
      <button
        key={position}
        class={`cx-summary-bar cx-summary-${bar.role}`}
        style={{ '--cx-all': share(bar.count), '--cx-kept': share(left) }}
        title={bar.role === 'blank' ? `${label}\n${blanksText(summary)}` : label}
        aria-label={label}
        aria-pressed={position === chosen}
        aria-disabled={!clickable}
        tabIndex={position === (chosen ?? 0) ? 0 : -1}
        onClick={() => clickable && onChoose(bar, position)}
      >
        {!isRange && <span class="cx-cut">{bar.label}</span>}
        {!isRange && <span class="cx-quiet">{formatCount(left)}</span>}
      </button>
    )
  }

  const buttons = bars.map(button)
  const ranges = bars.filter(bar => bar.role === 'range').length
  return (
    <div class="cx-summary" role="toolbar" aria-label={`Summary of ${name}`} onKeyDown={moveAmongBars}>
      {axis && (
        <>
          <div class="cx-histogram">{buttons.slice(0, ranges)}</div>
          <div class="cx-axis cx-quiet">
            <span>{axis[0]}</span>
            <span>{axis[1]}</span>
          </div>
        </>
      )}
      {buttons.slice(ranges)}
    </div>
  )
}

function blanksText(summary: ColumnSummary): string {
  const kinds = (['absent', 'null', 'empty'] as const).filter(kind => summary[kind] > 0)
  return kinds.map(kind => `${formatCount(summary[kind])} ${kind}`).join(', ')
}
