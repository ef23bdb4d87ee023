// Reshapes the body of each accepted response, before `postSubmit` and response mapping read it.
import type { Environment } from '../environment'
import { Fault } from '../fault'
import type { JsonObject } from '../json'
import type { StagePlan } from '../plan'
import { Snapshot } from '../snapshot'
import type { Stage } from '../visit'
import { compileTransform } from './transform'

export function responseTransform(plan: StagePlan<'responseTransform'>, environment: Environment): Stage {
  const reshape = compileTransform(plan, environment)
  return {
    takes: entry => entry.written,
    run(visit) {
      for (const entry of visit.entries) {
        const response = entry.response!.read() as JsonObject
        const body = Snapshot.of(response._json ?? {})
        try {
          const reshaped = reshape(body, entry)
          visit.event(entry, body, reshaped)
          entry.response = Snapshot.of({ ...response, _json: reshaped.read() })
        } catch (thrown) {
          if (!(thrown instanceof Fault)) throw thrown
          visit.fail(entry, [thrown.error], body)
        }
      }
    },
  }
}
