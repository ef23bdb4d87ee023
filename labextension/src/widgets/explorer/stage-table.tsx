import { useEffect, useRef, useState } from 'preact/hooks'
import type { Bar, RowQuestion, Table, TableQuestion } from '../../generated/explorer'
import { Expression } from '../shared/expression'
import { Grid, Pager } from '../shared/grid'
import { IconButton } from '../shared/icon'
import { onEscape } from '../shared/keys'
import { Summary } from '../shared/summary'
import { capitalized, counted, formatCount } from '../shared/wording'
import { afterClick, Condition, useTable } from './narrowing'
import { RecordPanel } from './record-panel'

const PAGE_SIZES = [10, 25, 100]
const MAX_COLUMNS = 30
const MAX_LISTED_PAGES = 200
// A search reads every row, so it waits for a pause in the typing.
const PAUSE_MS = 250

type Subject = Pick<TableQuestion, 'slot' | 'tab' | 'group' | 'clause' | 'among'>
type Query = Omit<TableQuestion, keyof Subject>

const UNOPENED = { explode: null, elementWhere: '', expand: [], sort: null, columnOffset: 0 }
const UNFILTERED: Query = { ...UNOPENED, page: null, where: '', search: '', offset: 0, limit: PAGE_SIZES[0] }

interface Props extends Subject {
  /** How many rows to make room for, so that the notebook does not jump when they come. */
  expected: number
  /** The condition to start with. */
  where?: string
  onFollow?: (row: RowQuestion) => void
}

/** One of a stage's tables, with its controls and the chosen row. */
export function StageTable({ slot, tab, group, clause, among, expected, where = '', onFollow }: Props) {
  const root = useRef<HTMLDivElement>(null)
  const [query, setQuery] = useState({ ...UNFILTERED, where })
  const [row, setRow] = useState<string | null>(null)
  const question = { slot, tab, group, clause, among, ...query }
  const { table, answered, error, waiting, summarized } = useTable(question, expected > 0 && tab !== 'logs')
  const change = (changes: Partial<Query>) => setQuery(old => ({ ...old, ...changes }))
  const sortBy = (sort: Query['sort']) => change({ sort, offset: 0 })
  const narrow = (changes: Partial<Query>) => {
    change({ ...changes, offset: 0 })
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

  const summaries = summarized.answered?.explode === answered?.explode ? summarized.summaries : undefined
  const summaryOf = (index: number) => summaries?.columns.find(each => each.name === table?.columns[index])

  function summary(index: number) {
    const column = summaryOf(index)
    if (!summaries || !column) return null
    const edited = query.explode === null ? 'where' : 'elementWhere'
    // A click builds on the condition that these bars were counted under, even if a later one is on its way.
    const choose = (bar: Bar) => narrow({ [edited]: afterClick(summarized.answered![edited], summaries, column, bar) })
    return <Summary {...column} chosen={column.chosen?.bar} onChoose={choose} />
  }

  /** For a button that its own click removes. */
  const keepingFocus = (act: () => void) => () => {
    root.current?.querySelector<HTMLElement>('.cx-grid')?.focus({ preventScroll: true })
    act()
  }

  function openers(index: number) {
    const path = table!.paths[index]
    if (path === null) return null
    const holds = (kind: string) =>
      summaryOf(index)?.containers.includes(kind) || table!.rows.some(each => each.cells[index][1] === kind)
    const expand = () => change({ expand: [...query.expand, path] })
    const within = query.explode === null ? '' : `${query.explode}[*]${path.startsWith('[') ? '' : '.'}`
    const explode = () => narrow({ ...UNOPENED, explode: within + path })
    return (
      <>
        {holds('object') && !query.expand.includes(path) && (
          <IconButton icon="columns" label={`Open ${path} into columns`} onClick={keepingFocus(expand)} />
        )}
        {holds('array') && <IconButton icon="rows" label={`Open ${path} into rows`} onClick={keepingFocus(explode)} />}
      </>
    )
  }

  const opened = (label: string, close: () => void) => (
    <span class="cx-row cx-opened" key={label}>
      {label}
      <IconButton icon="close" label={`Close ${label}`} onClick={keepingFocus(close)} />
    </span>
  )

  function collapse(path: string) {
    const isInside = (each: string) => [`${path}.`, `${path}[`].some(start => `${each}.`.startsWith(start))
    change({ expand: query.expand.filter(each => !isInside(each)) })
  }

  const condition = (label: string, name: 'where' | 'elementWhere') => (
    <Condition
      label={label}
      text={query[name]}
      forCell={table && answered?.[name] === query[name] ? table[`${name}ForCell`] : query[name]}
      invalid={!!error}
      onEdit={text => narrow({ [name]: text })}
    />
  )

  const { progress } = summarized
  const problem = table && (error ?? table.remark ?? (summarized.waiting ? null : summarized.error))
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
          {query.explode !== null && opened(`Rows of ${query.explode}`, () => narrow(UNOPENED))}
          {query.expand.map(path => opened(`Columns of ${path}`, () => collapse(path)))}
          {progress && (
            <span class="cx-quiet">{`Summarizing: ${Math.floor((100 * progress.read) / progress.total)}%`}</span>
          )}
          {table && <Paging table={table} query={query} change={change} />}
          {tab !== 'logs' && (query.explode === null || query.where) && condition('Where', 'where')}
          {query.explode !== null && condition('Elements where', 'elementWhere')}
          {problem && (
            <span class={error ? 'cx-error' : 'cx-warning'} role="alert">
              {problem}
            </span>
          )}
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
            beside={openers}
            under={tab === 'logs' ? undefined : summary}
          />
        ) : (
          <p class="cx-blank" role={error && !table ? 'alert' : undefined} style={{ '--cx-awaited': awaited }}>
            {table ? noRows : (error ?? 'Loading…')}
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
  const choose = ({ currentTarget: { value } }: { currentTarget: { value: string } }) =>
    onChoose(value === '' ? null : Math.max(first, Math.min(last, Math.trunc(Number(value)))))
  const field = {
    'aria-label': 'Platform page',
    title: 'The pages that the platform cuts, each one call of a hook',
    value: page ?? '',
    onChange: choose,
  }
  if (last - first >= MAX_LISTED_PAGES) {
    // In JupyterLab, Enter fires no `change`.
    return (
      <input
        {...field}
        type="number"
        min={first}
        max={last}
        placeholder={`Page ${first}–${last}`}
        onKeyDown={event => event.key === 'Enter' && choose(event)}
      />
    )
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
