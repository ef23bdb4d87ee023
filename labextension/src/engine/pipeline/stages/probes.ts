// Questions put to the engine after a run, on records from its trace. They store no records and call no binding.
import type { Entry } from '../entry'
import type { Environment } from '../environment'
import { errorOf } from '../fault'
import { heartbeat } from '../host'
import type { Json } from '../json'
import type { StagePlan } from '../plan'
import { compile, compileFilter } from '../rules/filter'
import { mixupNotice } from '../rules/mixups'
import { NO_MATCH } from '../rules/operators'
import { Hook, type Options } from '../scripts/hook'
import type { Stage, Visit } from '../visit'
import { byScript } from './route'

/** A stage that notes an answer for each record. Its step has no `exit`, so it settles the verdicts itself. */
function probe(ask: (entry: Entry) => unknown): Stage {
  const settle = ({ run, entries }: Visit) => entries.forEach(entry => run.recorder.settle(entry))
  return {
    run(visit) {
      visit.each(entry => visit.run.recorder.answer(entry, ask(entry)))
      settle(visit)
    },
    failPage(visit, error) {
      for (const entry of visit.entries) visit.addErrors(entry, [error], null)
      settle(visit)
    },
  }
}

/** For each record, what every branch says of it: true, false, or the error of its rule. */
export function matchBranches(plan: StagePlan<'matchBranches'>, environment: Environment): Stage {
  const choose = plan.script && byScript(plan, environment)
  const notice = mixupNotice(environment.run.state, plan.slot)
  const tests = plan.branches.map(branch => branch.rules && compileFilter(branch.rules, environment, notice))
  const byRules = (entry: Entry) =>
    tests.map(test => {
      try {
        return test?.(entry.current.read(), entry) ?? true
      } catch (thrown) {
        return errorOf(thrown).message
      }
    })
  return probe(entry => {
    const chosen = choose?.(entry)
    return chosen ? tests.map((_, at) => chosen.includes(at)) : byRules(entry)
  })
}

/** For each record, what every expression gives: see `RuleValue` in celigo_nb/trace/probes.py. */
export function evaluate(plan: StagePlan<'evaluate'>, environment: Environment): Stage {
  const expressions = plan.expressions.map(each => compile(each, environment))
  return probe(entry =>
    expressions.map(expression => {
      try {
        const value = expression(entry.current.read(), entry)
        if (value === undefined) return ['missing']
        if (value === NO_MATCH) return ['unmatchable']
        return typeof value === 'number' && !Number.isFinite(value) ? ['not a number', `${value}`] : ['value', value]
      } catch (thrown) {
        return ['error', errorOf(thrown).message]
      }
    }),
  )
}

/** For the `records` of each row: a letter each (y kept, n ignored, ! failed), and the first failure's message. */
export function tryFilter(plan: StagePlan<'tryFilter'>, environment: Environment): Stage {
  const keeps = compileFilter(plan.rules, environment)
  return probe(entry => {
    let error: string | null = null
    const letters = (entry.current.read() as { records: Json[] }).records.map(record => {
      heartbeat()
      try {
        return keeps(record, entry) ? 'y' : 'n'
      } catch (thrown) {
        error ??= errorOf(thrown).message
        return '!'
      }
    })
    return [letters.join(''), error]
  })
}

/** Calls a hook with each row as its own options, to see whether it throws. */
export function callHook(plan: StagePlan<'callHook'>, { run }: Environment): Stage {
  const hook = new Hook(run, plan.script, plan.slot)
  return probe(entry => hook.call(entry.current.take() as Options, () => []))
}
