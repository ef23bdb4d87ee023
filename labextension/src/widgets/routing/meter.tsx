import { figure } from '../shared/wording'
import type { Count } from './protocol'

interface Props {
  name: string
  count: Count
  records: number
  tone: string
  chosen: boolean
  onChoose: () => void
}

/** A count and its share of the records, with a mark where it stood in the run. */
export function Meter({ name, count: { now, inRun }, records, tone, chosen, onChoose }: Props) {
  const share = (count: number) => `${(100 * count) / Math.max(records, 1)}%`
  const moved = inRun !== null && inRun !== now
  return (
    <button class="cx-meter" aria-pressed={chosen} title={`Show the records: ${name}`} onClick={onChoose}>
      <b class="cx-count">{figure(now)}</b>
      <span class={`cx-track ${tone}`}>
        <span class="cx-fill" style={{ width: share(now) }} />
        {moved && <span class="cx-mark" style={{ left: share(inRun) }} />}
      </span>
      <span class="cx-caption">{inRun === null ? 'new' : moved ? `was ${figure(inRun)}` : 'as run'}</span>
    </button>
  )
}
