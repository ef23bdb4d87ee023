// The helpers that calculate with numbers, and that format them.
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

const BYTE_UNITS = ['B', 'kB', 'MB', 'GB', 'TB', 'PB', 'EB', 'ZB', 'YB']

export const numbers: Helpers = {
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
    return Array.from({ length }, () => alphabet[Math.floor(this.rendering.random() * alphabet.length)]).join('')
  },
  addCommas: value =>
    isNumeric(value) ? text(value).replace(/(?<![.\d])[1-9]\d*/, whole => BigInt(whole).toLocaleString('en-US')) : '',
  bytes(value, decimals) {
    const count = isNumeric(value) ? +value : text(value).length
    const power = BYTE_UNITS.findLastIndex((_, at) => at === 0 || Math.abs(count) >= 1000 ** at)
    const scale = 10 ** (isNumeric(decimals) ? +decimals : 2)
    return `${Math.round((count * scale) / 1000 ** power) / scale} ${BYTE_UNITS[power]}`
  },
  ordinalize(value) {
    const digits = text(value)
    if (!/^\d+$/.test(digits)) return digits
    const suffix = digits.at(-2) === '1' ? undefined : ['th', 'st', 'nd', 'rd'].at(Number(digits.at(-1)))
    return digits + (suffix ?? 'th')
  },
}
