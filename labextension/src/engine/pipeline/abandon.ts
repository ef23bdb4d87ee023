import { type Entry, isFailed } from './entry'
import type { StagePlan } from './plan'
import type { Run } from './run'
import { SENT } from './stages/submit'
import type { Work } from './state'
import { Visit } from './visit'

/** Marks every queued record as in flight. Those at `sentPositions` of the first page had reached a responder. */
export function abandon(run: Run, cause: 'canceled' | 'failed', sentPositions: number[]): void {
  const queue = run.state.queue.splice(0)
  const sent = new Set(sentPositions.map(position => queue[0].entries[position]))
  const stop = (work: Work, stage: number, entry: Entry) => {
    const visit = new Visit(run, run.plan.steps[work.step].stages.at(stage)!, work, [entry])
    if (sent.has(entry)) visit.stop(entry, 'dropped', `run-${cause}-after-sending`, [], SENT)
    else visit.stop(entry, 'dropped', `run-${cause}`)
  }
  for (const work of queue) {
    const { kind, stages } = run.plan.steps[work.step]
    const { next, proceedOnFailure } = stages.at(-1) as StagePlan<'exit'>
    const passesOn = next !== null && kind !== 'source'
    // The step's own records come first, then the children or lookup results that stand in for them.
    const levels = [...work.outer, work.entries]
    const done = stages.slice(0, work.stage).map(stage => stage.kind)
    const holdsResults = done.includes('findResults') && !done.includes('collectResults')
    for (const entries of levels.toReversed()) {
      for (const entry of entries) {
        if (!entry.stopped) stop(work, entries === work.entries ? work.stage : -1, entry)
        else if (entries === levels[0] && passesOn && (proceedOnFailure || !isFailed(entry))) {
          // It is done with this step, but the next was still to get it, as it entered this one.
          entry.current = entry.entered
          stop(work, -1, entry)
        }
        // A lookup counts incoming records, not their results.
        if (holdsResults && entries === work.entries) run.recorder.settle(entry)
        else run.settle(work.step, entry)
      }
    }
  }
}
