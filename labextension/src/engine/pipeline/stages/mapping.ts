// The stages that reshape a record or a response: `transform`, `mapping`, `responseTransform` and `responseMapping`.
import { type Entry, isFailed } from '../entry'
import type { Environment } from '../environment'
import { isObject, type JsonObject } from '../json'
import { compileMapper, compileMerge } from '../mappers'
import type { StagePlan } from '../plan'
import { Hook } from '../scripts/hook'
import { notARecord, recordSnapshot } from '../scripts/results'
import { Snapshot } from '../snapshot'
import { traceKeyOf } from '../trace-key'
import { perRecord, type Stage } from '../visit'
import { failedResponse } from './exit'

function readRecord(result: unknown): Snapshot {
  const record = recordSnapshot(result)
  if (record === undefined) throw notARecord(result)
  return record
}

/** Reshapes a record by rules or by script. */
function compileTransform(
  plan: StagePlan<'transform' | 'responseTransform'>,
  environment: Environment,
): (record: Snapshot, entry: Entry) => Snapshot {
  if (plan.mapper) {
    const map = compileMapper(plan.mapper, environment)
    return (record, entry) => Snapshot.owning(map(record.read(), entry))
  }
  const hook = new Hook(environment.run, plan.script!, plan.slot)
  return (record, entry) => record.revised(hook.call({ record: record.take() }, readRecord, entry.key))
}

export function transform(plan: StagePlan<'transform'>, environment: Environment): Stage {
  const { run, step } = environment
  const reshape = compileTransform(plan, environment)
  return perRecord((entry, visit) => {
    visit.pass(entry, reshape(entry.current, entry))
    // The platform reads the key after the transform, so the transform can supply one.
    const key = step.kind === 'source' ? traceKeyOf(entry.current.read(), run.plan.keyField) : undefined
    if (key !== undefined) run.rename(entry, key)
  })
}

export function mapping(plan: StagePlan<'mapping'>, environment: Environment): Stage {
  const map = compileMapper(plan.mapper, environment)
  return perRecord((entry, visit) => visit.pass(entry, Snapshot.owning(map(entry.current.read(), entry))))
}

export function givenMapping(plan: StagePlan<'givenMapping'>): Stage {
  return perRecord((entry, visit) => visit.pass(entry, Snapshot.of(plan.records[entry.id])))
}

/** Reshapes the body of each response that `postSubmit` has left without an error, for response mapping to read. */
export function responseTransform(plan: StagePlan<'responseTransform'>, environment: Environment): Stage {
  const reshape = compileTransform(plan, environment)
  const bodyOf = (entry: Entry) => Snapshot.of((entry.response!.read() as JsonObject)._json ?? {})
  return {
    takes: entry => entry.submitted && !isFailed(entry),
    run(visit) {
      const reshapeBody = (entry: Entry) => {
        const body = bodyOf(entry)
        const reshaped = reshape(body, entry)
        visit.event(entry, body, reshaped)
        entry.response = Snapshot.of({ ...(entry.response!.read() as JsonObject), _json: reshaped.read() })
      }
      visit.each(reshapeBody, visit.entries, (entry, error) => visit.fail(entry, [error], bodyOf(entry)))
    },
  }
}

export function responseMapping(plan: StagePlan<'responseMapping'>, environment: Environment): Stage {
  const merge = compileMerge(plan.merge, environment)
  return {
    // A failed record is still stopped here, unless it proceeds.
    takes: entry => !entry.filtered && !entry.stopped,
    run: visit =>
      visit.each(entry => {
        const response = (isFailed(entry) ? failedResponse(entry) : entry.response!.read()) as JsonObject
        // The body's own fields are readable at the root too, behind the envelope's.
        const envelope = isObject(response._json) ? { ...response._json, ...response } : response
        const record = entry.current.take()
        merge(record, envelope, entry)
        visit.pass(entry, Snapshot.owning(record))
      }),
  }
}
