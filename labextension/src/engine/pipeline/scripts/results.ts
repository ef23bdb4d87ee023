// Checks that several hooks share on what a script returned.
import { invalidResponse, type RecordError, reportedError, shortened } from '../fault'
import { isObject, type Json, keys, kindOf, parse, stringify } from '../json'
import { plainCopy } from '../plain-copy'
import { Snapshot } from '../snapshot'
import type { Visit } from '../visit'
import { MAX_DEPTH, tooDeep } from './depth'
import { display } from './display'
import { convert, needsScript } from './sandbox'

/** A record as JSON text, or undefined if the value is no object or array once it is JSON. */
export function recordText(value: unknown): string | undefined {
  const text = typeof value === 'object' ? (convert(stringify, value) as string | undefined) : undefined
  if (text === undefined || (text[0] !== '{' && text[0] !== '[')) return undefined
  if (tooDeep(text)) throw invalidResponse(`A record is nested more than ${MAX_DEPTH} deep.`)
  return text
}

/** As `recordText`, for a record that the next stage will read: copying it now costs a third of parsing it then. */
export function recordSnapshot(value: unknown): Snapshot | undefined {
  const copied = needsScript(value) ? undefined : plainCopy(value, 0)
  if (typeof copied === 'object' && copied !== null) return Snapshot.owning(copied)
  const text = recordText(value)
  return text === undefined ? undefined : new Snapshot(text)
}

/** A copy of a script's value, as JSON leaves it. */
function asJson(value: unknown): Json {
  const copied = needsScript(value) ? undefined : plainCopy(value, 0)
  return copied ?? (parse(convert(stringify, value) ?? 'null') as Json)
}

function lostMessage(error: Json, given: unknown): boolean {
  if (!isObject(error)) return typeof error !== 'string'
  // A code alone is an error that had no message to lose.
  const isCodeAlone = 'code' in error && keys(error).every(key => key === 'code' || key === 'source')
  return typeof error.message !== 'string' && (given instanceof Error || !isCodeAlone)
}

/** The errors that a script returned, as JSON leaves them. Any other shape than `[{ message }]` gets a finding. */
export function returnedErrors(returned: unknown, visit: Visit): RecordError[] {
  if (!returned || (Array.isArray(returned) && returned.length === 0)) return []
  const given = Array.isArray(returned) ? [...(returned as unknown[])] : [returned]
  const errors = given.map(asJson)
  const lost = errors.findIndex((error, at) => lostMessage(error, given[at]))
  if (lost >= 0) {
    const { message } = Object(given[lost]) as { message?: unknown }
    visit.finding('error-without-message', 1, shortened(display(message instanceof Error ? message : given[lost])))
  } else if (!Array.isArray(returned) || !errors.every(isObject)) {
    visit.finding('errors-not-a-list-of-objects', 1, shortened(display(returned)))
  }
  return errors.map(reportedError)
}

export function notARecord(value: unknown) {
  return invalidResponse(`Expected a record (an object, or an array of rows), got ${kindOf(value)}.`)
}

/** Reads a result that must be an array with one element per record. */
export function onePerRecord<T>(result: unknown, visit: Visit, read: (element: unknown, visit: Visit) => T): T[] {
  const expected = visit.entries.length
  const length = Array.isArray(result) ? result.length : ''
  if (length !== expected) {
    // The platform's message then ends in "got .", which names no cause.
    if (length === '') visit.finding('no-array-returned', expected)
    throw invalidResponse(
      "Extension result doesn't contain the same number of elements as the request object. " +
        `Expected ${expected}, got ${length}.`,
    )
  }
  if ((result as unknown[])[0] instanceof Promise) visit.finding('promises-returned', expected)
  const elements: T[] = []
  for (let at = 0; at < expected; at++) elements.push(read((result as unknown[])[at], visit))
  return elements
}
