// Checks that several hooks share on what a script returned.
import { invalidResponse } from '../fault'
import { type Json, type JsonObject, kindOf, stringify } from '../json'
import { Snapshot } from '../snapshot'

/** Python could not read a record back that is nested much deeper. */
export const MAX_DEPTH = 500
const STRING_OR_BRACKET = /"[^"\\]*(?:\\.[^"\\]*)*"|[[\]{}]/g

export function tooDeep(text: string): boolean {
  if (text.length < 2 * MAX_DEPTH || text.split(/[[{]/, MAX_DEPTH + 1).length <= MAX_DEPTH) return false
  let depth = 0
  for (const [token] of text.matchAll(STRING_OR_BRACKET)) {
    depth += token[0] === '"' ? 0 : token === '[' || token === '{' ? 1 : -1
    if (depth > MAX_DEPTH) return true
  }
  return false
}

/** A record as JSON text, or undefined if the value is no object or array once it is JSON. */
export function recordText(value: unknown): string | undefined {
  const text = typeof value === 'object' ? (stringify(value) as string | undefined) : undefined
  if (text === undefined || (text[0] !== '{' && text[0] !== '[')) return undefined
  if (tooDeep(text)) throw invalidResponse(`A record is nested more than ${MAX_DEPTH} deep.`)
  return text
}

const { getPrototypeOf, prototype: OBJECT } = Object
const { prototype: ARRAY } = Array
/** Deeper than this, `recordText` takes over, and names a cycle. */
const PLAIN_DEPTH = 20

/** A copy of a value that JSON would give back as it is; undefined for any other. */
function plainCopy(value: unknown, depth: number): Json | undefined {
  if (typeof value === 'string' || typeof value === 'boolean' || value === null) return value
  // Adding 0 turns -0 into 0, as JSON does.
  if (typeof value === 'number') return value - value === 0 ? value + 0 : undefined
  if (typeof value !== 'object' || depth === PLAIN_DEPTH || 'toJSON' in value) return undefined
  const prototype: unknown = getPrototypeOf(value)
  if (prototype === ARRAY) {
    const given = value as unknown[]
    const elements: Json[] = []
    for (let at = 0; at < given.length; at++)
      if ((elements[at] = plainCopy(given[at], depth + 1)!) === undefined) return
    return elements
  }
  if (prototype !== OBJECT) return undefined
  const fields: JsonObject = {}
  for (const key in value) {
    if (!OBJECT.hasOwnProperty.call(value, key)) continue
    const member = (value as Record<string, unknown>)[key]
    if (member === undefined) continue
    if (key === '__proto__' || (fields[key] = plainCopy(member, depth + 1)!) === undefined) return undefined
  }
  return fields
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
export function onePerRecord<T>(result: unknown, expected: number, read: (element: unknown) => T): T[] {
  const length = Array.isArray(result) ? result.length : ''
  if (length !== expected) {
    throw invalidResponse(
      "Extension result doesn't contain the same number of elements as the request object. " +
        `Expected ${expected}, got ${length}.`,
    )
  }
  const elements: T[] = []
  for (let at = 0; at < expected; at++) elements.push(read((result as unknown[])[at]))
  return elements
}
