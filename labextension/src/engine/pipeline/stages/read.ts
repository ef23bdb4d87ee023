import type { StagePlan } from '../plan'
import type { Stage } from '../visit'

export function read(plan: StagePlan<'read'>): Stage {
  // A probe's rows are in a trace already.
  return { run: visit => plan.errorSource !== null && visit.each(entry => visit.pass(entry)) }
}
