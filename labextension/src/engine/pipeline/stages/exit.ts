// The end of every step: counts its records and hands the survivors to the next.
import { Entry, isFailed } from '../entry'
import type { Environment } from '../environment'
import type { StagePlan } from '../plan'
import { newWork } from '../state'
import type { Stage } from '../visit'

export function exit(plan: StagePlan<'exit'>, { run }: Environment): Stage {
  return {
    run(visit) {
      const { step, entries } = visit.work
      const { kind } = run.plan.steps[step]
      const onward: Entry[] = []
      for (const entry of entries) {
        run.settle(step, entry)
        if (kind === 'router') continue
        if (kind === 'source' ? entry.stopped : !plan.proceedOnFailure && isFailed(entry)) continue
        visit.event(entry, entry.current, entry.current)
        onward.push(new Entry(entry.id, entry.key, entry.current, entry.latest))
      }
      // A source saves no empty page, but a later step still counts one whose records have all failed.
      if (kind === 'source' && onward.length === 0) return
      run.state.totals[step].pages++
      const page = kind === 'source' ? run.state.pagesSaved++ : visit.work.page
      if (plan.next !== null) run.handOn([newWork(plan.next, page, onward)])
    },
  }
}
