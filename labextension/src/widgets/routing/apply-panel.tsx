import { useEffect, useRef, useState } from 'preact/hooks'
import type { Applied, Draft, Result } from '../../generated/routing'
import { CopyButton, Notice, Tabs } from '../shared/controls'
import { useAsk } from './ask'

interface Props {
  draft: Draft
  original: Draft
  result: Result
  onEdit: (draft: Draft) => void
}

const same = (first: Draft, second: Draft) => JSON.stringify(first) === JSON.stringify(second)

export function ApplyPanel({ draft, original, result, onEdit }: Props) {
  const ask = useAsk()
  const [done, setDone] = useState<{ draft: Draft; applied: Applied } | null>(null)
  const [refusal, setRefusal] = useState<string | null>(null)
  useEffect(() => setRefusal(null), [draft])
  const blocked = result.scriptProblem !== null || result.branches.some(each => each.problem ?? each.nameProblem)

  function status() {
    if (blocked) return 'Fix the error above to apply.'
    if (!same(draft, done?.draft ?? original)) return 'Not applied yet: the flow has not changed.'
    return done ? 'Applied. Run the flow again to see the effect.' : 'Edit a branch to see what moves.'
  }

  function apply() {
    setRefusal(null)
    ask('apply', { draft }).then(
      applied => setDone({ draft, applied }),
      (error: Error) => setRefusal(error.message),
    )
  }

  return (
    <>
      <div class="cx-section cx-bar cx-shaded cx-apply">
        <span class="cx-quiet" role="status" aria-label="State">
          {status()}
        </span>
        <span class="cx-bar cx-end">
          <button class="cx-button" aria-disabled={same(draft, original)} onClick={() => onEdit(original)}>
            Reset
          </button>
          <button class="cx-button cx-primary" aria-disabled={blocked} onClick={apply}>
            Apply
          </button>
        </span>
      </div>
      <div role="alert">
        {refusal && <Notice tone="error">{refusal}</Notice>}
        {!refusal && done && <Notice tone="warning">{done.applied.warning}</Notice>}
      </div>
      {done && <Texts applied={done.applied} />}
    </>
  )
}

/** What to paste over the old cells. */
function Texts({ applied: { cell, script_cell, json } }: { applied: Applied }) {
  const texts: Record<string, string | null> = { 'Flow cell': cell, 'Script cell': script_cell, 'Native JSON': json }
  const tabs = Object.keys(texts).flatMap(name => (texts[name] ? { value: name, content: name } : []))
  const [chosen, setChosen] = useState('')
  const name = texts[chosen] ? chosen : tabs[0].value
  const code = useRef<HTMLPreElement>(null)
  return (
    <div class="cx-texts">
      <Tabs label="What was applied" look="underlined" tabs={tabs} chosen={name} onChoose={setChosen} />
      <CopyButton text={texts[name]!} shownIn={code} />
      <pre ref={code} role="tabpanel" aria-label={name} tabIndex={0}>
        {texts[name]}
      </pre>
    </div>
  )
}
