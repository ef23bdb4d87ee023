// Notices comparisons that confuse text, numbers and missing values. The rule is still evaluated as written.
import type { Entry } from '../entry'
import { shortened } from '../fault'
import type { Json } from '../json'
import type { State } from '../state'

/** Numbers ordered as text, text read as a number, a missing number that matched as 0, or a boolean against "True". */
export type Mixup = { kind: 'order' | 'text' | 'zero' | 'boolean'; field: string[]; value?: string; other?: string }
export type Notice = (entry: Entry, mixup: Mixup) => void

const MAX_QUOTED = 1000

/** Counts a stage's mix-ups, each record once however many of the stage's tests meet it. */
export function mixupNotice({ mixups }: State, slot: number): Notice {
  const latest = new Map<string, Entry>()
  const quoted = (text?: string) => text && shortened(text, MAX_QUOTED)
  return (entry, { kind, field, value, other }) => {
    const key = `${slot} ${kind} ${field.join('.')}`
    mixups[key] ??= { kind, field, value: quoted(value), other: quoted(other), slot, records: 0 }
    if (latest.get(key) !== entry) mixups[key].records++
    latest.set(key, entry)
  }
}

const NUMBER = /^\s*[+-]?(\d+|\d{1,3}(,\d{3})+)?(\.\d*)?(e[+-]?\d+)?\s*$/i
const DIGITS = /^-?\d+(\.\d+)?$/

/** The field that a conversion reads, if it reads one directly. */
export function fieldIn(operand: Json): string[] | undefined {
  const inner = Array.isArray(operand) ? operand[1] : undefined
  return Array.isArray(inner) && inner[0] === 'extract' ? (inner.slice(1) as string[]) : undefined
}

/** The fields that make an operand 0 when they are missing. In a sum, 0 is what a missing term should be. */
export function zeroingFields(operand: Json): string[][] {
  if (!Array.isArray(operand)) return []
  const [operator, ...given] = operand as [string, ...Json[]]
  const field = operator === 'number' && fieldIn(operand)
  if (field) return [field]
  if (operator === 'multiply') return given.flatMap(zeroingFields)
  return ['divide', 'modulo', 'abs', 'floor', 'ceiling'].includes(operator) ? zeroingFields(given[0]) : []
}

export const isNoNumber = (value: unknown): value is string => typeof value === 'string' && !NUMBER.test(value)

/** Whether two texts are numbers that sort one way by character and the other by value. */
export function ordersOtherwise(left: unknown, right: unknown): boolean {
  if (typeof left !== 'string' || typeof right !== 'string' || !DIGITS.test(left) || !DIGITS.test(right)) return false
  return left < right !== Number(left) < Number(right) || left > right !== Number(left) > Number(right)
}
