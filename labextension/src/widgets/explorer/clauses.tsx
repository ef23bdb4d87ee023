import { formatCount } from '../shared/wording'
import { useAnswer } from './ask'

interface Props {
  slot: number
  chosen: number | undefined
  onChoose: (clause: number | undefined) => void
}

/** A stage's ignored records, counted by the clause that stopped them. A click narrows the table to those. */
export function Clauses({ slot, chosen, onChoose }: Props) {
  const { answer } = useAnswer('clauses', { slot })
  if (!answer?.clauses.length) return null
  return (
    <div class="cx-bar cx-clauses" role="group" aria-label="Ignored by clause">
      <span class="cx-quiet">Did not meet</span>
      {answer.clauses.map(({ text, records }, at) => (
        <button
          class="cx-button"
          title={text}
          aria-pressed={at === chosen}
          onClick={() => onChoose(at === chosen ? undefined : at)}
        >
          <code class="cx-cut">{text}</code> <span class="cx-badge">{formatCount(records)}</span>
        </button>
      ))}
    </div>
  )
}
