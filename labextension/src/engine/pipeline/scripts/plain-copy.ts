// Copies a script's values out as JSON, and checks how deep they go.
import type { Json, JsonObject } from '../json'

const { getPrototypeOf, prototype: OBJECT } = Object
const { prototype: ARRAY } = Array
/** Deeper than this, `recordText` takes over, and names a cycle. */
const PLAIN_DEPTH = 20

/** Whether the value holds only primitives, arrays and plain objects, with no getter or function. */
export function isPlainData(value: unknown, depth: number): boolean {
  if (typeof value !== 'object' || value === null) return typeof value !== 'function'
  if (depth === PLAIN_DEPTH || (getPrototypeOf(value) !== ARRAY && getPrototypeOf(value) !== OBJECT)) return false
  return Object.getOwnPropertyNames(value).every(key => {
    const property = Object.getOwnPropertyDescriptor(value, key)!
    return !property.get && isPlainData(property.value, depth + 1)
  })
}

/** A copy of a value that JSON would give back as it is; undefined for any other. */
export function plainCopy(value: unknown, depth: number): Json | undefined {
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
