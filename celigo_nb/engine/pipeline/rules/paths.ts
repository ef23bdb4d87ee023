// Reads and writes along paths that Python has already split into keys.
import { hasOwn, isObject, type Json, type JsonObject, put } from '../json'

/** Only a value's own fields, so that no path reaches a prototype. An array's `length` is one. */
export function valueAt(root: Json | undefined, path: string[]): Json | undefined {
  let value = root
  for (let at = 0; at < path.length; at++) {
    if (typeof value !== 'object' || value === null || !hasOwn(value, path[at])) return undefined
    value = (value as JsonObject)[path[at]]
  }
  return value
}

/** Writes `value`, making objects on the way. An object meeting an object is merged into it, at every depth. */
export function mergeAt(root: JsonObject | Json[], path: string[], value: Json): void {
  let target = root
  for (const key of path.slice(0, -1)) {
    let next = valueAt(target, [key])
    if (typeof next !== 'object' || next === null) put(target, key, (next = {}))
    target = next
  }
  const key = path[path.length - 1]
  const present = valueAt(target, [key])
  if (!isObject(present) || !isObject(value)) return put(target, key, value)
  for (const field of Object.keys(value)) mergeAt(present, [field], value[field])
}
