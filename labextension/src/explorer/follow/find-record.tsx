import type { Ref } from 'preact'
import { useLayoutEffect, useState } from 'preact/hooks'
import { Icon } from '../controls/icon'

interface Props {
  input: Ref<HTMLInputElement>
  followed: string | null
  onFollow: (key: string | null) => void
}

export function FindRecord({ input, followed, onFollow }: Props) {
  const [typed, setTyped] = useState('')
  useLayoutEffect(() => setTyped(followed ?? ''), [followed])

  return (
    <div class="cx-bar cx-find" role="search" aria-label="Follow a record">
      <span>
        <Icon name="follow" /> Follow a record
      </span>
      <input
        ref={input}
        type="text"
        aria-label="Trace key"
        placeholder="Trace key"
        spellcheck={false}
        value={typed}
        onKeyDown={event => event.key === 'Enter' && onFollow(event.currentTarget.value || null)}
        onInput={event => setTyped(event.currentTarget.value)}
      />
      <button class="cx-button" onClick={() => onFollow(typed || null)}>
        Find
      </button>
      {followed !== null && (
        <button class="cx-button cx-end" onClick={() => onFollow(null)}>
          Stop following
        </button>
      )}
    </div>
  )
}
