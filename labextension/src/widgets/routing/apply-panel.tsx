import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks'
import type { Applied, ApplyStatus, CellEdit, Draft, Result } from '../../generated/routing'
import { CopyButton, Notice, Tabs } from '../shared/controls'
import { listed } from '../shared/wording'
import { useAsk } from './ask'
import { openCells } from './notebook'

interface Props {
  /** Python that gives this lab. */
  lab: string
  draft: Draft
  original: Draft
  result: Result
  onEdit: (draft: Draft) => void
}

/** The kernel's status, and the edits that this view has just made. */
type Status = ApplyStatus & { written?: CellEdit[] }

const PAUSE_MS = 300

const same = (first: Draft, second: Draft) => JSON.stringify(first) === JSON.stringify(second)

export function ApplyPanel({ lab, draft, original, result, onEdit }: Props) {
  const ask = useAsk()
  const bar = useRef<HTMLDivElement>(null)
  const [status, setStatus] = useState<Status | null>(null)
  const [refusal, setRefusal] = useState<string | null>(null)
  const refuse = (error: Error) => setRefusal(error.message)
  useEffect(() => setRefusal(null), [draft])
  // The kernel remembers what was applied, so a reloaded page and a second view know it too.
  useEffect(() => void ask('status', { notebook: openCells(bar.current).notebook }).then(setStatus, refuse), [])
  // What is said of the cells holds only until they change, as by an undo.
  useLayoutEffect(() => {
    if (!status?.applied) return
    const { notebook: seen, watch } = openCells(bar.current)
    let timer: ReturnType<typeof setTimeout> | undefined
    const askAgain = () => {
      const { notebook } = openCells(bar.current)
      if (notebook && JSON.stringify(notebook) !== JSON.stringify(seen))
        ask('status', { notebook }).then(setStatus, refuse)
    }
    const stop = watch?.(() => {
      clearTimeout(timer)
      timer = setTimeout(askAgain, PAUSE_MS)
    })
    return () => {
      stop?.()
      clearTimeout(timer)
    }
  }, [status])
  const blocked = result.scriptProblem !== null || result.branches.some(each => each.problem ?? each.nameProblem)

  function summary() {
    if (blocked) return 'Fix the error above to apply.'
    if (!status) return ''
    if (status.outdated) return 'Choose how to go on.'
    if (!same(draft, status.draft ?? original)) return 'Not applied yet: the flow has not changed.'
    return status.applied ? 'Applied. Run the flow again to see the effect.' : 'Edit a branch to see what moves.'
  }

  async function apply() {
    setRefusal(null)
    const { notebook, write } = openCells(bar.current)
    const answer = await ask('apply', { draft, notebook })
    const isWritten = answer.edits.length > 0 && write(answer.edits)
    setStatus(isWritten ? { ...answer, edits: [], written: answer.edits } : answer)
  }

  const reopen = (carrying: Draft | null) => void ask('reopen', { carrying }).catch(refuse)

  return (
    <>
      <div class="cx-section cx-bar cx-shaded cx-apply" ref={bar}>
        <span class="cx-quiet" role="status" aria-label="State">
          {summary()}
        </span>
        <span class="cx-bar cx-end">
          <button class="cx-button" aria-disabled={same(draft, original)} onClick={() => onEdit(original)}>
            Reset
          </button>
          <button class="cx-button cx-primary" aria-disabled={blocked} onClick={() => void apply().catch(refuse)}>
            Apply
          </button>
        </span>
      </div>
      <div role="alert">
        {refusal && <Notice tone="error">{refusal}</Notice>}
        {status?.outdated && (
          <Notice tone="warning">
            {status.outdated} To go on from the flow as it is now:
            <div>
              <button class="cx-link" onClick={() => reopen(draft)}>
                Carry my edits over
              </button>{' '}
              <code class="cx-quiet">{lab}.carry_over()</code>
            </div>
            <div>
              <button class="cx-link" onClick={() => reopen(null)}>
                Start again
              </button>{' '}
              <code class="cx-quiet">{lab}.start_again()</code>
            </div>
          </Notice>
        )}
        {!refusal && status?.applied && <Outcome {...status} />}
      </div>
      {status?.applied && <Texts applied={status.applied} />}
    </>
  )
}

/** What became of the notebook's cells. */
function Outcome({ applied, obstacle, edits, written = [], cautions }: Status) {
  if (obstacle) {
    return (
      <Notice tone="warning">
        No cell was changed. {obstacle} {applied?.warning}
      </Notice>
    )
  }
  const cells = (some: CellEdit[]) => listed(some.map(each => `the cell of the ${each.label}`))
  const [added, replaced] = [true, false].map(isNew => written.filter(each => each.isNew === isNew))
  const undo = replaced.some(each => each.source.includes('\r\n')) ? 'Undo Cell Operation' : 'Undo in the cell'
  return (
    <>
      {edits.length > 0 ? (
        <Notice tone="warning">The notebook lacks this change. Apply again to write {cells(edits)}.</Notice>
      ) : (
        <Notice tone="good" icon="success">
          {replaced.length > 0 && `Updated ${cells(replaced)}. ${undo} takes that back. `}
          {added.length > 0 && `Added ${cells(added)}, above the flow's. `}
          {written.length === 0 && "The notebook's cells hold this routing. "}
          {cautions.length === 0 && 'Run All gives this flow.'}
        </Notice>
      )}
      {cautions.map(caution => (
        <Notice tone="warning">{caution}</Notice>
      ))}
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
