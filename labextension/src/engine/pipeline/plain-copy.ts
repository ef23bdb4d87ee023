// Copies a value that holds only JSON. Every hook's result goes through here, so it is worth some trouble: a loop
// over an object's keys takes four times as long as code that names them, and so common shapes get such code.
import { hasOwn, type Json, type JsonObject, stringify } from './json'

const { getPrototypeOf, prototype: OBJECT } = Object
const { prototype: ARRAY } = Array
const { isArray } = Array
const FunctionConstructor = Function

/** Deeper than this, a caller turns to `JSON.stringify`, which names a cycle. */
const PLAIN_DEPTH = 20
const COMPILE_AFTER = 100
// An object that is keyed by ids has a shape of its own each time.
const MAX_KEYS = 120
const MAX_SHAPES = 5000

type CopyObject = (value: JsonObject, depth: number) => JsonObject | undefined

/** A sequence of keys. It leads to those that are one key longer. */
class Shape {
  seen = 0
  copy: CopyObject | undefined = undefined
  /** The key that followed last, which nearly always follows again. */
  nextKey: string | undefined = undefined
  next: Shape | undefined = undefined
  readonly longer = new Map<string, Shape>()

  constructor(readonly keys: string[]) {}
}

let empty = new Shape([])
let shapes = 0

function follow(shape: Shape, key: string): Shape | undefined {
  let next = shape.longer.get(key)
  if (!next) {
    // In an object literal, `__proto__` would set the prototype.
    if (shapes === MAX_SHAPES || shape.keys.length === MAX_KEYS || key === '__proto__') return undefined
    shapes++
    shape.longer.set(key, (next = new Shape([...shape.keys, key])))
  }
  shape.nextKey = key
  return (shape.next = next)
}

/** Makes room for the shapes of another run. */
export function forgetShapesIfFull(): void {
  if (shapes > MAX_SHAPES / 2) [empty, shapes] = [new Shape([]), 0]
}

function copyByLoop(value: JsonObject, depth: number): JsonObject | undefined {
  if ('toJSON' in value) return undefined
  const fields: JsonObject = {}
  for (const key in value) {
    const member = hasOwn(value, key) ? value[key] : undefined
    if (member === undefined) continue
    if (key === '__proto__' || (fields[key] = plainCopy(member, depth)!) === undefined) return undefined
  }
  return fields
}

/** `copyByLoop`, written out for these keys. */
function compileCopy(keys: string[]): CopyObject {
  const names = keys.map(key => stringify(key))
  const each = (line: (name: string, at: number) => string) => names.map(line).join('\n')
  const code = `return (value, depth) => {
    if ('toJSON' in value) return
    ${each((name, at) => `let v${at} = value[${name}]; if (v${at} === undefined) return copyByLoop(value, depth)`)}
    ${each((_, at) => `if (typeof v${at} !== 'string' && (v${at} = plainCopy(v${at}, depth)) === undefined) return`)}
    return { ${each((name, at) => `${name}: v${at},`)} }
  }`
  const make = new FunctionConstructor('plainCopy', 'copyByLoop', code) as (...helpers: unknown[]) => CopyObject
  return make(plainCopy, copyByLoop)
}

function copyObject(value: JsonObject, depth: number): JsonObject | undefined {
  let shape: Shape | undefined = empty
  for (const key in value) {
    shape = shape.nextKey === key ? shape.next : follow(shape, key)
    if (!shape) return copyByLoop(value, depth)
  }
  if (shape.copy) return shape.copy(value, depth)
  if (++shape.seen === COMPILE_AFTER && !shape.keys.some(key => key in OBJECT)) shape.copy = compileCopy(shape.keys)
  return copyByLoop(value, depth)
}

/** A copy of a value that JSON would give back as it is; undefined for any other. */
export function plainCopy(value: unknown, depth: number): Json | undefined {
  // Adding 0 turns -0 into 0, as JSON does.
  if (typeof value === 'number') return value - value === 0 ? value + 0 : undefined
  if (typeof value === 'string' || typeof value === 'boolean' || value === null) return value
  if (typeof value !== 'object' || depth === PLAIN_DEPTH) return undefined
  const prototype: unknown = getPrototypeOf(value)
  if (prototype === OBJECT) return copyObject(value as JsonObject, depth + 1)
  if (prototype !== ARRAY || !isArray(value) || 'toJSON' in value) return undefined
  const elements: Json[] = []
  for (let at = 0; at < value.length; at++) {
    const element = plainCopy(value[at], depth + 1)
    if (element === undefined) return undefined
    elements.push(element)
  }
  return elements
}

/** Whether the value holds only primitives, arrays and plain objects, with no getter or function. */
export function isPlainData(value: unknown, depth: number): boolean {
  if (typeof value !== 'object' || value === null) return typeof value !== 'function'
  if (depth === PLAIN_DEPTH || (getPrototypeOf(value) !== ARRAY && getPrototypeOf(value) !== OBJECT)) return false
  return Object.getOwnPropertyNames(value).every(key => {
    const property = Object.getOwnPropertyDescriptor(value, key)!
    return !property.get && isPlainData(property.value, depth + 1)
  })
}
