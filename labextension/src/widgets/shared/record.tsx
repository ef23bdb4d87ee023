// One record, shown as a tree of JSON.
import type { ComponentChildren } from 'preact'
import { useState } from 'preact/hooks'
import type { Path, Value } from '../../generated/explorer'
import { Icon, IconButton } from './icon'
import { counted } from './wording'

interface RecordFrameProps {
  name?: string | null
  badge?: ComponentChildren
  /** Beside the button that closes it. */
  action?: ComponentChildren
  busy?: boolean
  onClose: () => void
  children: ComponentChildren
}

/** The pane in which one record is shown, beside a table or a timeline. */
export function RecordFrame({ name, badge, action, busy, onClose, children }: RecordFrameProps) {
  return (
    <section class="cx-record" aria-label="Record" aria-busy={busy}>
      <div class="cx-row cx-shaded cx-record-head">
        <b class="cx-cut">{name}</b>
        {badge}
        <span class="cx-row cx-end cx-small">
          {action}
          <IconButton icon="close" label="Close the record" onClick={onClose} />
        </span>
      </div>
      <div class="cx-small cx-record-body">{children}</div>
    </section>
  )
}

const OPEN_LEVELS = 2
const UNITS: Record<string, string | undefined> = { object: 'field', array: 'item' }

/** Gets the members, or the characters, of the value at `path`, from `offset` on. */
type Fetch = (path: Path, offset: number) => Promise<Value>

/** With no `fetch`, what was cut from `value` is only counted. */
export function JsonTree({ value, fetch }: { value: Value; fetch?: Fetch }) {
  return (
    <ul class="cx-json" aria-label="JSON">
      <Member start={value} path={[]} fetch={fetch} />
    </ul>
  )
}

function Member({ start, path, fetch }: { start: Value; path: Path; fetch?: Fetch }) {
  const { value, missing, error, fetchMore } = usePartialValue(start, path, fetch)
  const loaded = 'members' in value && value.members.length > 0
  const [open, setOpen] = useState(loaded && path.length < OPEN_LEVELS)
  const unit = UNITS[value.kind] ?? 'character'
  const name = path.length > 0 && <span>{path.at(-1)}: </span>
  const rest = fetch ? (
    <button
      class="cx-link"
      onClick={event => {
        // This button goes when the last part comes, and would take the focus with it.
        event.currentTarget.closest('li')?.focus({ preventScroll: true })
        fetchMore()
      }}
    >
      {error ?? `Show more (${counted(missing, unit)} left)`}
    </button>
  ) : (
    <span class="cx-quiet">{`${counted(missing, unit)} not shown`}</span>
  )
  const more = missing > 0 && rest

  if ('text' in value) {
    const quoted = value.kind === 'string'
    return (
      <li tabIndex={-1}>
        {name}
        <span class={`cx-text cx-${value.kind}`}>
          {quoted ? `"${value.text}${missing > 0 ? '…' : '"'}` : value.text}
        </span>{' '}
        {quoted && more}
      </li>
    )
  }

  const [left, right] = value.kind === 'array' ? '[]' : '{}'
  if (!value.size) return <li>{[name, left, right]}</li>
  const toggle = () => {
    if (!open && !loaded) fetchMore()
    setOpen(!open)
  }
  return (
    <li tabIndex={-1}>
      <button class="cx-fold" aria-expanded={open} onClick={toggle}>
        <Icon name={open ? 'open' : 'next'} />
        {name}
        <span class="cx-quiet">{left + counted(value.size, unit) + right}</span>
      </button>
      {open && (
        <ul>
          {value.members.map(([key, member]) => (
            <Member key={key} start={member} path={[...path, key]} fetch={fetch} />
          ))}
        </ul>
      )}
      {open && more}
    </li>
  )
}

function joined(start: Value, rest: Value): Value {
  if ('members' in start && 'members' in rest) return { ...start, members: [...start.members, ...rest.members] }
  return 'text' in start && 'text' in rest ? { ...start, text: start.text + rest.text } : start
}

/** A value that may have come cut, and a way to fetch its next part. */
function usePartialValue(start: Value, path: Path, fetch?: Fetch) {
  const [value, setValue] = useState(start)
  const [fetching, setFetching] = useState(false)
  const [error, setError] = useState<string | null>(null)
  // The kernel counts text in code points.
  const length = 'members' in value ? value.members.length : [...value.text].length

  function fetchMore() {
    if (fetching || !fetch) return
    setFetching(true)
    void fetch(path, length)
      .then(
        rest => setValue(joined(value, rest)),
        (failure: Error) => setError(failure.message),
      )
      .finally(() => setFetching(false))
  }
  return { value, missing: value.size - length, error, fetchMore }
}
