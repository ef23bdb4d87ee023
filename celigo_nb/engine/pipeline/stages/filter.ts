import type { StagePlan } from '../plan'
import { compileFilter } from '../rules/filter'
import type { Run } from '../run'
import { Hook } from '../scripts/hook'
import type { Snapshot } from '../snapshot'
import type { Stage } from '../visit'

function compileTest(plan: StagePlan<'filter'>, run: Run): (record: Snapshot, page: number) => boolean {
  if (plan.rules) {
    const holds = compileFilter(plan.rules)
    return record => holds(record.read())
  }
  const hook = new Hook(run, plan.script!, plan.slot)
  return (record, page) => {
    const options = hook.options()
    options.record = record.take()
    options.pageIndex = page
    return hook.call(options, Boolean)
  }
}

export function filter(plan: StagePlan<'filter'>, run: Run): Stage {
  const keeps = compileTest(plan, run)
  const cause = plan.script ? `${plan.script.function} did not return true` : 'the filter rules did not match'
  const reason = plan.skipsStep ? `${cause}; only this step is skipped` : cause
  return {
    run: visit =>
      visit.each(entry => {
        if (keeps(entry.current, visit.work.page)) return visit.pass(entry)
        visit.stop(entry, 'ignored', reason)
        entry.filtered = true
      }),
  }
}
