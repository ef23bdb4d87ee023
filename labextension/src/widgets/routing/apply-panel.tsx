import { useEffect, useRef, useState } from 'preact/hooks'
import { CopyButton, Tabs } from '../shared/controls'
import { Icon } from '../shared/icon'
import type { Channel } from '../shared/kernel'
import type { Applied, Draft, Questions, Result } from './protocol'

interface Props {
  channel: Channel<Questions>
  draft: Draft
  opening: Draft
  result: Result
  onReset: () => void
}

const same = (first: Draft, second: Draft) => JSON.stringify(first) === JSON.stringify(second)

export function ApplyPanel({ channel, draft, opening, result, onReset }: Props) {
  const [done, setDone] = useState<{ draft: Draft; applied: Applied } | null>(null)
  const [refusal, setRefusal] = useState<string | null>(null)
  useEffect(() => setRefusal(null), [draft])
  const blocked = result.scriptProblem !== null || result.branches.some(each => each.problem ?? each.nameProblem)
  const current = same(draft, done?.draft ?? opening)

  function apply() {
    setRefusal(null)
    channel.ask('apply', { draft }).then(
      applied => setDone({ draft, applied }),
      (error: Error) => setRefusal(error.message),
    )
  }

  return (
    <>
      <div class="cx-section cx-bar cx-apply">
        <span class="cx-quiet" role="status" aria-label="State">
          {blocked
            ? 'Fix the error above to apply.'
            : !current
              ? 'Not applied yet: the flow has not changed.'
              : done
                ? 'Applied. Run the flow again to see the effect.'
                : 'Edit a branch to see what moves.'}
        </span>
        <span class="cx-bar cx-end">
          <button class="cx-button" aria-disabled={same(draft, opening)} onClick={onReset}>
            Reset
          </button>
          <button class="cx-button cx-primary" aria-disabled={blocked} onClick={apply}>
            Apply
          </button>
        </span>
      </div>
      <div role="alert">
        {(refusal ?? done) && (
          <p class={`cx-notice ${refusal ? 'cx-error' : 'cx-warning'}`}>
            <Icon name="warning" />
            <span>{refusal ?? done?.applied.warning}</span>
          </p>
        )}
      </div>
      {done && <Texts applied={done.applied} />}
    </>
  )
}

function Texts({ applied }: { applied: Applied }) {
  const texts = Object.entries({
    'Flow cell': applied.cell,
    'Script cell': applied.scriptCell,
    'Native JSON': applied.json,
  }).flatMap(([name, text]) => (text === null ? [] : { name, text }))
  const [chosen, setChosen] = useState('')
  const { name, text } = texts.find(each => each.name === chosen) ?? texts[0]
  const code = useRef<HTMLPreElement>(null)

  return (
    <div class="cx-texts">
      <Tabs
        label="What was applied"
        look="underlined"
        tabs={texts.map(each => ({ value: each.name, content: each.name }))}
        chosen={name}
        onChoose={setChosen}
      />
      <CopyButton text={text} shownIn={code} />
      <pre ref={code} role="tabpanel" aria-label={name} tabIndex={0}>
        {text}
      </pre>
    </div>
  )
}
