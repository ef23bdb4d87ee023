import { text } from '../values'
import type { Helpers } from './helper'

const compiled = (pattern: unknown, flags: unknown) => new RegExp(text(pattern), text(flags))

export const regex: Helpers = {
  regexMatch: (value, pattern, index, flags) =>
    text(value).match(compiled(pattern, `${text(flags).replace('g', '')}g`))?.[Number(index) || 0] ?? '',
  regexReplace: (value, replacement, pattern, flags) =>
    text(value).replace(compiled(pattern, flags), text(replacement)),
  regexSearch: (value, pattern, flags) => text(value).search(compiled(pattern, flags)),
}
