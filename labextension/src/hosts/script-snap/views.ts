// The Snap's `input`, `output` and `error`.
import { type Json, type JsonObject, put, stringify } from '../../engine/pipeline/json'
import { convert } from '../../engine/pipeline/scripts/sandbox'
import { recordsOf, type Setup, takeRecords, report, reportJson } from '../journal'
import { ArrayList, entriesOf, javaError, toJava } from './collections'
import { describe } from './java'

export interface SnapSetup extends Setup {
  parameters: Record<string, string>
  maxDepth: number
}

/** A written value as JSON. Calls `onPlain` for each JavaScript object or array that stands where a Java one could. */
function toJson(value: unknown, onPlain: () => void, maxDepth: number, depth = 0): Json {
  if (typeof value === 'bigint') return String(value)
  if (typeof value === 'function' || typeof value === 'symbol') {
    throw new TypeError(`A document holds JSON values, and no ${typeof value}.`)
  }
  if (typeof value !== 'object' || value === null) return (value ?? null) as Json
  if (value instanceof Error) return describe(value)
  if (value instanceof Date) return convert(date => date.toJSON(), value)
  if (value instanceof String || value instanceof Number || value instanceof Boolean) return value.valueOf()
  if (depth >= maxDepth) throw new TypeError(`The document is nested more than ${maxDepth} deep, or contains itself.`)
  const entries = entriesOf(value)
  if (!entries && !(value instanceof ArrayList)) onPlain()
  if (Array.isArray(value) || value instanceof Set)
    return Array.from(value, each => toJson(each, onPlain, maxDepth, depth + 1))
  const fields: JsonObject = {}
  for (const [key, member] of entries ?? (value instanceof Map ? value : Object.entries(value))) {
    put(fields, String(key), toJson(member, onPlain, maxDepth, depth + 1))
  }
  return fields
}

export class Views {
  private readonly records: Iterator<Json, void>
  private readonly numbers = new WeakMap<object, number>()
  private taken = 0
  private drained = false

  constructor(private readonly setup: SnapSetup) {
    this.records = recordsOf(setup, 0)
  }

  /** Ends the last document's turn, so that a later error does not count against it. */
  release(): void {
    takeRecords(0)
  }

  readonly input = {
    hasNext: (): boolean => {
      if (this.taken < this.setup.sizes[0]) return true
      if (!this.drained) this.release()
      this.drained = true
      return false
    },
    next: (): unknown => {
      if (this.taken >= this.setup.sizes[0])
        throw javaError('NoSuchElementException', 'The input has no more documents.')
      takeRecords(1)
      const document = toJava(this.records.next().value!) as object
      this.numbers.set(document, this.taken++)
      return document
    },
    *[Symbol.iterator]() {
      while (this.hasNext()) yield this.next()
    },
  }

  readonly output = { write: (...given: unknown[]) => this.write('output', given) }
  readonly error = { write: (...given: unknown[]) => this.write('error', given) }

  private write(view: string, given: unknown[]): void {
    if (given.length < 1 || given.length > 2) throw new TypeError(`${view}.write takes (input document, result).`)
    let plain = false
    const text = stringify(toJson(given.at(-1), () => (plain = true), this.setup.maxDepth))
    const number = this.numbers.get(given[0] as object)
    if (given.length === 1 || number === undefined) report('finding', 'snap-write-without-lineage', {})
    if (plain && view === 'output') report('finding', 'snap-plain-object', {})
    reportJson(view, number, text)
  }
}
