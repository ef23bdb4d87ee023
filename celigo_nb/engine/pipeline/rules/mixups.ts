// Notices comparisons in which text and numbers are confused. The rule is still evaluated as written.
import type { Entry } from '../entry'
import type { Json } from '../json'

export type Mixup = { field: string; value: string; other?: string }
export type Notice = (entry: Entry, mixup: Mixup) => void

const NUMBER = /^\s*[+-]?(\d+|\d{1,3}(,\d{3})+)?(\.\d*)?(e[+-]?\d+)?\s*$/i
const DIGITS = /^-?\d+(\.\d+)?$/

/** The field that a conversion reads, if it reads one directly. */
export function fieldIn(operand: Json): string | undefined {
  const inner = Array.isArray(operand) ? operand[1] : undefined
  return Array.isArray(inner) && inner[0] === 'extract' ? (inner.slice(1) as string[]).join('.') : undefined
}

export const isNoNumber = (value: unknown): value is string => typeof value === 'string' && !NUMBER.test(value)

/** Whether two texts are numbers that sort one way by character and the other by value. */
export function ordersOtherwise(left: unknown, right: unknown): boolean {
  if (typeof left !== 'string' || typeof right !== 'string' || !DIGITS.test(left) || !DIGITS.test(right)) return false
  return left < right !== Number(left) < Number(right) || left > right !== Number(left) > Number(right)
}
