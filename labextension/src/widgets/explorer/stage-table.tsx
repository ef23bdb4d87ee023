import { useEffect, useRef, useState } from 'preact/hooks'
import type { RowQuestion, Table, TableQuestion } from '../../generated/explorer'
import { Expression } from '../shared/expression'
import { Grid, Pager } from '../shared/grid'
import { onEscape } from '../shared/keys'
import { capitalized, counted, formatCount } from '../shared/wording'
import { useAnswer } from './ask'
import { RecordPanel } from './record-panel'

const PAGE_SIZES = [10, 25, 100]
const MAX_COLUMNS = 30
const MAX_LISTED_PAGES = 200
// A search reads every row, so it waits for a pause in the typing.
const PAUSE_MS = 250

type Subject = Pick<TableQuestion, 'slot' | 'tab' | 'group' | 'clause'>
type Query = Omit<TableQuestion, keyof Subject>

const UNFILTERED: Query = { page: null, search: '', sort: null, offset: 0, limit: PAGE_SIZES[0], columnOffset: 0 }

interface Props extends Subject {
  /** How many rows to make room for, so that the notebook does not jump when they come. */
  expected: number
  onFollow: (row: RowQuestion) => void
}

/** One of a stage's tables, with its controls and the chosen row. */
export function StageTable({ slot, tab, group, clause, expected, onFollow }: Props) {
  const root = useRef<HTMLDivElement>(null)
  const [query, setQuery] = useState(UNFILTERED)
  const [row, setRow] = useState<string | null>(null)
  const { answer: table, error, waiting } = useAnswer('table', { slot, tab, group, clause, ...query })
  const change = (changes: Partial<Query>) => setQuery(old => ({ ...old, ...changes }))
  const sortBy = (sort: Query['sort']) => change({ sort, offset: 0 })
  const narrow = (changes: Partial<Query>) => {
    change({ ...changes, offset: 0, columnOffset: 0 })
    setRow(null)
  }

  const searchTimer = useRef(0)
  function search(text: string) {
    clearTimeout(searchTimer.current)
    searchTimer.current = setTimeout(() => narrow({ search: text }), PAUSE_MS)
  }

  // Other rows can have fewer columns.
  useEffect(() => {
    if (table && query.columnOffset > 0 && query.columnOffset >= table.columnCount) change({ columnOffset: 0 })
  }, [table])

  function closeRow() {
    root.current?.querySelector<HTMLElement>('tr[tabindex="0"]')?.focus()
    setRow(null)
  }

  const awaited = table || error ? 1 : Math.min(expected, query.limit)
  const noRows = expected ? 'No rows match.' : 'No rows.'
  return (
    <div class="cx-table" ref={root} aria-busy={waiting} onKeyDown={onEscape(row !== null, closeRow)}>
      {expected > 0 && (
        <div class="cx-bar">
          <input
            type="search"
            aria-label="Search"
            placeholder="Search"
            onInput={event => search(event.currentTarget.value)}
          />
          {table?.pages && <PageSelector pages={table.pages} page={query.page} onChoose={page => narrow({ page })} />}
          {table && table.total !== table.unfiltered && (
            <span class="cx-quiet">{`${formatCount(table.total)} of ${formatCount(table.unfiltered)} match`}</span>
          )}
          {table && <Paging table={table} query={query} change={change} />}
        </div>
      )}
      <div class="cx-split" style={{ '--cx-rows': table?.rows.length ?? 0 }}>
        {table?.rows.length ? (
          <Grid
            label={capitalized(tab)}
            table={table}
            sort={query.sort}
            chosen={row}
            onSort={sortBy}
            onChoose={setRow}
          />
        ) : (
          <p class="cx-blank" role={error ? 'alert' : undefined} style={{ '--cx-awaited': awaited }}>
            {error ?? (table ? noRows : 'Loading…')}
          </p>
        )}
        {row !== null && <RecordPanel question={{ slot, tab, row }} onClose={closeRow} onFollow={onFollow} />}
      </div>
      {table && <Expression python={table.expression} />}
    </div>
  )
}

function Paging({ table, query, change }: { table: Table; query: Query; change: (changes: Partial<Query>) => void }) {
  const columns = { offset: query.columnOffset, size: MAX_COLUMNS, total: table.columnCount }
  const rows = { offset: query.offset, size: query.limit, total: table.total }
  return (
    <span class="cx-bar cx-end">
      {columns.total > MAX_COLUMNS && (
        <Pager unit="columns" {...columns} onTurn={columnOffset => change({ columnOffset })} />
      )}
      {rows.total > PAGE_SIZES[0] && (
        <>
          <Pager unit="rows" {...rows} onTurn={offset => change({ offset })} />
          <select
            aria-label="Rows at a time"
            value={query.limit}
            onChange={event => change({ limit: Number(event.currentTarget.value), offset: 0 })}
          >
            {PAGE_SIZES.map(limit => (
              <option value={limit}>{counted(limit, 'row')}</option>
            ))}
          </select>
        </>
      )}
    </span>
  )
}

interface PageSelectorProps {
  pages: [first: number, last: number]
  page: number | null
  onChoose: (page: number | null) => void
}

/** Narrows a table to one of the pages that the platform would have cut. */
function PageSelector({ pages: [first, last], page, onChoose }: PageSelectorProps) {
  const field = {
    'aria-label': 'Platform page',
    title: 'The pages that the platform cuts, each one call of a hook',
    value: page ?? '',
    onChange: ({ currentTarget: { value } }: { currentTarget: { value: string } }) =>
      onChoose(value === '' ? null : Math.max(first, Math.min(last, Math.trunc(Number(value))))),
  }
  if (last - first >= MAX_LISTED_PAGES) {
    return <input {...field} type="number" min={first} max={last} placeholder={`Page ${first}–${last}`} />
  }
  return (
    <select {...field}>
      <option value="">All pages</option>
      {Array.from({ length: last - first + 1 }, (_, index) => (
        <option value={first + index}>Page {first + index}</option>
      ))}
    </select>
  )
}
