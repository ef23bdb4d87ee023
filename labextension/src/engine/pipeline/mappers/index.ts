import type { Entry } from '../entry'
import type { Environment } from '../environment'
import { copy, isObject, type Json, type JsonObject, merged } from '../json'
import type { Mapper, Merge } from '../plan'
import { Lookups } from './lookups'
import { compileShape, compileVersion1 } from './version1'
import { compileVersion2 } from './version2'

/** The result shares no object with the record, which it leaves unchanged. */
export function compileMapper(plan: Mapper, environment: Environment): (record: Json, entry: Entry) => Json {
  const context = { environment, lookups: plan.lookups ? new Lookups(plan.lookups, environment) : environment.lookups }
  return plan.kind === 'version1' ? compileVersion1(plan, context) : compileVersion2(plan, context)
}

/** Writes into `record`, or each of its rows, sharing no object with the response's envelope. */
export function compileMerge(plan: Merge, environment: Environment) {
  const lookups = new Lookups([...environment.step.lookups, ...plan.aliases], environment)
  const writes = compileShape(plan.shape, { environment, lookups })
  return (record: Json, envelope: JsonObject, entry: Entry): void => {
    const rows = Array.isArray(record) ? record : [record]
    for (const [target, value] of writes(envelope, entry)) {
      for (const row of rows) if (isObject(row)) merged(row, target, row === record ? value : copy(value))
    }
  }
}
