import { copy, isObject, type JsonObject } from '../json'
import type { StagePlan } from '../plan'
import { mergeAt, valueAt } from '../rules/paths'
import { Snapshot } from '../snapshot'
import { hasOutcome } from '../state'
import type { Stage } from '../visit'

export function responseMapping(plan: StagePlan<'responseMapping'>): Stage {
  return {
    takes: entry => !entry.filtered && !hasOutcome(entry, 'failed'),
    run: visit =>
      visit.each(entry => {
        const response = entry.response!.read() as JsonObject
        // The body's own fields are readable at the root too, behind the envelope's.
        const envelope = isObject(response._json) ? { ...response._json, ...response } : response
        const record = entry.current.take() as JsonObject
        for (const { extract, generate } of plan.fields) {
          const value = valueAt(envelope, extract)
          if (value === undefined) continue
          const rows = Array.isArray(record) ? record.filter(isObject) : [record]
          for (const row of rows) mergeAt(row, generate, copy(value))
        }
        visit.pass(entry, Snapshot.owning(record))
      }),
  }
}
