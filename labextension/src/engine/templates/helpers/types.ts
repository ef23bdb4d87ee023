import { hasNoItems, isArray, isNil, text } from '../values'
import type { Helpers } from './helper'

export const types: Helpers = {
  eq: (left, right) => left == right,
  isTruthy: value => !!value,
  isFalsey: value => !value,
  typeOf: (value): string => (isArray(value) ? 'array' : typeof value),
  hasNoItems,
  hasOwn: (object, key) => !isNil(object) && Object.prototype.propertyIsEnumerable.call(object, text(key)),
}
