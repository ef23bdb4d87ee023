import { isArray, isNil, isNumeric, text } from '../values'
import { checkMadeLength, type Helpers, misuse } from './helper'

const HEX_DIGITS = '0123456789abcdef'
const ALPHABETS = new Map([
  ['crypto', HEX_DIGITS],
  ['uuid', HEX_DIGITS],
  ['number', '0123456789'],
])

const total = (values: unknown[]) => values.reduce<number>((sum, value) => sum + Number(value), 0)
const digitCount = (digits: unknown) => (isNil(digits) ? undefined : Number(digits))

export const math: Helpers = {
  add: (...values) => (values.some(isArray) ? text(values) : total(values)),
  avg: (...values) => (values.some(isArray) ? text(values) : total(values) / values.length),
  sum: (...values) => total(values.flat().filter(isNumeric)),
  subtract: (left, right) => Number(left) - Number(right),
  multiply: (left, right) => Number(left) * Number(right),
  divide: (left, right) => Number(left) / Number(right),
  modulo: (left, right) => Number(left) % Number(right),
  abs: value => Math.abs(Number(value)),
  ceil: value => Math.ceil(Number(value)),
  floor: value => Math.floor(Number(value)),
  round: value => Math.round(Number(value)),
  toFixed: (value, digits) => Number(value).toFixed(digitCount(digits)),
  toExponential: (value, digits) => Number(value).toExponential(digitCount(digits)),
  toPrecision: (value, digits) => Number(value).toPrecision(digitCount(digits)),
  random(kind, wanted) {
    const alphabet = ALPHABETS.get(text(kind).toLowerCase()) ?? misuse(this, `doesn't support type=${text(kind)}`)
    const length = isNumeric(wanted) ? +wanted : 32
    checkMadeLength(this, length)
    return Array.from({ length }, () => alphabet[Math.floor(Math.random() * alphabet.length)]).join('')
  },
}
