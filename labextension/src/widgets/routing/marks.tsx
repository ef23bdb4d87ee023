import { useState } from 'preact/hooks'
import type { Draft } from '../../generated/routing'
import { useAnswer, useAsk } from './ask'

interface Props {
  row: string
  name: string | null
  draft: Draft
  version: number
  onMark: () => void
}

const UNROUTED = '(unrouted)'

/** Says which branch the chosen record should take. A second click takes the mark away. */
export function Marks({ row, name, draft, version, onMark }: Props) {
  const ask = useAsk()
  const { answer: expected } = useAnswer('expected', { row, version })
  const [error, setError] = useState('')
  const names = draft.branches.map(each => each.name.trim()).filter(Boolean)

  function mark(branch: string) {
    setError('')
    ask('mark', { row, branch }).then(onMark, (failure: Error) => setError(failure.message))
  }

  return (
    <div class="cx-bar cx-shaded cx-ruled cx-marks" role="group" aria-label="Should go to">
      <span>
        <b>{name ?? 'It'}</b> should go to
      </span>
      <span class="cx-small cx-choice">
        {[...names, UNROUTED].map(branch => (
          <button aria-pressed={expected?.includes(branch) ?? false} onClick={() => mark(branch)}>
            {branch === UNROUTED ? 'No branch' : branch}
          </button>
        ))}
      </span>
      <span class="cx-error" role="status">
        {error}
      </span>
    </div>
  )
}
