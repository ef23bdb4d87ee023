// Compiles filter rules to a closure. Python has checked them, and split their paths into keys.
import { type Environment, rootOf } from '../environment'
import type { Entry } from '../state'
import { Fault, shortened } from '../fault'
import { asText, isEmpty, type Json, stringify } from '../json'
import type { Rules } from '../plan'
import { fieldIn, isNoNumber, type Notice, ordersOtherwise } from './mixups'
import { valueAt } from './paths'

/** An absent date, or a setting from a scope that has none: it satisfies no comparison at all. */
const NO_MATCH = Symbol('no match')
type Value = Json | undefined | typeof NO_MATCH
type Operand = (record: Json, entry: Entry) => Value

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

const UNARY: Record<string, (value: Json | undefined, record: Json) => Value> = {
  ...CONVERSIONS,
  lowercase: onText(text => text.toLowerCase()),
  uppercase: onText(text => text.toUpperCase()),
  floor: onNumber(Math.floor),
  ceiling: onNumber(Math.ceil),
  abs: onNumber(Math.abs),
}

const ARITHMETIC: Record<string, (left: number, right: number) => number> = {
  add: (left, right) => left + right,
  subtract: (left, right) => left - right,
  multiply: (left, right) => left * right,
  divide: (left, right) => left / right,
  modulo: (left, right) => left % right,
}

/** Keeps its last pattern, so that a literal one is compiled once. */
function matcher(): (text: string, pattern: string) => boolean {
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
const TESTS: Record<string, (left: string, right: string) => boolean> = {
  equals: (left, right) => left === right,
  greaterthan: (left, right) => left > right,
  greaterthanequals: (left, right) => left >= right,
  lessthan: (left, right) => left < right,
  lessthanequals: (left, right) => left <= right,
  contains: (left, right) => left.includes(right),
  startswith: (left, right) => left.startsWith(right),
  endswith: (left, right) => left.endsWith(right),
}
const OPPOSITES: Record<string, string> = { notequals: 'equals', doesnotcontain: 'contains' }

function comparison(operator: string, left: Operand, right: Operand): Operand {
  const negated = operator in OPPOSITES
  const test = operator === 'matches' ? matcher() : TESTS[OPPOSITES[operator] ?? operator]
  return (record, entry) => {
    let first = left(record, entry)
    const second = right(record, entry)
    if (first === NO_MATCH || second === NO_MATCH) return false
    // The platform tests a pattern against the words "undefined" and "null".
    if (operator === 'matches') first ??= String(first)
    if (first === undefined || first === null || second === undefined || second === null) return negated
    return test(first as string, second as string) !== negated
  }
}

/** The operands of a comparison, made to report numbers that are ordered as text. */
function watchingOrder(operator: string, given: Json[], [left, right]: Operand[], notice?: Notice): [Operand, Operand] {
  const field = fieldIn(given[0]) ?? fieldIn(given[1])
  const isText = given.some(each => Array.isArray(each) && each[0] === 'string')
  if (!notice || !field || !isText || !/^(greater|less)/.test(operator)) return [left, right]
  let value: Value
  return [
    (record, entry) => (value = left(record, entry)),
    (record, entry) => {
      const other = right(record, entry)
      if (ordersOtherwise(value, other)) notice(entry, { field, value: value as string, other: other as string })
      return other
    },
  ]
}

function compile(rule: Json, environment: Environment, notice?: Notice): Operand {
  if (!Array.isArray(rule)) return () => rule
  const [operator, ...given] = rule as [string, ...Json[]]
  if (operator === 'extract') {
    const path = given as string[]
    const namesRow = /^(\d+|length)$/.test(path[0])
    return record => valueAt(Array.isArray(record) && !namesRow ? record[0] : record, path)
  }
  if (operator === 'template') {
    const render = environment.template(given[0] as string, 'text')
    return (record, entry) => render(rootOf(record), entry)
  }
  if (operator === 'settings') {
    const { settings } = environment.variables
    const value = valueAt(settings, [given[0] as string]) ? valueAt(settings, given as string[]) : NO_MATCH
    return () => value
  }
  if (operator === 'empty' || operator === 'notempty') {
    // `number` reads an empty field as 0, but only for comparing: look at the field itself.
    const inner = given[0]
    const operand = compile(Array.isArray(inner) && inner[0] === 'number' ? inner[1] : inner, environment)
    return (record, entry) => {
      const value = operand(record, entry)
      return (value === NO_MATCH || isEmpty(value)) === (operator === 'empty')
    }
  }
  const operands = given.map(each => compile(each, environment, notice))
  const [left, right] = operands
  if (operator === 'not') return (record, entry) => left(record, entry) !== true
  if (operator === 'and' || operator === 'or') {
    const needed = operator === 'and' ? operands.length : 1
    // Every operand is evaluated, as on the platform: one that fails the record cannot be shielded.
    return (record, entry) =>
      operands.reduce((held, operand) => held + Number(operand(record, entry) === true), 0) >= needed
  }
  if (operator in UNARY) {
    const change = UNARY[operator]
    const field = operator === 'number' && notice ? fieldIn(rule) : undefined
    return (record, entry) => {
      const value = left(record, entry)
      if (field && isNoNumber(value)) notice!(entry, { field, value })
      return value === NO_MATCH ? value : change(value, record)
    }
  }
  if (operator in ARITHMETIC) {
    const calculate = ARITHMETIC[operator]
    return (record, entry) => {
      const [first, second] = [left(record, entry), right(record, entry)]
      return first === NO_MATCH || second === NO_MATCH ? NO_MATCH : calculate(first as number, second as number)
    }
  }
  return comparison(operator, ...watchingOrder(operator, given, operands, notice))
}

/** With a `slot`, it notes mix-ups of text and numbers against that stage. */
export function compileFilter({ rules }: Rules, environment: Environment, slot?: number) {
  const holds = compile(rules, environment, slot === undefined ? undefined : environment.run.mixupNotice(slot))
  return (record: Json, entry: Entry) => holds(record, entry) === true
}
