import { Tabs } from '../../shared/controls'
import { figure } from '../../shared/wording'
import { Tally } from '../controls/tally'
import type { StageSummary } from '../protocol'

const EXTRAS = ['ignored', 'errors', 'dropped', 'logs'] as const

interface Props {
  stages: StageSummary[]
  chosen: number
  onChoose: (stage: StageSummary) => void
}

/** A step's stages in order, each with its counts. */
export function Stages({ stages, chosen, onChoose }: Props) {
  const tabs = stages.map(stage => ({
    value: stage.slot,
    content: (
      <>
        <b>{stage.name}</b>
        <span class="cx-tallies">
          <span class="cx-quiet" title="In and out">{`${figure(stage.input)} → ${figure(stage.output)}`}</span>
          {stage.notes.map(note => (
            <span>{note}</span>
          ))}
          {EXTRAS.map(outcome => stage[outcome] > 0 && <Tally outcome={outcome} count={stage[outcome]} />)}
        </span>
      </>
    ),
  }))
  const choose = (slot: number) => onChoose(stages.find(stage => stage.slot === slot)!)
  return <Tabs label="Stages" look="chain" tabs={tabs} chosen={chosen} onChoose={choose} />
}
