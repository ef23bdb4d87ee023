import type { RowQuestion, StageSummary, StepSummary, Tab } from '../../generated/explorer'
import { Tabs } from '../shared/controls'
import { capitalized, formatCount } from '../shared/wording'
import { Changes } from './changes'
import { Clauses } from './clauses'
import { Tally } from './controls'
import { captionOf } from './diagram/graph'
import { Patterns } from './patterns'
import { bestTab, type Place } from './place'
import { StageTable } from './stage-table'

const SIDE_TABS = ['ignored', 'errors', 'dropped', 'logs'] as const
const TABS: Tab[] = ['input', 'output', ...SIDE_TABS]
const STOPPED: Tab[] = ['ignored', 'errors', 'dropped']
const TONES: Partial<Record<Tab, string>> = { errors: 'cx-error', dropped: 'cx-warning' }
const CHANGES = { value: 'changes', content: 'What changed' } as const

interface Props {
  steps: StepSummary[]
  place: Place
  onMove: (place: Place) => void
  /** Moves, and takes the focus to the table. */
  onGo: (place: Place) => void
  onFollow: (row: RowQuestion) => void
}

/** The chosen step: its stages, and the chosen stage's tables. */
export function StepPanel({ steps, place, onMove, onGo, onFollow }: Props) {
  const { slot, tab, group, clause, where, changes } = place
  const step = steps[place.step]
  const stage = step.stages.find(each => each.slot === slot)
  if (!stage) return null

  const chooseTab = (next: Tab | 'changes') =>
    onMove(next === 'changes' ? { ...place, changes: true } : { step: place.step, slot, tab: next })
  const chooseStage = (next: StageSummary) => onMove({ step: place.step, slot: next.slot, tab: bestTab(next), changes })
  const stageTabs = step.stages.map(each => ({ value: each, content: stageTab(each) }))
  const tabs = TABS.map(each => ({
    value: each,
    content: (
      <span class={stage[each] ? undefined : 'cx-quiet'}>
        {capitalized(each)}{' '}
        <span class={`cx-badge ${(stage[each] && TONES[each]) || ''}`}>{formatCount(stage[each])}</span>
      </span>
    ),
  }))

  return (
    <section class="cx-step-panel" aria-label={`Step ${step.name}`}>
      <div class="cx-section cx-row cx-step-head">
        <p class="cx-step-name">
          <span class="cx-caption cx-cut">{captionOf(step)}</span>
          <b class="cx-cut" title={step.name}>
            {step.name}
          </b>
        </p>
        <Tabs label="Stages" look="chain" tabs={stageTabs} chosen={stage} onChoose={chooseStage} />
      </div>
      <div role="tabpanel" aria-label={stage.name}>
        <Tabs
          label="Tables"
          look="underlined"
          tabs={[...tabs, CHANGES]}
          chosen={changes ? 'changes' : tab}
          onChoose={chooseTab}
        />
        {changes ? (
          <div role="tabpanel" aria-label={CHANGES.content}>
            <Changes key={slot} slot={slot} onFollow={onFollow} />
          </div>
        ) : (
          <div role="tabpanel" aria-label={capitalized(tab)}>
            {group && (
              <p class="cx-row cx-narrowed">
                <span class="cx-cut">
                  Only: <code>{group.code}</code> {group.message}
                  {group.location && <span class="cx-quiet"> at {group.location}</span>}
                </span>
                <button class="cx-link" onClick={() => onGo({ ...place, group: undefined })}>
                  Show all errors
                </button>
              </p>
            )}
            {place.among && (
              <p class="cx-row cx-narrowed">
                <span class="cx-cut">Only the records that the pattern was counted on</span>
                <button class="cx-link" onClick={() => onGo({ ...place, among: undefined, where: undefined })}>
                  Show all records
                </button>
              </p>
            )}
            {tab === 'ignored' && (
              <Clauses key={slot} slot={slot} chosen={clause} onChoose={next => onMove({ ...place, clause: next })} />
            )}
            {STOPPED.includes(tab) && stage[tab] > 0 && clause === undefined && (
              <Patterns
                key={`patterns ${slot} ${tab} ${group?.group}`}
                question={{ slot, tab, group: group?.group ?? null }}
                steps={steps}
                onGo={onGo}
              />
            )}
            <StageTable
              key={`${slot} ${tab} ${group?.group} ${clause} ${where} ${JSON.stringify(place.among)}`}
              slot={slot}
              tab={tab}
              group={group?.group ?? null}
              clause={clause}
              among={place.among}
              where={where}
              onFollow={onFollow}
              expected={group?.records ?? stage[tab]}
            />
          </div>
        )}
      </div>
    </section>
  )
}

/** A stage's tab: its name and its counts. */
function stageTab(stage: StageSummary) {
  return (
    <>
      <b>{stage.name}</b>
      <span class="cx-tallies">
        <span class="cx-quiet" title="In and out">{`${formatCount(stage.input)} → ${formatCount(stage.output)}`}</span>
        {stage.notes.map(note => (
          <span>{note}</span>
        ))}
        {SIDE_TABS.map(outcome => stage[outcome] > 0 && <Tally outcome={outcome} count={stage[outcome]} />)}
      </span>
    </>
  )
}
