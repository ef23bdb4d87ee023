// Questions put to the engine after a run, on records from its trace. They store no records and call no binding.
import type { Entry } from '../entry'
import type { Environment } from '../environment'
import { Fault } from '../fault'
import type { StagePlan } from '../plan'
import { compileFilter } from '../rules/filter'
import { Hook } from '../scripts/hook'
import type { Stage, Visit } from '../visit'
import { byScript } from './route'

/** A probe has no exit, so it closes its own account. */
function probe(ask: (entry: Entry) => unknown): Stage {
  const settle = ({ run, entries }: Visit) => entries.forEach(entry => run.recorder.settle(entry))
  return {
    run(visit) {
      visit.each(entry => visit.run.recorder.answer(entry, ask(entry)))
      settle(visit)
    },
    failPage(visit, error) {
      for (const entry of visit.entries) visit.charge(entry, [error], null)
      settle(visit)
    },
  }
}

/** For each record, what every branch says of it: true, false, or the error of its rule. */
export function survey(plan: StagePlan<'survey'>, environment: Environment): Stage {
  const choose = plan.script && byScript(plan, environment)
  const tests = plan.branches.map(branch => branch.rules && compileFilter(branch.rules, environment))
  const byRules = (entry: Entry) =>
    tests.map(test => {
      try {
        return test?.(entry.current.read(), entry) ?? true
      } catch (thrown) {
        if (!(thrown instanceof Fault)) throw thrown
        return thrown.error.message
      }
    })
  return probe(entry => {
    const chosen = choose?.(entry)
    return chosen ? tests.map((_, at) => chosen.includes(at)) : byRules(entry)
  })
}

/** Calls a hook with each row as its own options, to see whether it throws. */
export function rehearse(plan: StagePlan<'rehearse'>, { run }: Environment): Stage {
  const hook = new Hook(run, plan.script, plan.slot)
  return probe(entry => hook.call(Object.assign(hook.options(), entry.current.take()), () => []))
}
