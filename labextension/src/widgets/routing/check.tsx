// What holds of the draft for every possible record.
import { useEffect, useState } from 'preact/hooks'
import type { CheckRow } from '../../generated/routing'
import { ShortList } from '../shared/controls'
import { Expression } from '../shared/expression'
import { Icon } from '../shared/icon'
import { useAsk } from './ask'

interface Props {
  /** Python that gives this lab. */
  lab: string
  /** Rises with each result. */
  version: number
  /** An edit is on its way to the kernel. */
  waiting: boolean
  onAdded: () => void
}

const PAUSE_MS = 120
const TONES = { gap: 'cx-warning', impossible: 'cx-error', unreachable: 'cx-error', overlap: 'cx-info', undecided: '' }

export function Check({ lab, version, waiting, onAdded }: Props) {
  const ask = useAsk()
  const [latest, setLatest] = useState<{ of?: number; rows?: CheckRow[]; error?: string }>({})
  const [python, setPython] = useState(`${lab}.check()`)
  const isStale = waiting || latest.of !== version

  // The kernel answers in turn, so the counts go first, and a check waits for a pause between keys.
  useEffect(() => {
    if (waiting) return
    let current = true
    const check = () =>
      ask('check', {}).then(
        rows => current && setLatest({ of: version, rows }),
        (error: Error) => current && setLatest({ of: version, error: error.message }),
      )
    const timer = setTimeout(() => void check(), PAUSE_MS)
    return () => {
      current = false
      clearTimeout(timer)
    }
  }, [version, waiting])

  function add(row: number, { example }: CheckRow) {
    ask('add', { row, example }).then(
      answer => {
        setPython(answer.expression)
        onAdded()
      },
      (error: Error) => setLatest({ ...latest, error: error.message }),
    )
  }

  const items = latest.rows?.map((row, at) => (
    <li>
      <span class={`cx-badge ${TONES[row.kind]}`}>{row.kind}</span>
      <span>
        {row.words}
        {row.example ? ' such as ' : '.'}
        {row.example && <code>{row.example}</code>}
      </span>
      {row.example && (
        <button class="cx-link cx-small" aria-disabled={row.added} onClick={() => row.added || add(at, row)}>
          {row.added ? 'Added' : 'Add to sample'}
        </button>
      )}
    </li>
  ))
  return (
    <div class="cx-ruled cx-section cx-check" role="group" aria-label="Check" aria-busy={isStale}>
      <b>For every possible record</b>
      <p role="status">
        {latest.error && <span class="cx-quiet">{latest.error}</span>}
        {items?.length === 0 && (
          <span class="cx-good">
            <Icon name="success" /> No gap, no overlap, and each branch can be reached.
          </span>
        )}
      </p>
      {items && <ShortList label="Results of the check" items={items} shown={4} />}
      <Expression python={python} />
    </div>
  )
}
