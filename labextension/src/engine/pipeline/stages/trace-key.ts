// `traceKeyTemplate`. On a source it adds its result to the record; on one-to-many it names each child.
import { type Environment, rootOf } from '../environment'
import { isObject } from '../json'
import type { StagePlan } from '../plan'
import { Snapshot } from '../snapshot'
import { CUSTOM_KEY, fitted } from '../trace-key'
import type { Stage } from '../visit'

export function traceKey(plan: StagePlan<'traceKey'>, environment: Environment): Stage {
  const { run, step } = environment
  const render = environment.template(plan.template, 'text')
  return {
    run: visit =>
      visit.each(entry => {
        const record = entry.current.read()
        const key = fitted(render(plan.bareNames && isObject(record) ? record : rootOf(record), entry))
        if (key === '') return visit.pass(entry)
        if (step.kind !== 'source') {
          run.branchOff(entry, key)
          return visit.pass(entry)
        }
        const keyed = entry.current.take()
        for (const row of [keyed].flat()) if (isObject(row)) row[CUSTOM_KEY] = key
        visit.pass(entry, Snapshot.owning(keyed))
        if (run.plan.keyField === null) run.rename(entry, key)
      }),
  }
}
