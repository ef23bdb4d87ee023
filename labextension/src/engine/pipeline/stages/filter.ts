// The `filter` stage, by rules or by script. It is also a lookup's `inputFilter`.
import type { Entry } from '../entry'
import type { Environment } from '../environment'
import type { StagePlan } from '../plan'
import { compileFilter } from '../rules/filter'
import { mixupNotice } from '../rules/mixups'
import { Hook } from '../scripts/hook'
import { perRecord, type Stage } from '../visit'

function compileTest(plan: StagePlan<'filter'>, environment: Environment): (entry: Entry, page: number) => boolean {
  if (plan.rules) {
    const holds = compileFilter(plan.rules, environment, mixupNotice(environment.run.state, plan.slot))
    return entry => holds(entry.current.read(), entry)
  }
  const hook = new Hook(environment.run, plan.script!, plan.slot)
  return (entry, pageIndex) => hook.call({ record: entry.current.take(), pageIndex }, Boolean, entry.key)
}

export function filter(plan: StagePlan<'filter'>, environment: Environment): Stage {
  const keeps = compileTest(plan, environment)
  const reason = `${plan.skipsStep ? 'step-filter' : 'filter'}-${plan.script ? 'script' : 'rules'}` as const
  const about = plan.script ? [plan.script.function] : undefined
  return perRecord((entry, visit) => {
    if (keeps(entry, visit.work.page)) return visit.pass(entry)
    visit.stop(entry, 'ignored', reason, about)
    entry.filtered = true
  })
}
