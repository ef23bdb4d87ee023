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
