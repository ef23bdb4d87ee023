// The helpers for text: editing it, changing its case, and regular expressions.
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

const WORD = /[\p{L}\p{M}\p{N}]+/gu
/** Before the capital in `netWeight`, and before the last one in `XMLParser` or `v2Final`. */
const CASE_CHANGE = /(?<=\p{Ll})(?=\p{Lu})|(?<=[\p{Lu}\p{N}])(?=\p{Lu}\p{Ll})/gu

const capitalized = (words: string) => words.replace(/^./u, first => first.toUpperCase())
const lowerWords = (phrase: string): string[] => phrase.toLowerCase().match(WORD) ?? []
const separatedBy = (separator: string) => (value: unknown) =>
  lowerWords(text(value).replace(CASE_CHANGE, ' ')).join(separator)

const compiled = (pattern: unknown, flags: unknown) => new RegExp(text(pattern), text(flags))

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
  uppercase: value => text(value).toUpperCase(),
  lowercase: value => text(value).toLowerCase(),
  capitalize: value => capitalized(text(value)),
  capitalizeAll: value => text(value).replace(/[\p{L}\p{N}]\S*/gu, capitalized),
  sentence: value =>
    text(value)
      .toLowerCase()
      .replace(/[^\s.!?][^.!?]*/g, capitalized),
  camelcase: value =>
    lowerWords(text(value))
      .map((word, at) => (at ? capitalized(word) : word))
      .join(''),
  pascalcase: value => lowerWords(text(value)).map(capitalized).join(''),
  snakecase: separatedBy('_'),
  dashcase: separatedBy('-'),
  dotcase: separatedBy('.'),
  pathcase: separatedBy('/'),
  regexMatch: (value, pattern, index, flags) =>
    text(value).match(compiled(pattern, `${text(flags).replace('g', '')}g`))?.[Number(index) || 0] ?? '',
  regexReplace: (value, replacement, pattern, flags) =>
    text(value).replace(compiled(pattern, flags), text(replacement)),
  regexSearch: (value, pattern, flags) => text(value).search(compiled(pattern, flags)),
}
