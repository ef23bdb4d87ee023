import { useState } from 'preact/hooks'
import type { Draft, ExampleSummary, Group } from '../../generated/routing'
import { Expression } from '../shared/expression'
import { counted, formatCount } from '../shared/wording'
import { useAnswer, useAsk } from './ask'
import { Learn } from './learn'

interface Props {
  /** Python that gives this lab. */
  lab: string
  draft: Draft
  version: number
  /** Called once the kernel's examples have changed. */
  onMark: () => void
  onEdit: (draft: Draft) => void
  onShow: (group: Group) => void
}

/** Where records should go, and how many go elsewhere. */
export function Examples({ lab, draft, version, onMark, onEdit, onShow }: Props) {
  const ask = useAsk()
  const { answer } = useAnswer('examples', { version })
  const [typed, setTyped] = useState<string | null>(null)
  const [error, setError] = useState('')
  const field = typed ?? answer?.field ?? ''

  function expect(keepMarks: boolean) {
    setError('')
    ask('expect', { field, keep_marks: keepMarks }).then(onMark, (failure: Error) => setError(failure.message))
  }

  return (
    <div class="cx-section cx-examples" role="group" aria-label="Examples">
      <div class="cx-bar">
        <label class="cx-bar">
          Right answers are in
          <input
            placeholder="a field, then Enter"
            spellcheck={false}
            aria-invalid={Boolean(error)}
            value={field}
            onInput={event => setTyped(event.currentTarget.value)}
            onKeyDown={event => event.key === 'Enter' && expect(true)}
            onBlur={() => !error && field.trim() !== (answer?.field ?? '') && expect(true)}
          />
        </label>
        <span role="status" aria-label="Mismatches">
          {error ? <span class="cx-error">{error}</span> : answer && <Tally summary={answer} onShow={onShow} />}
        </span>
        {answer && answer.marks > 0 && (
          <button class="cx-link cx-end" onClick={() => expect(false)}>
            Clear {counted(answer.marks, 'mark')}
          </button>
        )}
      </div>
      {answer?.notes.map(note => (
        <p class="cx-warning">{note}</p>
      ))}
      {answer && answer.count > 0 && (
        <>
          <Expression python={answer.python} />
          {/* A proposal is for the branches and the examples that it was made from. */}
          <Learn
            lab={lab}
            basis={JSON.stringify([draft, answer.python])}
            onTake={branches => onEdit({ ...draft, branches, byScript: false })}
          />
        </>
      )}
    </div>
  )
}

function Tally({ summary: { count, mismatches }, onShow }: { summary: ExampleSummary; onShow: Props['onShow'] }) {
  if (!count) return <span class="cx-quiet">or choose a record below, and mark where it should go.</span>
  if (!mismatches) return <span class="cx-good">No mismatch in {counted(count, 'example')}.</span>
  return (
    <>
      <button class="cx-link" onClick={() => onShow('mismatches')}>
        {formatCount(mismatches)} {mismatches === 1 ? 'mismatch' : 'mismatches'}
      </button>{' '}
      in {counted(count, 'example')}.
    </>
  )
}
