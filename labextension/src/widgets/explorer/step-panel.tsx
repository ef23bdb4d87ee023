import type { RowQuestion, StageSummary, StepSummary, Tab } from '../../generated/explorer'
import { Tabs } from '../shared/controls'
import { capitalized, formatCount } from '../shared/wording'
import { Tally } from './controls'
import { captionOf } from './diagram/graph'
import { bestTab, type Place } from './place'
import { StageTable } from './stage-table'

const SIDE_TABS = ['ignored', 'errors', 'dropped', 'logs'] as const
const TABS: Tab[] = ['input', 'output', ...SIDE_TABS]
const TONES: Partial<Record<Tab, string>> = { errors: 'cx-error', dropped: 'cx-warning' }

interface Props {
  step: StepSummary
  place: Place
  onMove: (place: Place) => void
  /** Moves, and takes the focus to the table. */
  onGo: (place: Place) => void
  onFollow: (row: RowQuestion) => void
}

/** The chosen step: its stages, and the chosen stage's tables. */
export function StepPanel({ step, place, onMove, onGo, onFollow }: Props) {
  const { slot, tab, group } = place
  const stage = step.stages.find(each => each.slot === slot)
  if (!stage) return null

  const chooseTab = (next: Tab) => onMove({ step: place.step, slot, tab: next })
  const chooseStage = (next: StageSummary) => onMove({ step: place.step, slot: next.slot, tab: bestTab(next) })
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
        <Tabs label="Tables" look="underlined" tabs={tabs} chosen={tab} onChoose={chooseTab} />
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
          <StageTable
            key={`${slot} ${tab} ${group?.group}`}
            slot={slot}
            tab={tab}
            group={group?.group ?? null}
            onFollow={onFollow}
            expected={group?.records ?? stage[tab]}
          />
        </div>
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
