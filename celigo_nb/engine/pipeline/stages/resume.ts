// Once the request is answered, each record is again what entered the step, whatever the hooks made of it.
import type { StagePlan } from '../plan'
import { Snapshot } from '../snapshot'
import { hasOutcome } from '../state'
import type { Stage } from '../visit'

const SKIPPED = '{"statusCode":200,"errors":[],"ignored":true}'

export function resume(plan: StagePlan<'resume'>): Stage {
  return {
    run({ entries }) {
      for (const entry of entries) {
        entry.current = entry.entered
        entry.stopped = !plan.proceedOnFailure && hasOutcome(entry, 'failed')
        entry.response ??= new Snapshot(SKIPPED)
      }
    },
  }
}
