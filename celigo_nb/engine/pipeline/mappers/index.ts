import type { Environment } from '../environment'
import { copy, isObject, type Json, type JsonObject } from '../json'
import { mergeAt, valueAt } from '../rules/paths'
import type { Entry } from '../state'
import type { Mapper, Merge } from './plan'
import { compileRows } from './version2'

/** The result shares no object with the record, which it leaves unchanged. */
export function compileMapper(plan: Mapper, environment: Environment): (record: Json, entry: Entry) => Json {
  void environment
  return compileRows(plan.rows)
}

/** Writes into `record`, sharing no object with the response's envelope. */
export function compileMerge(plan: Merge, environment: Environment) {
  void environment
  return (record: Json, envelope: JsonObject, entry: Entry): void => {
    void entry
    for (const { extract, generate } of plan.fields) {
      const value = valueAt(envelope, extract)
      if (value === undefined) continue
      for (const row of [record].flat().filter(isObject)) mergeAt(row, generate, copy(value))
    }
  }
}
