import { useRef, useState } from 'preact/hooks'
import type { PatternRow, PatternsQuestion, StepSummary } from '../../generated/explorer'
import { CopyButton } from '../shared/controls'
import { Expression } from '../shared/expression'
import { useAnswer } from './ask'
import type { Place } from './place'

interface Props {
  question: PatternsQuestion
  steps: StepSummary[]
  onGo: (place: Place) => void
}

/** Offers to say what a table's records have in common. It asks only on a click, since that reads every record. */
export function Patterns(props: Props) {
  const [open, setOpen] = useState(false)
  return (
    <div class="cx-patterns">
      <button class="cx-link" aria-expanded={open} onClick={() => setOpen(!open)}>
        What do these have in common?
      </button>
      <div role="status" aria-label="Patterns">
        {open && <Found {...props} />}
      </div>
    </div>
  )
}

function Found({ question, steps, onGo }: Props) {
  const { answer, error } = useAnswer('patterns', question)
  if (!answer) return <p class="cx-quiet">{error ?? 'Searching…'}</p>
  return (
    <div class="cx-shaded">
      {answer.rows.map(row => (
        <p class="cx-bar">
          <Condition {...row} />
          {answer.places.map((place, source) => (
            <button
              class="cx-link"
              onClick={() => onGo({ ...place, where: row.condition, among: { question, source } })}
            >
              Show them at {steps[place.step].name}
            </button>
          ))}
        </p>
      ))}
      {answer.notes.map(note => (
        <p class={answer.rows.length ? 'cx-quiet' : undefined}>{note}</p>
      ))}
      <Expression python={answer.expression} />
    </div>
  )
}

function Condition({ condition, forCell, tally }: PatternRow) {
  const code = useRef<HTMLElement>(null)
  return (
    <>
      <code ref={code}>{condition}</code>
      <b>{tally}</b>
      <CopyButton text={forCell} shownIn={code} title="Copy this condition, for a filter or a branch in a flow cell" />
    </>
  )
}
