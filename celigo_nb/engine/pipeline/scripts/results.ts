// Checks that several hooks share on what a script returned.
import { invalidResponse } from '../fault'
import { kindOf, stringify } from '../json'
import { Snapshot } from '../snapshot'
import type { Visit } from '../visit'
import { MAX_DEPTH, tooDeep } from './depth'
import { plainCopy } from './plain-copy'

/** A record as JSON text, or undefined if the value is no object or array once it is JSON. */
export function recordText(value: unknown): string | undefined {
  const text = typeof value === 'object' ? (stringify(value) as string | undefined) : undefined
  if (text === undefined || (text[0] !== '{' && text[0] !== '[')) return undefined
  if (tooDeep(text)) throw invalidResponse(`A record is nested more than ${MAX_DEPTH} deep.`)
  return text
}

/** As `recordText`, for a record that the next stage will read: copying it now costs a third of parsing it then. */
export function recordSnapshot(value: unknown): Snapshot | undefined {
  const copied = plainCopy(value, 0)
  if (typeof copied === 'object' && copied !== null) return Snapshot.owning(copied)
  const text = recordText(value)
  return text === undefined ? undefined : new Snapshot(text)
}

export function notARecord(value: unknown) {
  return invalidResponse(`Expected a record (an object, or an array of rows), got ${kindOf(value)}.`)
}

/** Reads a result that must be an array with one element per record. */
export function onePerRecord<T>(result: unknown, visit: Visit, read: (element: unknown) => T): T[] {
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
  const elements: T[] = []
  for (let at = 0; at < expected; at++) elements.push(read((result as unknown[])[at]))
  return elements
}
