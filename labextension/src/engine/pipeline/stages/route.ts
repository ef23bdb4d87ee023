// The `route` stage: a router chooses each record's branches, by rules or by script.
import type { Entry } from '../entry'
import type { Environment } from '../environment'
import { Fault } from '../fault'
import { kindOf } from '../json'
import type { StagePlan } from '../plan'
import { compileFilter } from '../rules/filter'
import { mixupNotice } from '../rules/mixups'
import { display } from '../scripts/display'
import { Hook } from '../scripts/hook'
import { newWork } from '../state'
import type { Stage } from '../visit'

type Choose = (entry: Entry) => number[]

/** Counts, for each branch that has taken nothing yet, the records that it would match were it tried. */
function shadowWatch({ branches, slot }: StagePlan<'route'>, environment: Environment) {
  const { shadows } = environment.run.state
  const keys = branches.map((_, at) => `${slot} ${at}`)
  const tests = branches.map(branch => branch.rules && compileFilter(branch.rules, environment))
  const wouldMatch = (at: number, entry: Entry, by: number) => {
    try {
      // A last catch-all is meant to get only what is left.
      return tests[at]?.(entry.current.read(), entry) ?? tests[by] === null
    } catch (thrown) {
      if (thrown instanceof Fault) return false
      throw thrown
    }
  }
  return (entry: Entry, by: number) => {
    shadows[keys[by]] = null
    for (let at = by + 1; at < keys.length; at++) {
      if (shadows[keys[at]] !== null && wouldMatch(at, entry, by)) (shadows[keys[at]] ??= { by, records: 0 }).records++
    }
  }
}

function byRules(plan: StagePlan<'route'>, environment: Environment): Choose {
  const notice = mixupNotice(environment.run.state, plan.slot)
  const tests = plan.branches.map(branch => branch.rules && compileFilter(branch.rules, environment, notice))
  const watch = shadowWatch(plan, environment)
  return entry => {
    const chosen: number[] = []
    for (let at = 0; at < tests.length && (plan.allMatching || chosen.length === 0); at++) {
      if (tests[at]?.(entry.current.read(), entry) ?? true) chosen.push(at)
    }
    if (!plan.allMatching && chosen.length > 0) watch(entry, chosen[0])
    return chosen
  }
}

export function byScript(plan: StagePlan<'route' | 'matchBranches'>, { run }: Environment): Choose {
  const hook = new Hook(run, plan.script!, plan.slot)
  const refusal = (message: string) => new Fault('invalid_script_routing', `${plan.script!.function} ${message}`)
  const readIndices = (result: unknown): number[] => {
    if (!Array.isArray(result)) throw refusal(`must return an array of branch indices, not ${kindOf(result)}.`)
    const indices = [...(result as number[])]
    if (indices.length > 1 && !plan.allMatching) {
      throw refusal(`returned ${display(indices)}, but first_matching_branch allows one index at most.`)
    }
    if (!indices.every(index => Number.isInteger(index) && index in plan.branches)) {
      throw refusal(`returned ${display(indices)}, but the branches are numbered 0 to ${plan.branches.length - 1}.`)
    }
    return [...new Set(indices)].sort((first, second) => first - second)
  }
  return entry => hook.call({ record: entry.current.take() }, readIndices, entry.key)
}

export function route(plan: StagePlan<'route'>, environment: Environment): Stage {
  const choose = (plan.script ? byScript : byRules)(plan, environment)
  const unrouted = plan.script ? 'no-branch-returned' : 'no-branch-matched'
  return {
    run(visit) {
      const taken = plan.branches.map((): Entry[] => [])
      visit.each(entry => {
        const { current: record, latest: arrival } = entry
        const chosen = choose(entry)
        if (chosen.length === 0) {
          visit.finding('unrouted-records')
          return visit.stop(entry, 'dropped', unrouted, plan.script ? [plan.script.function] : undefined)
        }
        if (chosen.length > 1) visit.added(chosen.length - 1)
        for (const index of chosen) {
          const { name, next } = plan.branches[index]
          entry.latest = arrival
          visit.event(entry, index === chosen[0] ? record : null, next === null ? null : record, index)
          if (next !== null) taken[index].push(entry.onward(record))
          else visit.addVerdict(entry, { outcome: 'dropped', record, reason: 'branch-without-steps', about: [name] })
        }
      })
      const { page } = visit.work
      visit.run.handOn(
        taken.flatMap((entries, at) => (entries.length > 0 ? newWork(plan.branches[at].next!, page, entries) : [])),
      )
    },
  }
}
