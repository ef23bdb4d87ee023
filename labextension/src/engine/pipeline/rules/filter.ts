// Compiles filter rules to a closure. Python has checked them, and split their paths into keys.
import type { Entry } from '../entry'
import { type Environment, rootOf } from '../environment'
import { isEmpty, type Json, valueAt } from '../json'
import type { Rules } from '../plan'
import { compileExtract } from './extract'
import { fieldIn, isNoNumber, type Notice, ordersOtherwise, zeroingFields } from './mixups'
import { ARITHMETIC, matcher, NO_MATCH, OPPOSITES, TESTS, UNARY, type Value } from './operators'

type Operand = (record: Json, entry: Entry) => Value

/** What a rule reports its mix-ups to. */
interface Watch {
  notice: Notice
  /** The missing fields that have matched as 0 in this evaluation. */
  zeros: string[][]
  /** Set for a second evaluation, which shows whether those matches decided anything. */
  refusesZeros: boolean
}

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
      if (ordersOtherwise(value, other))
        notice(entry, { kind: 'order', field, value: value as string, other: other as string })
      return other
    },
  ]
}

/** A comparison, made to report the missing numbers that it matches as 0. */
function watchingZeros(operator: string, given: Json[], holds: Operand, watch?: Watch): Operand {
  const fields = given.flatMap(zeroingFields).map(path => ({ path, read: compileExtract(path) }))
  // That a missing number differs from a given one is no surprise.
  if (!watch || fields.length === 0 || operator === 'notequals') return holds
  return (record, entry) => {
    if (!holds(record, entry)) return false
    const missing = fields.find(({ read }) => isEmpty(read(record)))
    if (missing && !watch.refusesZeros) watch.zeros.push(missing.path)
    return !(missing && watch.refusesZeros)
  }
}

/** A comparison with text such as "True", made to report a boolean, whose text is in lower case. */
function watchingBooleans(operator: string, given: Json[], holds: Operand, notice?: Notice): Operand {
  const other = given.find(each => typeof each === 'string' && /^(True|TRUE|False|FALSE)$/.test(each)) as string
  const field = fieldIn(given[0]) ?? fieldIn(given[1])
  if (!notice || !other || !field || !/^(not)?equals$/.test(operator)) return holds
  const read = compileExtract(field)
  return (record, entry) => {
    if (typeof read(record) === 'boolean') notice(entry, { kind: 'boolean', field, other })
    return holds(record, entry)
  }
}

/** Any part of a rule. */
export function compile(rule: Json, environment: Environment, watch?: Watch): Operand {
  if (!Array.isArray(rule)) return () => rule
  const [operator, ...given] = rule as [string, ...Json[]]
  if (operator === 'extract') return compileExtract(given as string[])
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
  const operands = given.map(each => compile(each, environment, watch))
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
    const field = operator === 'number' && watch ? fieldIn(rule) : undefined
    return (record, entry) => {
      const value = left(record, entry)
      if (field && isNoNumber(value)) watch!.notice(entry, { kind: 'text', field, value })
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
  const holds = comparison(operator, ...watchingOrder(operator, given, operands, watch?.notice))
  return watchingZeros(operator, given, watchingBooleans(operator, given, holds, watch?.notice), watch)
}

/** With a `notice`, it reports mix-ups of text, numbers and missing values. */
export function compileFilter({ rules }: Rules, environment: Environment, notice?: Notice) {
  const watch: Watch | undefined = notice && { notice, zeros: [], refusesZeros: false }
  const holds = compile(rules, environment, watch)
  return (record: Json, entry: Entry): boolean => {
    if (watch && watch.zeros.length > 0) watch.zeros = []
    const held = holds(record, entry) === true
    if (!watch || watch.zeros.length === 0) return held
    watch.refusesZeros = true
    try {
      if (held !== holds(record, entry)) for (const field of watch.zeros) watch.notice(entry, { kind: 'zero', field })
    } finally {
      watch.refusesZeros = false
    }
    return held
  }
}
