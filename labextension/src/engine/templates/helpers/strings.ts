import { isArray, isNil, isNumeric, text } from '../values'
import { checkMadeLength, type Helper, type Helpers } from './helper'

const padding = (side: 'padStart' | 'padEnd'): Helper =>
  function (value, length, fill) {
    const wanted = isNumeric(length) ? Math.floor(+length) : 0
    checkMadeLength(this, wanted)
    return text(value)[side](wanted, text(fill) || ' ')
  }

/** Through a function, so that `$&` in the new text stays as written. */
const replacing = (method: 'replace' | 'replaceAll') => (value: unknown, old: unknown, replacement: unknown) =>
  text(old) ? text(value)[method](text(old), () => text(replacement)) : text(value)

export const strings: Helpers = {
  trim: value => text(value).trim(),
  trimLeft: value => text(value).trimStart(),
  trimRight: value => text(value).trimEnd(),
  chop: value => /[\p{L}\p{N}](.*[\p{L}\p{M}\p{N}])?/su.exec(text(value))?.[0] ?? '',
  sanitize: value => text(value).replace(/<(?!\s)[^<>]*>/g, ''),
  reverse: value => (isArray(value) ? '' : [...text(value)].reverse().join('')),
  padLeft: padding('padStart'),
  padRight: padding('padEnd'),
  substring: (value, from, to) => text(value).substring(Number(from), isNil(to) ? undefined : Number(to)),
  split: (value, separator, index) =>
    (isNil(separator) ? [text(value)] : text(value).split(text(separator)))[Number(index ?? 0)] ?? '',
  truncateWords(value, limit, suffix) {
    if (!isNumeric(limit) || !Number.isInteger(+limit) || +limit < 0) return ''
    const words = text(value).match(/\S+/g) ?? []
    return +limit > 0 && words.length <= +limit ? text(value) : words.slice(0, +limit).join(' ') + text(suffix ?? '…')
  },
  replace: replacing('replaceAll'),
  replacefirst: replacing('replace'),
  removefirst: (value, part) => text(value).replace(text(part), ''),
  occurrences: (value, part) => (text(part) ? text(value).split(text(part)).length - 1 : 0),
  join: (separator, ...values) => values.flat().map(text).join(text(separator)),
}
