// What `preSavePage` returned, copied out of the script's objects.
import { invalidResponse, type RecordError, reportedErrors } from '../fault'
import { kindOf } from '../json'
import { notARecord, recordSnapshot } from '../scripts/results'
import type { Snapshot } from '../snapshot'

export interface Returned {
  object: unknown
  record: Snapshot | undefined
  /** Set for an element of `newErrorsAndRetryData`, and for one of `data` that is no record. */
  errors?: RecordError[]
}

export interface PreSaveResult {
  /** What was returned in place of an object with `data`, which makes the platform drop the page. */
  misshapen?: 'array' | 'no data'
  records: Returned[]
  /** Undefined if the script did not return `errors` at all. */
  errors?: (RecordError & { retryDataKey: unknown })[]
  abort: boolean
}

type Fields = Record<string, unknown> | null | undefined

function listed(value: unknown, name: string): unknown[] {
  if (value === undefined || value === null) return []
  if (!Array.isArray(value)) throw invalidResponse(`Expected ${name} to be an array, got ${kindOf(value)}.`)
  return [...(value as unknown[])]
}

export function readPreSaveResult(result: unknown): PreSaveResult {
  if (Array.isArray(result)) return { misshapen: 'array', records: [], abort: false }
  if (typeof result !== 'object' || result === null) {
    throw invalidResponse(`Expected an object such as { data, errors }, got ${kindOf(result)}.`)
  }
  const { data, errors, abort, newErrorsAndRetryData } = result as NonNullable<Fields>
  const records = listed(data, 'data').map((object): Returned => {
    const record = recordSnapshot(object)
    return { object, record, errors: record ? undefined : [notARecord(object).error] }
  })
  for (const failure of listed(newErrorsAndRetryData, 'newErrorsAndRetryData') as Fields[]) {
    const reported = reportedErrors(failure?.errors)
    const object = failure?.retryData
    if (reported.length > 0) records.push({ object, record: recordSnapshot(object), errors: reported })
  }
  return {
    misshapen: data === undefined || data === null ? 'no data' : undefined,
    records,
    errors: errors
      ? (listed(errors, 'errors') as Fields[]).flatMap(error =>
          reportedErrors([error]).map(each => ({ ...each, retryDataKey: error?.retryDataKey })),
        )
      : undefined,
    abort: abort === true || abort === 'true',
  }
}
