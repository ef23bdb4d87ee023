import { isObject } from '../../pipeline/json'
import { hasNoItems, isArray, isNil, isNumeric, pathReader, text } from '../values'
import { type Helper, type HelperCall, type Helpers, misuse } from './helper'

const COMPARISONS = new Map<unknown, (left: number, right: number) => boolean>([
  ['==', (left, right) => left == right],
  ['===', (left, right) => left === right],
  ['!=', (left, right) => left != right],
  ['!==', (left, right) => left !== right],
  ['<', (left, right) => left < right],
  ['>', (left, right) => left > right],
  ['<=', (left, right) => left <= right],
  ['>=', (left, right) => left >= right],
])

const ELEMENT_TESTS = new Map<unknown, (element: unknown) => boolean>([
  ['isTruthy', element => !!element],
  ['isFalsy', element => !element],
  ['isArray', isArray],
  ['isObject', isObject],
  ['isString', element => typeof element === 'string'],
  ['isNumber', element => typeof element === 'number'],
  ['isBoolean', element => typeof element === 'boolean'],
])

function branches(call: HelperCall): HelperCall['options'] {
  if (!Object.hasOwn(call.options, 'fn'))
    misuse(call, 'only supports block usage and cannot be used as a subexpression')
  return call.options
}

/** Renders the block or its `else`, or neither when the test has no answer. */
const when = (test: (this: HelperCall, ...values: unknown[]) => boolean | undefined): Helper =>
  function (...values) {
    const { fn, inverse } = branches(this)
    const holds = test.apply(this, values)
    return holds === undefined ? '' : (holds ? fn : inverse)(this.context)
  }

export const blocks: Helpers = {
  compare: when(function (left, operator, right) {
    const compare = COMPARISONS.get(operator) ?? misuse(this, `doesn't support operator=${text(operator)}`)
    return compare(left as number, right as number)
  }),
  and: when((...values) => values.every(Boolean)),
  or: when((...values) => values.some(Boolean)),
  neither: when((...values) => !values.some(Boolean)),
  not: when(value => !value),
  ifEven: when(value => isNumeric(value) && +value % 2 === 0),
  isEmpty: when(hasNoItems),
  contains: when((whole, part) =>
    isArray(whole) ? whole.includes(part) : !isNil(whole) && !isNil(part) && text(whole).includes(text(part)),
  ),
  inArray: when((array, value) => isArray(array) && !array.some(isObject) && array.includes(value)),
  startsWith: when((prefix, value) =>
    isNil(prefix) || isNil(value) ? undefined : text(value).startsWith(text(prefix)),
  ),
  some: when((array, name) => {
    const test = ELEMENT_TESTS.get(name)
    return test && isArray(array) ? array.some(test) : undefined
  }),
  filter(array, value, path) {
    const { fn, inverse } = branches(this)
    if (!isArray(array)) return ''
    const read = pathReader(path)
    const matches = array.filter(element => read(element) === value)
    return matches.length ? matches.map(match => fn(match, { blockParams: [match] })).join('') : inverse(this.context)
  },
}
