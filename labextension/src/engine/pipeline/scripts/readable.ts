// Values as the console shows them: JSON, but for what JSON would lose.
import { stringify } from '../json'
import { display } from './display'
import { plainCopy } from '../plain-copy'
import { convert } from './sandbox'

/** More than fit a log line. Objects that refer to each other could otherwise be written out without end. */
const MAX_VALUES = 2000
const MAX_DEPTH = 100

class Writer {
  private written = 0
  private readonly holders: object[] = []

  text(value: unknown): string {
    if (++this.written > MAX_VALUES || this.holders.length > MAX_DEPTH) return '…'
    if (typeof value === 'string') return stringify(value)
    if (typeof value === 'bigint') return `${value}n`
    if (typeof value === 'function') return '[Function]'
    if (typeof value !== 'object' || value === null) return String(value)
    if (this.holders.includes(value)) return '[Circular]'
    this.holders.push(value)
    const text = this.object(value)
    this.holders.pop()
    return text
  }

  private object(value: object): string {
    if (value instanceof Date && isNaN(value.getTime())) return 'Invalid Date'
    if ('toJSON' in value && typeof value.toJSON === 'function') return this.text((value.toJSON as () => unknown)())
    if (Array.isArray(value)) return `[${this.items(value)}]`
    if (value instanceof Map) return `Map(${value.size}) ${this.fields([...(value as Map<unknown, unknown>)])}`
    if (value instanceof Set) return `Set(${value.size}) [${this.items([...(value as Set<unknown>)])}]`
    if (value instanceof RegExp) return String(value)
    if (value instanceof String || value instanceof Number || value instanceof Boolean)
      return this.text(value.valueOf())
    const fields = Object.entries(value).filter(([, field]) => field !== undefined)
    if (value instanceof Error) {
      if (value.cause !== undefined && !Object.keys(value).includes('cause')) fields.push(['cause', value.cause])
      return fields.length > 0 ? `${String(value)} ${this.fields(fields)}` : String(value)
    }
    const kind = (value as { [Symbol.toStringTag]?: unknown })[Symbol.toStringTag]
    return (typeof kind === 'string' ? `${kind} ` : '') + this.fields(fields)
  }

  private items(values: unknown[]): string {
    return Array.from(values.slice(0, MAX_VALUES), each => this.text(each)).join()
  }

  /** A Map's entries are written as fields too, so that a secret in one is known by its name. */
  private fields(entries: [unknown, unknown][]): string {
    const shown = entries.slice(0, MAX_VALUES).map(([key, value]) => `${this.text(key)}:${this.text(value)}`)
    return `{${shown.join()}}`
  }
}

function textOf(value: object): string {
  const plain = plainCopy(value, 0)
  if (plain !== undefined) return stringify(plain)
  const text = new Writer().text(value)
  return value instanceof Date ? text.replaceAll('"', '') : text
}

export function readable(value: unknown): string {
  try {
    return typeof value === 'object' && value !== null ? convert(textOf, value) : display(value)
  } catch {
    return display(value)
  }
}
