// What each operator of a filter rule does with its values.
import { Fault, shortened } from '../fault'
import { asText, type Json, stringify } from '../json'

/** An absent date, or a setting from a scope that has none: it satisfies no comparison at all. */
export const NO_MATCH = Symbol('no match')
export type Value = Json | undefined | typeof NO_MATCH

const ISO_DATE = /^\d{4}-\d\d(-\d\d([T ]\d\d(:\d\d(:\d\d([.,]\d+)?)?)?\s?(Z|[+-]\d\d(:?\d\d)?)?)?)?$/

function epochTime(value: Json | undefined, record: Json): Value {
  if (value === undefined || value === null) return NO_MATCH
  if (typeof value === 'number') return value
  if (typeof value === 'string' && ISO_DATE.test(value)) {
    const standard = value
      .replace(/(?<=\d{4}-\d\d-\d\d) /, 'T')
      .replace(' ', '')
      .replace(',', '.')
    const time = Date.parse(standard.replace(/(?<=T\d\d)(?!:)/, ':00').replace(/(?<=T.*[+-]\d\d)$/, ':00'))
    // V8 rolls 30 February over into March.
    const day = value.slice(0, 10)
    if (!Number.isNaN(time) && new Date(day).toISOString().startsWith(day)) return time
  }
  throw new Fault(
    'FILTER_EVALUATION_FAILED',
    `Invalid date. Cannot convert given string or number to date time.; record=${shortened(stringify(record), 1000)}`,
  )
}

const BOOLEANS = new Map<unknown, boolean>([
  [true, true],
  ['true', true],
  [false, false],
  ['false', false],
])

const CONVERSIONS: Record<string, (value: Json | undefined, record: Json) => Value> = {
  string: value => (value === undefined || value === null ? value : asText(value)),
  number: value => Number(typeof value === 'object' && value ? NaN : String(value ?? '').replaceAll(',', '')),
  boolean: value => BOOLEANS.get(value),
  epochtime: epochTime,
}

const onText = (change: (text: string) => string) => (value: Json | undefined) =>
  typeof value === 'string' ? change(value) : value
const onNumber = (change: (number: number) => number) => (value: Json | undefined) => change(value as number)

export const UNARY: Record<string, (value: Json | undefined, record: Json) => Value> = {
  ...CONVERSIONS,
  lowercase: onText(text => text.toLowerCase()),
  uppercase: onText(text => text.toUpperCase()),
  floor: onNumber(Math.floor),
  ceiling: onNumber(Math.ceil),
  abs: onNumber(Math.abs),
}

export const ARITHMETIC: Record<string, (left: number, right: number) => number> = {
  add: (left, right) => left + right,
  subtract: (left, right) => left - right,
  multiply: (left, right) => left * right,
  divide: (left, right) => left / right,
  modulo: (left, right) => left % right,
}

/** Keeps its last pattern, so that a literal one is compiled once. */
export function matcher(): (text: string, pattern: string) => boolean {
  let last: { pattern: string; regex: RegExp } | undefined
  return (text, pattern) => {
    try {
      if (last?.pattern !== pattern) last = { pattern, regex: new RegExp(pattern) }
    } catch (error) {
      throw new Fault('FILTER_EVALUATION_FAILED', (error as Error).message)
    }
    return last.regex.test(text)
  }
}

/** Tests of two values that are both there; Python has made sure that they have one type. */
export const TESTS: Record<string, (left: string, right: string) => boolean> = {
  equals: (left, right) => left === right,
  greaterthan: (left, right) => left > right,
  greaterthanequals: (left, right) => left >= right,
  lessthan: (left, right) => left < right,
  lessthanequals: (left, right) => left <= right,
  contains: (left, right) => left.includes(right),
  startswith: (left, right) => left.startsWith(right),
  endswith: (left, right) => left.endsWith(right),
}
export const OPPOSITES: Record<string, string> = { notequals: 'equals', doesnotcontain: 'contains' }
