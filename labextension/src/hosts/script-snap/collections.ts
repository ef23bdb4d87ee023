// java.util's maps and lists, as a Nashorn script sees them.
import { isObject, type Json } from '../../engine/pipeline/json'
import { callEngine, callScript, withEngineCalls } from '../../engine/pipeline/scripts/sandbox'

type Entries = Map<unknown, unknown>

const ENTRIES = new WeakMap<object, Entries>()

/** The entries of a Java map, or undefined for any other value. */
export const entriesOf = (value: unknown): Entries | undefined => ENTRIES.get(value as object)

export function javaError(name: string, message: string): Error {
  return Object.assign(new Error(message), { name, getMessage: () => message })
}

function equal(one: unknown, other: unknown): boolean {
  const [left, right] = [entriesOf(one), entriesOf(other)]
  if (left && right) return left.size === right.size && [...left].every(([key, value]) => equal(value, right.get(key)))
  if (!(one instanceof ArrayList && other instanceof ArrayList)) return one === other
  return one.length === other.length && one.every((value, at) => equal(value, other[at]))
}

const listOf = (values: Iterable<unknown>) => new ArrayList(values)

export class ArrayList extends Array<unknown> {
  /** So that `map` and `filter` give JavaScript's own arrays. */
  static get [Symbol.species]() {
    return Array
  }

  /** A number is a capacity. */
  constructor(from?: Iterable<unknown> | number) {
    super()
    if (typeof from === 'object') this.addAll(from)
  }

  private checked(index: number, size = this.length): number {
    if (index >= 0 && index < size) return index
    throw javaError('IndexOutOfBoundsException', `Index ${index} out of bounds for length ${this.length}`)
  }

  add(...given: unknown[]): boolean {
    if (given.length === 2) this.splice(this.checked(given[0] as number, this.length + 1), 0, given[1])
    else this.push(given[0])
    return true
  }
  addAll(values: Iterable<unknown>): boolean {
    for (const value of [...values]) this.push(value)
    return true
  }
  get(index: number): unknown {
    return this[this.checked(index)]
  }
  set(index: number, value: unknown): unknown {
    return this.splice(this.checked(index), 1, value)[0]
  }
  /** A whole number is a position, as in Java. */
  remove(which: unknown): unknown {
    if (Number.isInteger(which)) return this.splice(this.checked(which as number), 1)[0]
    const at = this.indexOf(which)
    return at >= 0 && this.splice(at, 1).length > 0
  }
  indexOf(value: unknown): number {
    return this.findIndex(each => equal(each, value))
  }
  contains(value: unknown): boolean {
    return this.indexOf(value) >= 0
  }
  size(): number {
    return this.length
  }
  isEmpty(): boolean {
    return this.length === 0
  }
  clear(): void {
    this.length = 0
  }
  subList(start: number, end: number): ArrayList {
    return listOf(this.slice(this.checked(start, end + 1), this.checked(end, this.length + 1)))
  }
  toArray(): ArrayList {
    return listOf(this)
  }
  iterator() {
    let at = 0
    return { hasNext: () => at < this.length, next: () => this.get(at++), remove: () => void this.remove(--at) }
  }
  equals(other: unknown): boolean {
    return equal(this, other)
  }
  toString(): string {
    return `[${this.map(String).join(', ')}]`
  }
}

const own = (map: object) => ENTRIES.get(map)!

/** The key that a property's name stands for: `map[1]` reaches the proxy as the text "1". */
const keyIn = (entries: Entries, name: string) =>
  !entries.has(name) && entries.has(Number(name)) ? Number(name) : name

/** A map's keys are its properties too. A key comes before a method of its name, and a missing one is null. */
const AS_OBJECT: ProxyHandler<object> = {
  get(map, name) {
    if (typeof name === 'string' && own(map).has(keyIn(own(map), name))) return own(map).get(keyIn(own(map), name))
    return (Reflect.get(map, name) as unknown) ?? (typeof name === 'string' ? null : undefined)
  },
  set: (map, name, value) => Boolean(own(map).set(keyIn(own(map), String(name)), value)),
  has: (map, name) => own(map).has(keyIn(own(map), String(name))),
  deleteProperty: (map, name) => own(map).delete(keyIn(own(map), String(name))) || true,
  ownKeys: map => [...new Set(Array.from(own(map).keys(), String))],
  getOwnPropertyDescriptor(map, name) {
    const key = keyIn(own(map), String(name))
    if (own(map).has(key)) return { value: own(map).get(key), enumerable: true, writable: true, configurable: true }
  },
}

export class HashMap {
  /** A number is a capacity. */
  constructor(from?: object | number) {
    return callEngine(() => {
      const entries: Entries = new Map()
      const map = new Proxy(this, AS_OBJECT) as HashMap
      ENTRIES.set(this, entries).set(map, entries)
      if (typeof from === 'object') this.putAll(from)
      return map
    })
  }

  get(key: unknown): unknown {
    return own(this).get(key) ?? null
  }
  getOrDefault(key: unknown, fallback: unknown): unknown {
    return own(this).has(key) ? own(this).get(key) : fallback
  }
  put(key: unknown, value: unknown): unknown {
    const earlier = own(this).get(key) ?? null
    own(this).set(key, value)
    return earlier
  }
  putIfAbsent(key: unknown, value: unknown): unknown {
    return own(this).get(key) ?? (own(this).set(key, value) && null)
  }
  putAll(from: object): void {
    for (const [key, value] of entriesOf(from) ?? Object.entries(from)) own(this).set(key, value)
  }
  remove(key: unknown): unknown {
    const earlier = own(this).get(key) ?? null
    own(this).delete(key)
    return earlier
  }
  containsKey(key: unknown): boolean {
    return own(this).has(key)
  }
  containsValue(value: unknown): boolean {
    return listOf(own(this).values()).contains(value)
  }
  size(): number {
    return own(this).size
  }
  isEmpty(): boolean {
    return own(this).size === 0
  }
  clear(): void {
    own(this).clear()
  }
  clone(): HashMap {
    return new LinkedHashMap(this)
  }
  keySet(): ArrayList {
    return listOf(own(this).keys())
  }
  values(): ArrayList {
    return listOf(own(this).values())
  }
  entrySet(): ArrayList {
    const entry = ([key, value]: [unknown, unknown]) => ({
      key,
      value,
      getKey: () => key,
      getValue: () => callEngine(() => own(this).get(key)),
      setValue: (given: unknown) => void callEngine(() => own(this).set(key, given)),
    })
    return listOf(Array.from(own(this), entry))
  }
  forEach(visit: (key: unknown, value: unknown) => void): void {
    for (const [key, value] of own(this)) callScript(() => visit(key, value))
  }
  equals(other: unknown): boolean {
    return equal(this, other)
  }
  toString(): string {
    return `{${Array.from(own(this), ([key, value]) => `${String(key)}=${String(value)}`).join(', ')}}`
  }
}

export class LinkedHashMap extends HashMap {}

// A Java collection does not depend on what a script does to JavaScript's built-ins.
for (const methods of [ArrayList.prototype, HashMap.prototype, AS_OBJECT]) withEngineCalls(methods)
Object.setPrototypeOf(AS_OBJECT, null)

export function toJava(value: Json): unknown {
  if (Array.isArray(value)) return listOf(value.map(toJava))
  if (!isObject(value)) return value
  const map = new LinkedHashMap()
  for (const [key, member] of Object.entries(value)) own(map).set(key, toJava(member))
  return map
}
