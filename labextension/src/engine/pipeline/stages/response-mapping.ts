import { isFailed } from '../entry'
import type { Environment } from '../environment'
import { isObject, type JsonObject } from '../json'
import { compileMerge } from '../mappers'
import type { StagePlan } from '../plan'
import { Snapshot } from '../snapshot'
import type { Stage } from '../visit'

export function responseMapping(plan: StagePlan<'responseMapping'>, environment: Environment): Stage {
  const merge = compileMerge(plan.merge, environment)
  return {
    takes: entry => !entry.filtered && !isFailed(entry),
    run: visit =>
      visit.each(entry => {
        const response = entry.response!.read() as JsonObject
        // The body's own fields are readable at the root too, behind the envelope's.
        const envelope = isObject(response._json) ? { ...response._json, ...response } : response
        const record = entry.current.take()
        merge(record, envelope, entry)
        visit.pass(entry, Snapshot.owning(record))
      }),
  }
}
