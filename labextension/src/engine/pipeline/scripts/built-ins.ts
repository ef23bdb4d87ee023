// The language's built-in objects: finding them, and taking a script's changes out of them and putting them back.
// `undo` and `redo` run while any built-in may be broken, so they use only syntax and the functions taken here.
const { defineProperty, deleteProperty, getOwnPropertyDescriptor, getPrototypeOf, ownKeys, setPrototypeOf } = Reflect
const { is, keys } = Object
const globals = globalThis

// mini-racer's timers would call scripts back between pages. `var` globals cannot be deleted.
Object.assign(globals, { setTimeout: undefined, clearTimeout: undefined })
const PRESET = new Set(keys(globals))

/** The property names that lead from the global object to a built-in, or `[ANY]` for all built-ins. */
export type Path = string[]
export const ANY = '*'

/** A built-in as it was before any script ran. */
export interface Original {
  object: object
  prototype: object | null
  keys: PropertyKey[]
  properties: Record<PropertyKey, PropertyDescriptor | undefined>
}

/** A linked list of a script's changes. A null `key` stands for the prototype, and no `descriptor` for a deletion. */
export interface Change {
  object: object
  key: PropertyKey | null
  descriptor: PropertyDescriptor | undefined
  next: Change | undefined
}

/** Every built-in that some script could change. */
export const knownOriginals: Original[] = []
const originals = new Map<object, Original>()
let everything: Set<object> | undefined

const isReference = (value: unknown): value is object => Object(value) === value

/** The globals that a script has made by assigning to them. */
export function addedGlobals(): string[] {
  const names = keys(globals)
  return names.length > PRESET.size ? names.filter(name => !PRESET.has(name)) : []
}

export function builtInAt(path: Path): object | undefined {
  let value: unknown = globals
  for (const name of path) value = isReference(value) ? getOwnPropertyDescriptor(value, name)?.value : undefined
  return isReference(value) ? value : undefined
}

/** Adds the object with the namespaces, constructors and prototypes under it. */
export function addWithMembers(found: Set<object>, object: object): Set<object> {
  if (found.has(object)) return found
  found.add(object)
  for (const key of originalKeys(object)) {
    const member: unknown = getOwnPropertyDescriptor(object, key)!.value
    const isMethod = typeof member === 'function' && key !== 'prototype' && !('prototype' in member)
    if (isReference(member) && !isMethod && key !== 'constructor') addWithMembers(found, member)
  }
  return found
}

function originalKeys(object: object): PropertyKey[] {
  const added: PropertyKey[] = object === globals ? addedGlobals() : []
  return ownKeys(object).filter(key => !added.includes(key))
}

export function allBuiltIns(): Set<object> {
  if (everything) return everything
  const iterators = [[], '', new Map(), new Set()].map(each => each[Symbol.iterator]())
  const functions = [function* () {}, async function () {}, async function* () {}]
  const unnamed = [...iterators, ...functions, ''.matchAll(/./g)].map(each => getPrototypeOf(each)!)
  everything = new Set()
  for (const object of [globals, ...unnamed]) addWithMembers(everything, object)
  for (const object of everything) addWithMembers(everything, getPrototypeOf(object) ?? object)
  return everything
}

export function builtInsAt(paths: Path[]): Set<object> {
  const found = new Set(paths.some(path => path[0] === ANY) ? allBuiltIns() : [])
  for (const object of paths.map(builtInAt)) {
    if (object === globals) found.add(object)
    else if (object) addWithMembers(found, object)
  }
  return found
}

/** With no prototype, since a script can add `get` or `value` to `Object.prototype`. */
function bare(descriptor: PropertyDescriptor): PropertyDescriptor {
  setPrototypeOf(descriptor, null)
  return descriptor
}

/** Must first be called while no script's changes are in. */
export function originalOf(object: object): Original {
  if (!originals.has(object)) {
    const original = { object, prototype: getPrototypeOf(object), keys: originalKeys(object) }
    const properties = Object.create(null) as Original['properties']
    for (const key of original.keys) properties[key] = bare(getOwnPropertyDescriptor(object, key)!)
    originals.set(object, { ...original, properties })
    knownOriginals.push(originals.get(object)!)
  }
  return originals.get(object)!
}

function isSame(now: PropertyDescriptor, was: PropertyDescriptor): boolean {
  if (now.enumerable !== was.enumerable) return false
  if (was.writable === undefined) return now.get === was.get && now.set === was.set
  return is(now.value, was.value) && now.writable === was.writable
}

/** Restores a built-in, and puts what a script had changed in it before `changes`. */
export function undo({ object, prototype, keys, properties }: Original, changes?: Change): Change | undefined {
  const present = ownKeys(object)
  let kept = 0
  for (let at = 0; at < present.length; at++) {
    const key = present[at]
    const was = properties[key]
    const now = getOwnPropertyDescriptor(object, key)
    if (was) kept++
    if (!now || (was ? isSame(now, was) : object === globals && now.enumerable && typeof key === 'string')) continue
    changes = { object, key, descriptor: bare(now), next: changes }
    if (was) defineProperty(object, key, was)
    else deleteProperty(object, key)
  }
  for (let at = 0; kept < keys.length && at < keys.length; at++) {
    if (getOwnPropertyDescriptor(object, keys[at])) continue
    changes = { object, key: keys[at], descriptor: undefined, next: changes }
    defineProperty(object, keys[at], properties[keys[at]]!)
  }
  if (getPrototypeOf(object) !== prototype) {
    changes = { object, key: null, descriptor: { value: getPrototypeOf(object) }, next: changes }
    setPrototypeOf(object, prototype)
  }
  return changes
}

export function redo(changes: Change | undefined): void {
  if (!changes) return
  const { object, key, descriptor, next } = changes
  // Oldest first, so that added properties keep their order.
  redo(next)
  if (key === null) setPrototypeOf(object, descriptor!.value as object | null)
  else if (descriptor) defineProperty(object, key, descriptor)
  else deleteProperty(object, key)
}
