// The helpers for arrays, for tests of a value, and for lookups.
import type { Json } from '../../pipeline/json'
import { hasNoItems, isArray, isNil, pathReader, text } from '../values'
import type { Helpers } from './helper'

const items = (value: unknown) => (isArray(value) ? value : [])
const countOf = (count: unknown) => Math.max(0, Math.trunc(Number(count)) || 0)

const byNumber = (first: unknown, second: unknown) => Number(first) - Number(second)
const byText = (first: unknown, second: unknown) =>
  Number(text(first) > text(second)) - Number(text(first) < text(second))

export const data: Helpers = {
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
  eq: (left, right) => left == right,
  isTruthy: value => !!value,
  isFalsey: value => !value,
  typeOf: (value): string => (isArray(value) ? 'array' : typeof value),
  hasNoItems,
  hasOwn: (object, key) => !isNil(object) && Object.prototype.propertyIsEnumerable.call(object, text(key)),
  getValue(path, fallback) {
    return (text(path) ? pathReader(path)(this.context) : undefined) ?? fallback
  },
  lookup(name, key) {
    return this.rendering.lookup(text(name), key as Json | undefined)
  },
  getLookupCacheData(alias, key, path, fallback) {
    return (
      pathReader(text(path).replace(/^\$(?=[.[]|$)/, ''))(this.rendering.cached(text(alias), key as Json)) ?? fallback
    )
  },
}
