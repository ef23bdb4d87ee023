// JSON values: telling them apart, copying them, and reading and writing along paths that Python has split.

export type Json = null | boolean | number | string | Json[] | JsonObject
export interface JsonObject {
  [key: string]: Json
}

// Taken before any script can replace them.
export const parse: (text: string, reviver?: (key: string, value: unknown) => unknown) => unknown = JSON.parse
export const stringify: (value: unknown) => string = JSON.stringify
export const { hasOwn, keys } = Object

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value)
}

/** Absent, null or "". */
export function isEmpty(value: unknown): value is undefined | null | '' {
  return value === undefined || value === null || value === ''
}

export function copy<T extends Json | undefined>(value: T): T {
  if (typeof value !== 'object' || value === null) return value
  if (Array.isArray(value)) return value.map(copy) as T
  const made: JsonObject = {}
  for (const key of keys(value)) put(made, key, copy(value[key]))
  return made as T
}

export function asText(value: Json): string {
  return typeof value === 'object' ? stringify(value) : String(value)
}

/** Assignment that treats `__proto__` as the ordinary key that it is in JSON. */
export function put(target: object, key: string, value: unknown): void {
  if (key !== '__proto__') (target as Record<string, unknown>)[key] = value
  else Object.defineProperty(target, key, { value, enumerable: true, writable: true, configurable: true })
}

/** "an array", "null", "a string": for messages about a value of the wrong kind. */
export function kindOf(value: unknown): string {
  if (value === undefined || value === null) return String(value)
  if (Array.isArray(value)) return 'an array'
  return typeof value === 'object' ? 'an object' : `a ${typeof value}`
}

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
