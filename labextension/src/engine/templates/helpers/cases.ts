import { text } from '../values'
import type { Helpers } from './helper'

const WORD = /[\p{L}\p{M}\p{N}]+/gu
/** Before the capital in `netWeight`, and before the last one in `XMLParser` or `v2Final`. */
const CASE_CHANGE = /(?<=\p{Ll})(?=\p{Lu})|(?<=[\p{Lu}\p{N}])(?=\p{Lu}\p{Ll})/gu

const capitalized = (words: string) => words.replace(/^./u, first => first.toUpperCase())
const lowerWords = (phrase: string): string[] => phrase.toLowerCase().match(WORD) ?? []
const separatedBy = (separator: string) => (value: unknown) =>
  lowerWords(text(value).replace(CASE_CHANGE, ' ')).join(separator)

export const cases: Helpers = {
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
}
