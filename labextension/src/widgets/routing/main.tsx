// The routing lab's anywidget module.
import { useEffect, useState } from 'preact/hooks'
import type { Draft, Group, Opened } from '../../generated/routing'
import { Notice } from '../shared/controls'
import { type Model, usePromise, useTrait } from '../shared/kernel'
import { defineWidget, KernelNotice } from '../shared/widget'
import { counted, listed } from '../shared/wording'
import { ApplyPanel } from './apply-panel'
import { useAnswer, useAsk } from './ask'
import { Branches, Overlaps } from './branches'
import { Check } from './check'
import { Editor, loadEditors } from '../shared/editor'
import { Examples } from './examples'
import { Samples } from './samples'

export default defineWidget(Loader)

/** Fetches the draft and the editors, and starts the lab afresh whenever Python edits the draft. */
function Loader({ model }: { model: Model<{ revision: number; editors_hash: string }> }) {
  const ask = useAsk()
  const hash = model.get('editors_hash')
  const editors = usePromise(hash, () => loadEditors(hash, () => ask('editors', {})))
  const { answer, answered, error } = useAnswer('open', { revision: useTrait(model, 'revision') })
  return (
    <section class="cx-lab" aria-label="Routing lab">
      <KernelNotice />
      {answer && editors.loaded ? (
        <Lab key={JSON.stringify(answered)} opened={answer} />
      ) : (
        <p class="cx-section cx-quiet">{error ?? editors.error ?? 'Opening the routing lab…'}</p>
      )}
    </section>
  )
}

function Lab({ opened }: { opened: Opened }) {
  const [draft, setDraft] = useState(opened.draft)
  const [chosen, show] = useState<Group>('all')
  const { result, version, error, waiting } = useResult(opened, draft)
  const [marked, setMarked] = useState(0)
  const onMark = () => setMarked(earlier => earlier + 1)
  const change = (part: Partial<Draft>) => setDraft(earlier => ({ ...earlier, ...part }))
  const hasBranch = (key: number) => draft.branches.some(each => each.key === key)
  const group = Array.isArray(chosen) && !chosen.every(hasBranch) ? 'all' : chosen
  const removed = result.removed.filter(([key]) => !hasBranch(key))

  const toggle = (setting: 'allMatching' | 'byScript', label: string, options: [off: string, on: string]) => (
    <span class="cx-shaded cx-small cx-choice" role="group" aria-label={label}>
      {[false, true].map((value, index) => (
        <button aria-pressed={draft[setting] === value} onClick={() => change({ [setting]: value })}>
          {options[index]}
        </button>
      ))}
    </span>
  )

  function removalNotice([key, steps]: [number, string[]]) {
    const branch = opened.original.branches[key]
    return (
      <Notice tone="warning" key={key}>
        Without <b>{branch.name}</b>, nothing here leads to {listed(steps)}. Apply removes the branch with its steps.{' '}
        <button class="cx-link" onClick={() => change({ branches: draft.branches.toSpliced(key, 0, branch) })}>
          Put it back
        </button>
      </Notice>
    )
  }

  return (
    <>
      <div class="cx-bar cx-lab-head">
        <b class="cx-title">
          {opened.flow} <span class="cx-quiet">›</span> {opened.router}
        </b>
        {opened.newBefore !== null && <span class="cx-badge cx-info cx-cut">new, before {opened.newBefore}</span>}
        <span class="cx-quiet">
          {counted(opened.records, 'record')}
          {result.addedRecords > 0 && ` and ${result.addedRecords} added`}
        </span>
        <span class="cx-bar cx-end">
          {toggle('allMatching', 'Route to', ['First match', 'All matches'])}
          {toggle('byScript', 'Route by', ['Conditions', 'Script'])}
        </span>
      </div>
      {error && (
        <div role="alert">
          <Notice tone="error">{error}</Notice>
        </div>
      )}
      {draft.byScript && (
        <div class="cx-section cx-script">
          <span class="cx-caption">script {opened.scriptName}</span>
          <Editor text={draft.script} invalid={result.scriptProblem !== null} onEdit={script => change({ script })} />
          <pre class="cx-error" role="status" aria-label="Script problem">
            {result.scriptProblem}
          </pre>
        </div>
      )}
      <div class="cx-ruled cx-routes" aria-busy={waiting}>
        <Branches
          draft={draft}
          result={result}
          records={opened.records + result.addedRecords}
          group={group}
          onEdit={change}
          onShow={show}
        />
        <Overlaps draft={draft} result={result} onShow={show} />
      </div>
      <div role="status" aria-label="Removed branches">
        {removed.map(removalNotice)}
      </div>
      <Check lab={opened.expression} version={version} waiting={waiting} onAdded={() => change({})} />
      <Examples
        lab={opened.expression}
        draft={draft}
        version={version + marked}
        onMark={onMark}
        onEdit={setDraft}
        onShow={show}
      />
      <Samples
        key={String(group)}
        draft={draft}
        group={group}
        version={version + marked}
        onMark={onMark}
        onShow={show}
      />
      <ApplyPanel lab={opened.expression} draft={draft} original={opened.original} result={result} onEdit={setDraft} />
    </>
  )
}

/** Where the draft sends the records. One question is open at a time, so fast typing builds no queue. */
function useResult(opened: Opened, draft: Draft) {
  const ask = useAsk()
  const [latest, setLatest] = useState({ of: opened.draft, result: opened.result, version: 0, error: '' })
  const [asked, setAsked] = useState(opened.draft)
  useEffect(() => {
    if (asked !== latest.of || asked === draft) return
    setAsked(draft)
    ask('edit', { draft }).then(
      result => setLatest({ of: draft, result, version: latest.version + 1, error: '' }),
      (error: Error) => setLatest({ ...latest, of: draft, error: error.message }),
    )
  }, [draft, latest])
  return { ...latest, waiting: latest.of !== draft }
}
