// Looks at a script's values without running any of its code: no getter, `toJSON` or trap of a proxy.
import { shortened } from '../pipeline/fault'
import { type Json, type JsonObject, keys, put } from '../pipeline/json'

const { getOwnPropertyDescriptor, getPrototypeOf, construct } = Reflect
const MAX_VALUES = 400
const MAX_MEMBERS = 100
const MAX_DEPTH = 8
const MAX_TEXT = 2000

const proxies = new WeakSet<object>()

function noted<T extends object>(proxy: T): T {
  proxies.add(proxy)
  return proxy
}

const { revocable } = Proxy
Proxy.revocable = (target, handler) => {
  const made = revocable(target, handler)
  noted(made.proxy)
  return made
}
const noting = {
  __proto__: null,
  construct: (target: never, given: never) => noted(construct<[], object>(target, given)),
}
globalThis.Proxy = new Proxy(Proxy, noting)

/** In place of a value that could not be had without running code. */
export const HIDDEN = Symbol()

export const isReference = (value: unknown): value is object => typeof value === 'object' && value !== null

export function field(value: unknown, key: unknown): unknown {
  const isKey = typeof key === 'string' || typeof key === 'number'
  if (!isKey || value === undefined || value === null || value === HIDDEN || typeof value === 'function') return HIDDEN
  for (let owner = Object(value) as object | null; owner; owner = getPrototypeOf(owner)) {
    if (proxies.has(owner)) return HIDDEN
    const found = getOwnPropertyDescriptor(owner, key)
    if (found) return Object.hasOwn(found, 'value') ? (found.value as unknown) : HIDDEN
  }
  return undefined
}

/** The value of each part of a path, from what its closure gave: see `Path.code`. */
export function follow(given: unknown[]): unknown[] {
  const values = [given[0]]
  for (let at = 1; at < given.length; at++) {
    const key = given[at]
    values.push(field(values[at - 1], Array.isArray(key) ? follow(key).at(-1) : key))
  }
  return values
}

/** What JSON has no way to write stands between these marks, which celigo_nb/display/debugger/ knows. */
const marked = (text: string) => `‹${text}›`

function scalar(value: unknown): Json {
  // The redactor knows this form of a cut, and masks the start of a secret before it.
  if (typeof value === 'string') return value.length > MAX_TEXT ? shortened(value, MAX_TEXT) : value
  if (value === null || typeof value === 'boolean' || Number.isFinite(value)) return value as Json
  if (value === HIDDEN) return marked('getter')
  if (typeof value === 'function') return marked('function')
  return marked(
    typeof value === 'bigint' ? `${value}n` : typeof value === 'symbol' ? value.toString() : `${value as number}`,
  )
}

/** A copy of a value as it is now, as JSON of a bounded size. With `brief`, an object is only named. */
export function copyOf(root: unknown, brief = false): Json {
  let room = brief ? 0 : MAX_VALUES
  const within: object[] = []

  function members(value: object): Json {
    if (value instanceof Map) return { [marked('Map')]: entries(Map.prototype.entries.call(value)) }
    if (value instanceof Set) return { [marked('Set')]: entries(Set.prototype.values.call(value)) }
    const names = Array.isArray(value) ? undefined : keys(value)
    const size = (names ?? (value as unknown[])).length
    const copies: Json[] = []
    while (copies.length < Math.min(size, MAX_MEMBERS) && room > 0) {
      copies.push(copy(field(value, names?.[copies.length] ?? copies.length)))
    }
    const more = size > copies.length ? [marked(`${size - copies.length} more`)] : []
    if (!names) return [...copies, ...more]
    const made: JsonObject = {}
    copies.forEach((each, at) => put(made, names[at], each))
    return more.length > 0 ? { ...made, '…': more[0] } : made
  }

  function entries(iterator: Iterable<unknown>): Json[] {
    const copies: Json[] = []
    for (const each of iterator) {
      if (copies.length === MAX_MEMBERS || room <= 0) return [...copies, marked('more')]
      copies.push(copy(each))
    }
    return copies
  }

  function copy(value: unknown): Json {
    room--
    if (!isReference(value)) return scalar(value)
    if (proxies.has(value)) return marked('Proxy')
    if (within.includes(value)) return marked('circular')
    try {
      if (value instanceof Date)
        return marked(`Date ${Date.prototype.toJSON.call(new Date(Date.prototype.getTime.call(value)))}`)
      if (value instanceof Error)
        return marked(['name', 'message'].map(name => scalar(field(value, name)) as string).join(': '))
      if (value instanceof RegExp) return marked('RegExp')
      if (value instanceof Promise) return marked('Promise')
      if (room < 0 || within.length === MAX_DEPTH)
        return marked(Array.isArray(value) ? `${value.length} items` : 'object')
      within.push(value)
      const made = members(value)
      within.pop()
      return made
    } catch {
      // It only inherits from one of those classes.
      return marked('object')
    }
  }

  return copy(root)
}
