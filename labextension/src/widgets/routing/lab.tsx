import { useState } from 'preact/hooks'
import { Icon } from '../shared/icon'
import type { Channel } from '../shared/kernel'
import { counted, listed } from '../shared/wording'
import { ApplyPanel } from './apply-panel'
import { Branches } from './branches'
import { Choice } from './choice'
import { Overlaps } from './overlaps'
import type { Draft, Group, Opened, Questions } from './protocol'
import { Samples } from './samples'
import { ScriptEditor } from './script-editor'
import { useTrial } from './use-trial'

export function Lab({ channel, opened }: { channel: Channel<Questions>; opened: Opened }) {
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
