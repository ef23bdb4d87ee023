// JSON values as the views show and compare them.
import type { Value } from '../../generated/explorer'
import { isObject, type Json, kindOf, stringify, valueAt } from '../pipeline/json'

const MAX_MEMBER_TEXT = 1000

export const counted = (count: number, noun: string) => `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`

/** Whatever may hold a secret must have been masked already. */
export function cut(text: string, most: number): string {
  const characters = Array.from(text)
  return characters.length > most ? `${characters.slice(0, most - 1).join('')}…` : text
}

function written(value: Json, namesOf: (value: object) => string[]): string {
  if (Array.isArray(value)) return `[${value.map(each => written(each, namesOf)).join(', ')}]`
  if (!isObject(value)) return stringify(value)
  const fields = namesOf(value).map(name => `${stringify(name)}: ${written(value[name], namesOf)}`)
  return `{${fields.join(', ')}}`
}

/** JSON on one line, spaced to be read. */
export const oneLine = (value: Json) => written(value, Object.keys)

/** The same for values that differ only in the order of their fields. */
export const canonical = (value: Json) => written(value, each => Object.keys(each).sort())

/** The whole of a value, for the widgets' `JsonTree`. */
export function tree(value: Json): Value {
  if (typeof value !== 'object' || value === null) {
    const kind = (value === null ? 'null' : typeof value) as 'string' | 'number' | 'boolean' | 'null'
    const text = String(value)
    return { type: 'Scalar', kind, size: text.length, text: text.slice(0, MAX_MEMBER_TEXT) }
  }
  const entries: [string | number, Json][] = Array.isArray(value) ? [...value.entries()] : Object.entries(value)
  const members = entries.map(([name, member]): [string | number, Value] => [name, tree(member)])
  return { type: 'Container', kind: Array.isArray(value) ? 'array' : 'object', size: members.length, members }
}

export interface Difference {
  field: string
  expected: Json | undefined
  got: Json | undefined
}

function fieldPath(parent: string, name: string, inArray: boolean): string {
  if (inArray) return `${parent}[${name}]`
  if (!name || /[.[\]]/.test(name)) return `${parent}[${stringify(name)}]`
  return parent ? `${parent}.${name}` : name
}

/** Each field that differs. Arrays are compared by position. */
export function differences(expected: Json | undefined, got: Json | undefined, field = ''): Difference[] {
  if (typeof expected !== 'object' || !expected || kindOf(expected) !== kindOf(got)) {
    return expected === got ? [] : [{ field, expected, got }]
  }
  return [...new Set([...Object.keys(expected), ...Object.keys(got!)])].flatMap(name =>
    differences(valueAt(expected, [name]), valueAt(got, [name]), fieldPath(field, name, Array.isArray(expected))),
  )
}
