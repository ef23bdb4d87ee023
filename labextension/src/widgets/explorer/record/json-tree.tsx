import { useState } from 'preact/hooks'
import { Icon } from '../controls/icon'
import { counted } from '../controls/wording'
import type { Path, Value } from '../protocol'
import { type Fetch, useRest } from './use-rest'

const OPEN_LEVELS = 2
const UNITS: Record<string, string | undefined> = { object: 'field', array: 'item' }

interface Props {
  start: Value
  path: Path
  fetch: Fetch
}

export function JsonTree({ value, fetch }: { value: Value; fetch: Fetch }) {
  return (
    <ul class="cx-json" aria-label="JSON">
      <Member start={value} path={[]} fetch={fetch} />
    </ul>
  )
}

function Member({ start, path, fetch }: Props) {
  const { value, missing, error, fetchMore } = useRest(start, path, fetch)
  const loaded = 'members' in value && value.members.length > 0
  const [open, setOpen] = useState(loaded && path.length < OPEN_LEVELS)
  const unit = UNITS[value.kind] ?? 'character'
  const name = path.length > 0 && <span>{path[path.length - 1]}: </span>
  const more = missing > 0 && (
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
  )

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
  if (!value.size) {
    return (
      <li>
        {name}
        {left + right}
      </li>
    )
  }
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
