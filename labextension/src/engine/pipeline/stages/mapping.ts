import type { Environment } from '../environment'
import { compileMapper } from '../mappers'
import type { StagePlan } from '../plan'
import { Snapshot } from '../snapshot'
import type { Stage } from '../visit'

export function mapping(plan: StagePlan<'mapping'>, environment: Environment): Stage {
  const map = compileMapper(plan.mapper, environment)
  return { run: visit => visit.each(entry => visit.pass(entry, Snapshot.owning(map(entry.current.read(), entry)))) }
}
