// A table that is shown one page at a time.
import type { Table, TableQuestion } from '../explorer/protocol'
import { Icon, IconButton } from './icon'
import { indexAfterKey } from './keys'
import { capitalized, figure } from './wording'

type Sort = TableQuestion['sort']

interface GridProps {
  label: string
  table: Pick<Table, 'columns' | 'rows'>
  sort: Sort
  chosen: string | null
  onSort: (sort: Sort) => void
  onChoose: (row: string) => void
}

/** One page of rows. It knows nothing of where they come from. */
export function Grid({ label, table: { columns, rows }, sort, chosen, onSort, onChoose }: GridProps) {
  const keyed = rows.some(row => row.key !== null)
  const tabStop = rows.find(row => row.row === chosen) ?? rows[0]

  function press(event: KeyboardEvent, index: number, body: Element | null) {
    if (event.key === 'Enter' || event.key === ' ') {
      event.preventDefault()
      return onChoose(rows[index].row)
    }
    const to = indexAfterKey(event, 'vertical', index, rows.length)
    if (to === null) return
    body?.querySelectorAll('tr')[to].focus()
    if (chosen !== null) onChoose(rows[to].row)
  }

  return (
    <div class="cx-grid" tabIndex={-1}>
      <table role="grid" aria-label={label}>
        <thead>
          <tr>
            {keyed && <th class="cx-key">trace key</th>}
            {columns.map((column, index) => (
              <Heading
                column={column}
                numeric={rows.some(row => row.cells[index][1] === 'number')}
                sort={sort}
                onSort={onSort}
              />
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, index) => (
            <tr
              aria-selected={row.row === chosen}
              tabIndex={row === tabStop ? 0 : -1}
              onClick={() => onChoose(row.row)}
              onKeyDown={event => press(event, index, event.currentTarget.parentElement)}
            >
              {keyed && (
                <th class="cx-key" scope="row" title={row.key ?? undefined}>
                  {row.key}
                </th>
              )}
              {row.cells.map(([text, kind]) => (
                <td class={`cx-${kind}`} title={kind === 'absent' ? 'absent' : `${kind}: ${text}`}>
                  {kind === 'string' && !text ? <span class="cx-quiet">""</span> : text}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  )
}

function Heading({
  column,
  numeric,
  sort,
  onSort,
}: Pick<GridProps, 'sort' | 'onSort'> & { column: string; numeric: boolean }) {
  const order = sort?.column !== column ? undefined : sort.descending ? 'descending' : 'ascending'
  const next = order === 'descending' ? null : { column, descending: order === 'ascending' }
  return (
    <th scope="col" class={numeric ? 'cx-numeric' : undefined} aria-sort={order}>
      <button title={`Sort by ${column}`} onClick={() => onSort(next)}>
        <span class="cx-cut">{column}</span>
        {order && <Icon name={order} />}
      </button>
    </th>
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
  const range = `${figure(offset + 1)}–${figure(Math.min(offset + size, total))}`
  return (
    <span class="cx-pager" role="group" aria-label={capitalized(unit)}>
      <IconButton icon="first" label={`First ${unit}`} disabled={atStart} onClick={() => onTurn(0)} />
      <IconButton icon="previous" label={`Previous ${unit}`} disabled={atStart} onClick={() => onTurn(offset - size)} />
      <span aria-live="polite">{`${capitalized(unit)} ${range} of ${figure(total)}`}</span>
      <IconButton icon="next" label={`Next ${unit}`} disabled={atEnd} onClick={() => onTurn(offset + size)} />
      <IconButton icon="last" label={`Last ${unit}`} disabled={atEnd} onClick={() => onTurn(last)} />
    </span>
  )
}
