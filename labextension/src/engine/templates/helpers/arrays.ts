import { isArray, isNil, pathReader, text } from '../values'
import type { Helpers } from './helper'

const items = (value: unknown) => (isArray(value) ? value : [])
const countOf = (count: unknown) => Math.max(0, Math.trunc(Number(count)) || 0)

const byNumber = (first: unknown, second: unknown) => Number(first) - Number(second)
const byText = (first: unknown, second: unknown) =>
  Number(text(first) > text(second)) - Number(text(first) < text(second))

export const arrays: Helpers = {
  after: (array, count) => items(array).slice(countOf(count)),
  before: (array, count) => items(array).slice(0, -countOf(count) || undefined),
  arrayify: value => (isArray(value) ? value : isNil(value) ? [] : [value]),
  unique: array => [...new Set(items(array))],
  pluck(array, path) {
    const read = pathReader(path)
    return items(array).map(item => read(item) ?? null)
  },
  sort(array) {
    const isOn = (option: string) => text(pathReader(option)(this.options.hash)) === 'true'
    const sorted = items(array).toSorted(isOn('number') ? byNumber : byText)
    return isOn('reverse') ? sorted.reverse() : sorted
  },
}
