import type { StagePlan } from '../plan'
import { compileMapper } from '../rules/mapper2'
import { Snapshot } from '../snapshot'
import type { Stage } from '../visit'

export function mapping(plan: StagePlan<'mapping'>): Stage {
  const map = compileMapper(plan.rows)
  return { run: visit => visit.each(entry => visit.pass(entry, Snapshot.owning(map(entry.current.read())))) }
}
