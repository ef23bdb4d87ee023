import type { Entry } from './entry'
import type { Run } from './run'
import { SENT } from './stages/submit'
import type { Work } from './state'
import { Visit } from './visit'

/** Marks every queued record as in flight. Those at `sentPositions` of the first page had reached a responder. */
export function abandon(run: Run, cause: string, sentPositions: number[]): void {
  const queue = run.state.queue.splice(0)
  const sent = new Set(sentPositions.map(position => queue[0].entries[position]))
  const mark = (work: Work, stage: number, entries: Entry[]) => {
    const visit = new Visit(run, run.plan.steps[work.step].stages.at(stage)!, work, entries)
    for (const entry of entries) {
      const reason = `in flight when ${cause}${sent.has(entry) ? ', and already sent' : ''}`
      if (!entry.stopped) visit.stop(entry, 'dropped', reason, sent.has(entry) ? SENT : undefined)
      run.settle(work.step, entry)
    }
  }
  for (const work of queue) {
    mark(work, work.stage, work.entries)
    // Records whose children or lookup results are on their way never reach the step's exit.
    for (const entries of work.outer) mark(work, -1, entries)
  }
}
