import type { Ref } from 'preact'
import { useLayoutEffect, useState } from 'preact/hooks'
import { Icon } from '../../shared/icon'
import type { Followed } from '../protocol'

interface Props {
  input: Ref<HTMLInputElement>
  followed: Followed | null
  /** The followed record's key, once the kernel has given it. */
  shownKey: string | undefined
  onFollow: (record: Followed | null) => void
}

export function FindRecord({ input, followed, shownKey, onFollow }: Props) {
  const [typed, setTyped] = useState('')
  const asked = followed && 'key' in followed && followed.near === undefined ? followed.key : undefined
  const label = followed ? (asked ?? shownKey ?? '') : ''
  useLayoutEffect(() => setTyped(label), [followed, label])

  // The box may hold a masked key that the user never typed.
  const find = (key: string) => onFollow(!key ? null : key === label ? followed : { key })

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
        onKeyDown={event => event.key === 'Enter' && find(event.currentTarget.value)}
        onInput={event => setTyped(event.currentTarget.value)}
      />
      <button class="cx-button" onClick={() => find(typed)}>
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
