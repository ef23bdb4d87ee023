// A table that is shown one page at a time.
import type { ComponentChildren } from 'preact'
import type { Table, TableQuestion } from '../../generated/explorer'
import { Icon, IconButton } from './icon'
import { moveFocus } from './keys'
import { capitalized, formatCount } from './wording'

export type Sort = TableQuestion['sort']

/** Text that would pass for a number, a boolean or null without its quotes. */
const LIKE_ANOTHER_TYPE = /^(-?\d+(\.\d+)?|true|false|null)$/

interface GridProps {
  label: string
  table: Pick<Table, 'columns' | 'rows'>
  sort: Sort
  chosen: string | null
  onSort: (sort: Sort) => void
  onChoose: (row: string) => void
  /** What stands beside a column's name, and under it. */
  beside?: (column: number) => ComponentChildren
  under?: (column: number) => ComponentChildren
}

/** One page of rows. It knows nothing of where they come from. */
export function Grid({ label, table: { columns, rows }, sort, chosen, onSort, onChoose, beside, under }: GridProps) {
  const keyed = rows.some(row => row.key !== null)
  const tabStop = rows.find(row => row.row === chosen) ?? rows[0]

  function press(event: KeyboardEvent, index: number) {
    if (event.key === 'Enter' || event.key === ' ') {
      event.preventDefault()
      return onChoose(rows[index].row)
    }
    const to = moveFocus(event, 'vertical', index)
    if (to !== null && chosen !== null) onChoose(rows[to].row)
  }

  function heading(column: string, index: number) {
    const order = sort?.column !== column ? undefined : sort.descending ? 'descending' : 'ascending'
    const next = order === 'descending' ? null : { column, descending: order === 'ascending' }
    const numeric = rows.some(row => row.cells[index][1] === 'number')
    return (
      <th key={column} scope="col" class={numeric ? 'cx-numeric' : undefined} aria-sort={order} aria-label={column}>
        <div class="cx-row cx-heading">
          <button class="cx-row" title={`Sort by ${column}`} onClick={() => onSort(next)}>
            <span class="cx-cut">{column}</span>
            {order && <Icon name={order} />}
          </button>
          {beside?.(index)}
        </div>
      </th>
    )
  }

  return (
    <div class="cx-grid" tabIndex={-1}>
      <table role="grid" aria-label={label}>
        <thead>
          <tr>
            {keyed && <th class="cx-key">trace key</th>}
            {columns.map(heading)}
          </tr>
          {under && (
            <tr class="cx-summaries">
              {keyed && <td />}
              {columns.map((column, index) => (
                <td key={column}>{under(index)}</td>
              ))}
            </tr>
          )}
        </thead>
        <tbody>
          {rows.map((row, index) => (
            <tr
              aria-selected={row.row === chosen}
              tabIndex={row === tabStop ? 0 : -1}
              onClick={() => onChoose(row.row)}
              onKeyDown={event => press(event, index)}
            >
              {keyed && (
                <th class="cx-key" scope="row" title={row.key ?? undefined}>
                  {row.key}
                </th>
              )}
              {row.cells.map(([text, kind]) => (
                <td class={`cx-${kind}`} title={kind === 'absent' ? 'absent' : `${kind}: ${text}`}>
                  {kind === 'string' && !text ? (
                    <span class="cx-quiet">""</span>
                  ) : kind === 'string' && LIKE_ANOTHER_TYPE.test(text) ? (
                    `"${text}"`
                  ) : (
                    text
                  )}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  )
}

interface PagerProps {
  unit: 'rows' | 'columns'
  offset: number
  size: number
  total: number
  onTurn: (offset: number) => void
}

export function Pager({ unit, offset, size, total, onTurn }: PagerProps) {
  const last = Math.max(0, Math.ceil(total / size) - 1) * size
  const [atStart, atEnd] = [offset <= 0, offset >= last]
  const range = `${formatCount(offset + 1)}–${formatCount(Math.min(offset + size, total))}`
  return (
    <span class="cx-row cx-pager" role="group" aria-label={capitalized(unit)}>
      <IconButton icon="first" label={`First ${unit}`} disabled={atStart} onClick={() => onTurn(0)} />
      <IconButton icon="previous" label={`Previous ${unit}`} disabled={atStart} onClick={() => onTurn(offset - size)} />
      <span aria-live="polite">{`${capitalized(unit)} ${range} of ${formatCount(total)}`}</span>
      <IconButton icon="next" label={`Next ${unit}`} disabled={atEnd} onClick={() => onTurn(offset + size)} />
      <IconButton icon="last" label={`Last ${unit}`} disabled={atEnd} onClick={() => onTurn(last)} />
    </span>
  )
}
