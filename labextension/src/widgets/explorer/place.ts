// Which table the explorer shows, and which is most worth showing.
import type { ErrorGroup, Overview, PatternSource, StageSummary, StepSummary, Tab } from '../../generated/explorer'

export interface Place {
  step: number
  slot: number
  tab: Tab
  /** Narrows the errors to one group. */
  group?: ErrorGroup
  /** Narrows the ignored records to those that one clause stopped. */
  clause?: number
  /** Narrows the records to those that a search for patterns compared. */
  among?: PatternSource
  /** The condition that the table starts with. */
  where?: string
  /** Shows what the stage changed, in place of the table. */
  changes?: boolean
}

export function bestTab(stage: StageSummary): Tab {
  if (stage.errors) return 'errors'
  if (stage.dropped) return 'dropped'
  if (stage.name === 'submit') return 'input'
  return (['output', 'ignored', 'input'] as const).find(tab => stage[tab]) ?? 'output'
}

/** Among some steps: the first trouble, else what was sent, else as far as any record got. */
function bestPlace(steps: [number, StepSummary][]): Place | null {
  const stages = steps.flatMap(([step, { stages }]) => stages.map(stage => ({ step, stage })))
  const best =
    stages.find(({ stage }) => stage.errors || stage.dropped) ??
    stages.find(({ stage }) => stage.name === 'submit' && stage.input) ??
    stages.findLast(({ stage }) => stage.input) ??
    stages.at(0)
  return best ? { step: best.step, slot: best.stage.slot, tab: bestTab(best.stage) } : null
}

export function openingPlace({ status, steps, call }: Overview): Place | null {
  if (status === null) return null
  for (const [step, { stages }] of steps.entries()) {
    const hook = stages.find(stage => stage.slot === call?.slot)
    if (hook) return { step, slot: hook.slot, tab: bestTab(hook) }
  }
  return bestPlace([...steps.entries()])
}

export function placeInStep(steps: StepSummary[], step: number, byExit: boolean): Place | null {
  const dropping = byExit && steps[step].stages.find(stage => stage.dropped)
  return dropping ? { step, slot: dropping.slot, tab: 'dropped' } : bestPlace([[step, steps[step]]])
}

export function describePlace(steps: StepSummary[], { step, slot }: Pick<Place, 'step' | 'slot'>): string {
  const { name, stages } = steps[step]
  return [name, stages.find(stage => stage.slot === slot)?.name].filter(Boolean).join(' › ')
}
