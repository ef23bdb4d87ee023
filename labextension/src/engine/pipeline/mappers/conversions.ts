// Converts a value to a row's data type. The result never shares an object with the value.
import { Fault } from '../fault'
import { asText, copy, isEmpty, isObject, type Json, kindOf, parse } from '../json'
import type { DataType, ValueOptions } from '../plan'

export type ElementType = 'string' | 'number' | 'boolean' | 'object'
export type Conversion = (value: Json, row: ValueOptions) => Json

const NUMERIC = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i
const BOOLEANS = new Map(Object.entries({ true: true, t: true, 1: true, false: false, f: false, 0: false }))

function incompatible(value: Json, row: ValueOptions): Fault {
  const source = kindOf(value).replace(/^an? /, '')
  const message = `You can't map ${source} (source) to ${row.dataType} (destination)`
  return new Fault('incompatible_destination_conversion', row.name ? `${row.name}: ${message}` : message)
}

/** An array of plain values is joined with commas; anything else that is nested is its JSON. */
export function textOf(value: Json): string {
  if (typeof value === 'string') return value
  const joins = Array.isArray(value) && value.every(each => each === null || typeof each !== 'object')
  return joins ? value.join(',') : asText(value)
}

/** Text that is JSON gives what it holds. Anything else stays as it is. */
export function parsed(value: Json): Json {
  if (typeof value !== 'string') return value
  try {
    // A number too large for JavaScript would come out as Infinity, which is no JSON.
    return parse(value, (_, each) => (each === Infinity || each === -Infinity ? null : each)) as Json
  } catch {
    return value
  }
}

export const ELEMENTS: Record<ElementType, Conversion> = {
  string: textOf,
  number(value, row) {
    if (typeof value === 'number') return value
    if (typeof value !== 'string') throw incompatible(value, row)
    // Adding 0 turns -0 into the 0 that JSON would.
    if (NUMERIC.test(value.trim()) && Number.isFinite(Number(value))) return Number(value) + 0
    throw new Fault('non_parsable_string', `${row.name}: String contains alpha characters`)
  },
  boolean(value, row) {
    const known = typeof value === 'object' ? undefined : BOOLEANS.get(String(value).toLowerCase())
    if (known === undefined) throw incompatible(value, row)
    return known
  },
  object(value, row) {
    if (!isObject(value)) throw incompatible(value, row)
    return copy(value)
  },
}

export const elementTypeOf = (type: DataType) => type.replace('array', '') as ElementType

/** Null is an element of any array, and "" only of an array of text. */
export const isElement = (value: Json, type: ElementType) => value !== '' || type === 'string'

function arrayOf(type: ElementType): Conversion {
  const split = (value: Json) =>
    type === 'object' ? parsed(value) : typeof value === 'string' ? value.split(',') : value
  return (value, row) =>
    [split(value)]
      .flat()
      .filter(each => isElement(each, type))
      .map(each => (isEmpty(each) ? each : ELEMENTS[type](each, row)))
}

const WRITTEN: Record<DataType, Conversion> = {
  ...ELEMENTS,
  object: (value, row) => ELEMENTS.object(parsed(value), row),
  json: value => copy(parsed(value)),
  stringarray: arrayOf('string'),
  numberarray: arrayOf('number'),
  booleanarray: arrayOf('boolean'),
  objectarray: arrayOf('object'),
}

/** For a value that may be the text for an object or an array, as constants and templates are. */
export const fromText = (type: DataType | null): Conversion => (type ? WRITTEN[type] : value => copy(value))

/** A constant or a default. An empty one is written as it is. */
export const fixed = (value: Json | undefined, row: ValueOptions): Json | undefined =>
  isEmpty(value) ? value : fromText(row.dataType)(value, row)
