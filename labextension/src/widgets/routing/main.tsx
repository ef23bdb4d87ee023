// The routing lab's anywidget module.
import { useEffect, useState } from 'preact/hooks'
import { Icon } from '../shared/icon'
import { type Channel, type Model, useAnswer, useTrait } from '../shared/kernel'
import { KernelNotice, mount } from '../shared/mount'
import { counted, listed } from '../shared/wording'
import { ApplyPanel } from './apply-panel'
import { Branches, Overlaps } from './branches'
import type { Draft, Group, Opened, Questions, Result, Traits } from './protocol'
import { Samples } from './samples'
import { ScriptEditor } from './script-editor'

function Opening({ model, channel }: { model: Model<Traits>; channel: Channel<Questions> }) {
  const { answer, answered, error } = useAnswer(channel, 'open', { revision: useTrait(model, 'revision') })
  return (
    <section class="cx-lab" aria-label="Routing lab">
      <KernelNotice channel={channel} />
      {answer ? (
        <Lab key={JSON.stringify(answered)} channel={channel} opened={answer} />
      ) : (
        <p class="cx-section cx-quiet">{error ?? 'Opening the routing lab…'}</p>
      )}
    </section>
  )
}

export default {
  render: ({ model, el }: { model: Model<Traits>; el: HTMLElement }) =>
    mount<Questions>(model, el, channel => <Opening model={model} channel={channel} />),
}

function Lab({ channel, opened }: { channel: Channel<Questions>; opened: Opened }) {
  const [draft, setDraft] = useState(opened.draft)
  const [chosen, setGroup] = useState<Group>('all')
  const { result, version, error, waiting } = useTrial(channel, opened, draft)
  const change = (part: Partial<Draft>) => setDraft(earlier => ({ ...earlier, ...part }))
  const gone = Array.isArray(chosen) && !chosen.every(key => draft.branches.some(each => each.key === key))
  const group = gone ? 'all' : chosen

  function restore(key: number) {
    change({ branches: draft.branches.toSpliced(key, 0, opened.opening.branches[key]) })
  }

  return (
    <>
      <div class="cx-section cx-bar cx-lab-head">
        <b class="cx-title">
          {opened.flow} <span class="cx-quiet">›</span> {opened.router}
        </b>
        {opened.newBefore !== null && <span class="cx-badge cx-info cx-cut">new, before {opened.newBefore}</span>}
        <span class="cx-quiet">{counted(opened.records, 'record')}</span>
        <span class="cx-bar cx-end">
          <Choice
            label="Route to"
            options={['First match', 'All matches']}
            second={draft.allMatching}
            onChoose={allMatching => change({ allMatching })}
          />
          <Choice
            label="Route by"
            options={['Conditions', 'Script']}
            second={draft.byScript}
            onChoose={byScript => change({ byScript })}
          />
        </span>
      </div>
      {error && (
        <p class="cx-notice cx-error" role="alert">
          <Icon name="warning" />
          <span>{error}</span>
        </p>
      )}
      {draft.byScript && (
        <ScriptEditor
          name={opened.scriptName}
          code={draft.script}
          problem={result.scriptProblem}
          onEdit={script => change({ script })}
        />
      )}
      <div class="cx-routes" aria-busy={waiting}>
        <Branches
          channel={channel}
          draft={draft}
          result={result}
          records={opened.records}
          group={group}
          onEdit={branches => change({ branches })}
          onShow={setGroup}
        />
        <Overlaps draft={draft} result={result} onShow={setGroup} />
      </div>
      <div role="status" aria-label="Removed branches">
        {result.removed
          .filter(({ key }) => !draft.branches.some(each => each.key === key))
          .map(({ key, steps }) => (
            <p class="cx-notice cx-warning" key={key}>
              <Icon name="warning" />
              <span>
                Without <b>{opened.opening.branches[key].name}</b>, nothing here leads to {listed(steps)}. Apply removes
                the branch with its steps.{' '}
                <button class="cx-link" onClick={() => restore(key)}>
                  Put it back
                </button>
              </span>
            </p>
          ))}
      </div>
      <Samples key={String(group)} channel={channel} draft={draft} group={group} version={version} onShow={setGroup} />
      <ApplyPanel
        channel={channel}
        draft={draft}
        opening={opened.opening}
        result={result}
        onReset={() => setDraft(opened.opening)}
      />
    </>
  )
}

interface Trial {
  tried: Draft
  result: Result
  version: number
  error?: string
}

/** Tries the draft whenever it changes. One question is open at a time, so fast typing builds no queue. */
function useTrial(channel: Channel<Questions>, opened: Opened, draft: Draft) {
  const [trial, setTrial] = useState<Trial>({ tried: opened.draft, result: opened.result, version: 0 })
  const [asked, setAsked] = useState(opened.draft)
  useEffect(() => {
    if (asked !== trial.tried || asked === draft) return
    setAsked(draft)
    channel.ask('edit', { draft }).then(
      result => setTrial({ tried: draft, result, version: trial.version + 1 }),
      (error: Error) => setTrial({ ...trial, tried: draft, error: error.message }),
    )
  }, [draft, trial])
  return { ...trial, waiting: trial.tried !== draft }
}

interface ChoiceProps {
  label: string
  options: [string, string]
  /** Whether the second option is the chosen one. */
  second: boolean
  onChoose: (second: boolean) => void
}

function Choice({ label, options, second, onChoose }: ChoiceProps) {
  return (
    <span class="cx-choice" role="group" aria-label={label}>
      {options.map((option, index) => (
        <button aria-pressed={second === (index === 1)} onClick={() => onChoose(index === 1)}>
          {option}
        </button>
      ))}
    </span>
  )
}
