import { isNumeric, text } from '../values'
import type { Helpers } from './helper'

const BYTE_UNITS = ['B', 'kB', 'MB', 'GB', 'TB', 'PB', 'EB', 'ZB', 'YB']

export const formats: Helpers = {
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
