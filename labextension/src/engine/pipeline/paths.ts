// Reads and writes along paths that Python has already split into keys.
import { hasOwn, isObject, type Json, type JsonObject, put } from './json'

/** Only a value's own fields, so that no path reaches a prototype. An array's `length` is one. */
export function valueAt(root: Json | undefined, path: string[]): Json | undefined {
  let value = root
  for (let at = 0; at < path.length; at++) {
    if (typeof value !== 'object' || value === null || !hasOwn(value, path[at])) return undefined
    value = (value as JsonObject)[path[at]]
  }
  return value
}

const MAX_POSITION = 10_000

/** Where to write: a number makes an array, and digits as text name a position only in an array that is there. */
export type Target = (string | number)[]

function takes(container: Json | undefined, key: string | number): container is JsonObject | Json[] {
  if (!Array.isArray(container)) return isObject(container) && typeof key === 'string'
  return /^(0|[1-9]\d*)$/.test(`${key}`) && Number(key) <= Math.max(container.length, MAX_POSITION)
}

/**
 * `present` with `value` written along the path, in place where it can be. Objects and arrays are made on the
 * way, and an object meeting an object is merged into it, at every depth.
 */
export function merged(present: Json | undefined, path: Target, value: Json, at = 0): Json {
  if (at === path.length) {
    if (!isObject(present) || !isObject(value)) return value
    for (const key of Object.keys(value)) merged(present, [key], value[key])
    return present
  }
  const key = `${path[at]}`
  const container: JsonObject | Json[] = takes(present, path[at]) ? present : typeof path[at] === 'number' ? [] : {}
  if (Array.isArray(container)) while (container.length < Number(key)) container.push(null)
  put(container, key, merged(valueAt(container, [key]), path, value, at + 1))
  return container
}
