import type { Entry } from '../entry'
import type { Environment } from '../environment'
import { compileMapper } from '../mappers'
import type { StagePlan } from '../plan'
import { Hook } from '../scripts/hook'
import { notARecord, recordSnapshot } from '../scripts/results'
import { Snapshot } from '../snapshot'
import { traceKeyOf } from '../trace-key'
import type { Stage } from '../visit'

function readRecord(result: unknown): Snapshot {
  const record = recordSnapshot(result)
  if (record === undefined) throw notARecord(result)
  return record
}

/** Reshapes a record by rules or by script. */
export function compileTransform(
  plan: StagePlan<'transform' | 'responseTransform'>,
  environment: Environment,
): (record: Snapshot, entry: Entry) => Snapshot {
  if (plan.mapper) {
    const map = compileMapper(plan.mapper, environment)
    return (record, entry) => Snapshot.owning(map(record.read(), entry))
  }
  const hook = new Hook(environment.run, plan.script!, plan.slot)
  return record => {
    const options = hook.options()
    options.record = record.take()
    return record.revised(hook.call(options, readRecord))
  }
}

export function transform(plan: StagePlan<'transform'>, environment: Environment): Stage {
  const { run, step } = environment
  const reshape = compileTransform(plan, environment)
  return {
    run: visit =>
      visit.each(entry => {
        visit.pass(entry, reshape(entry.current, entry))
        // The platform reads the key after the transform, so the transform can supply one.
        const key = step.kind === 'source' ? traceKeyOf(entry.current.read(), run.plan.keyField) : undefined
        if (key !== undefined) run.rename(entry, key)
      }),
  }
}
