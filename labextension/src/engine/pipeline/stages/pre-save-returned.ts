// What `preSavePage` returned, copied out of the script's objects.
import { invalidResponse, type RecordError, shortened } from '../fault'
import { kindOf } from '../json'
import { display } from '../scripts/display'
import { notARecord, recordSnapshot, returnedErrors } from '../scripts/results'
import type { Snapshot } from '../snapshot'
import type { Visit } from '../visit'

export interface Returned {
  object: unknown
  record: Snapshot | undefined
  /** Set for an element of `newErrorsAndRetryData`, and for one of `data` that is no record. */
  errors?: RecordError[]
}

export interface PreSaveResult {
  /** What was returned in place of an object with `data`, which makes the platform drop the page. */
  misshapen?: 'page-as-array' | 'page-without-data'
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

export function readPreSaveResult(result: unknown, visit: Visit): PreSaveResult {
  if (Array.isArray(result)) return { misshapen: 'page-as-array', records: [], abort: false }
  if (typeof result !== 'object' || result === null) {
    throw invalidResponse(`Expected an object such as { data, errors }, got ${kindOf(result)}.`)
  }
  const { data, errors, abort, newErrorsAndRetryData } = result as NonNullable<Fields>
  const records = listed(data, 'data').map((object): Returned => {
    const record = recordSnapshot(object)
    return { object, record, errors: record ? undefined : [notARecord(object).error] }
  })
  for (const failure of listed(newErrorsAndRetryData, 'newErrorsAndRetryData') as Fields[]) {
    const reported = returnedErrors(failure?.errors, visit)
    const object = failure?.retryData
    if (reported.length > 0) records.push({ object, record: recordSnapshot(object), errors: reported })
    // The error itself stands where `{ retryData, errors }` belongs, and would vanish.
    else if (failure && failure.errors === undefined)
      visit.finding('new-error-without-errors', 1, shortened(display(failure)))
  }
  return {
    misshapen: data === undefined || data === null ? 'page-without-data' : undefined,
    records,
    errors: errors
      ? (listed(errors, 'errors') as Fields[]).flatMap(error =>
          returnedErrors([error], visit).map(each => ({ ...each, retryDataKey: error?.retryDataKey })),
        )
      : undefined,
    abort: abort === true || abort === 'true',
  }
}
