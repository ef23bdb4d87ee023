// Every path, under its parent. A click on one offers it as a condition, an extract and JavaScript.
import { useRef, useState } from 'preact/hooks'
import type { PathDetail, PathRow, Spelling } from '../../generated/profile'
import { CopyButton } from '../shared/controls'
import { Expression } from '../shared/expression'
import { Icon } from '../shared/icon'
import { moveFocus, onEscape } from '../shared/keys'
import { Summary } from '../shared/summary'
import { formatCount } from '../shared/wording'
import { useAnswer } from './ask'

const PAGE = 50
const GAPS = ['absent', 'null', 'empty'] as const

/** The positions of the rows in sight. A search shows what matches, what leads to it and what is inside it. */
function visibleRows(paths: PathRow[], closed: Set<number>, search: string): number[] {
  const shown = new Set<number>()
  const line: number[] = []
  const matches = paths.map(path => path.name.toLowerCase().includes(search))
  for (const [row, { depth }] of paths.entries()) {
    line.splice(depth, Infinity, row)
    if (!line.some(each => matches[each])) continue
    for (const each of line) {
      shown.add(each)
      if (closed.has(each)) break
    }
  }
  return [...shown]
}

export function Tree({ paths }: { paths: PathRow[] }) {
  const [closed, setClosed] = useState(new Set<number>())
  const [search, setSearch] = useState('')
  const [limit, setLimit] = useState(PAGE)
  const [chosen, setChosen] = useState<number | null>(null)
  const body = useRef<HTMLDivElement>(null)
  const visible = visibleRows(paths, closed, search.trim().toLowerCase())
  const rows = visible.slice(0, limit)
  const { answer, answered, error } = useAnswer('details', { rows })
  const details = new Map(answered?.rows.map((row, at) => [row, answer![at]]))
  const names = () => [...body.current!.querySelectorAll<HTMLElement>('.cx-path-name')]

  function setOpen(row: number, open: boolean) {
    setClosed(new Set(open ? [...closed].filter(each => each !== row) : [...closed, row]))
  }

  function onKey(event: KeyboardEvent, row: number) {
    if (event.key === 'ArrowLeft' || event.key === 'ArrowRight') setOpen(row, event.key === 'ArrowRight')
    else moveFocus(event, 'vertical', rows.indexOf(row), names())
  }

  function leave() {
    names()[rows.indexOf(chosen!)]?.focus()
    setChosen(null)
  }

  return (
    <div class="cx-paths" ref={body} onKeyDown={onEscape(chosen !== null, leave)}>
      <div class="cx-path-row cx-ruled cx-shaded cx-quiet cx-small">
        <input
          type="search"
          placeholder="Find a path"
          aria-label="Find a path"
          onInput={event => setSearch(event.currentTarget.value)}
        />
        <span>Type</span>
        <span>Gaps</span>
        <span class="cx-path-count">Distinct</span>
        <span>Values</span>
      </div>
      <ul aria-label="Paths">
        {rows.map(row => {
          const [path, detail] = [paths[row], details.get(row)]
          return (
            <li key={row} class="cx-ruled" aria-label={detail?.label}>
              <div class="cx-path-row">
                <span class="cx-path-start" style={{ '--cx-depth': Math.min(path.depth, 12) }}>
                  {paths[row + 1]?.depth > path.depth && (
                    <button
                      class="cx-path-fold"
                      tabIndex={-1}
                      aria-label={`Fields of ${path.name}`}
                      aria-expanded={!closed.has(row)}
                      onClick={() => setOpen(row, closed.has(row))}
                    >
                      <Icon name={closed.has(row) ? 'next' : 'open'} />
                    </button>
                  )}
                  <button
                    class="cx-link cx-path-name"
                    title="Copy this path"
                    aria-expanded={row === chosen}
                    onClick={() => setChosen(row === chosen ? null : row)}
                    onKeyDown={event => onKey(event, row)}
                  >
                    {path.name}
                  </button>
                  {path.traps.map(code => (
                    <span class="cx-badge cx-warning">{code}</span>
                  ))}
                </span>
                <Figures path={path} detail={detail} />
              </div>
              {row === chosen && detail && <Spellings detail={detail} />}
            </li>
          )
        })}
      </ul>
      {error && <p class="cx-section cx-error">{error}</p>}
      {visible.length === 0 && <p class="cx-section cx-quiet">No path has that in its name.</p>}
      {visible.length > limit && (
        <p class="cx-section">
          <button class="cx-link cx-small" onClick={() => setLimit(limit + PAGE)}>
            Show more: {formatCount(visible.length - limit)} left
          </button>
        </p>
      )}
    </div>
  )
}

function Figures({ path, detail }: { path: PathRow; detail?: PathDetail }) {
  return (
    <>
      <span class="cx-small">{path.types}</span>
      <span class="cx-small">
        {GAPS.filter(gap => path[gap] > 0).map(gap => (
          <p title={`Of ${formatCount(path.places)}`}>
            {formatCount(path[gap])} {gap} <span class="cx-quiet">{percent(path[gap] / path.places)}</span>
          </p>
        ))}
      </span>
      <span class="cx-small cx-path-count">{path.distinct}</span>
      <div>
        {detail?.summary && <Summary name={detail.label} summary={detail.summary} />}
        {detail?.caption && <p class="cx-caption">{detail.caption}</p>}
      </div>
    </>
  )
}

function percent(share: number): string {
  if (share < 0.01) return '<1%'
  return share > 0.99 && share < 1 ? '>99%' : `${Math.round(share * 100)}%`
}

function Spellings({ detail }: { detail: PathDetail }) {
  return (
    <div class="cx-shaded cx-spellings">
      {detail.spellings.map(each => (
        <Copyable {...each} />
      ))}
      <div class="cx-row">
        <span class="cx-small cx-quiet">Python</span>
        <Expression python={detail.expression} />
      </div>
    </div>
  )
}

function Copyable({ name, text, remark }: Spelling) {
  const code = useRef<HTMLElement>(null)
  return (
    <div class="cx-row" role="group" aria-label={name}>
      <span class="cx-small cx-quiet">{name}</span>
      {text !== null && <code ref={code}>{text}</code>}
      {text !== null && <CopyButton text={text} shownIn={code} />}
      <span class="cx-caption">{text === null ? 'It has no way to name this path.' : remark}</span>
    </div>
  )
}
