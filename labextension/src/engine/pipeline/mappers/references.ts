// Reads version 1 paths, and walks the arrays that their wildcards name.
import { hasOwn, isEmpty, isObject, type Json, valueAt } from '../json'
import type { Loop, Reference } from '../plan'
import type { LinePath } from '../searches'

/** The current element of each loop, by its number, and where a search needs it the element's position. */
export type Elements = Record<number, Json | undefined> & Record<`at${number}`, number | undefined>

/** Where in the whole record the loops' elements are, and the part of it that paths start from. */
export interface Whereabouts {
  start: LinePath
  lines: Record<number, LinePath>
}

const POSITION = /^\d+$/

/** Parsed XML holds each element in an array, its attributes under `$` and its text under `_`. */
function xmlChild(value: Json, key: string): Json | undefined {
  const element = Array.isArray(value) && !POSITION.test(key) ? value[0] : value
  const places = key.startsWith('@') ? [['$', key.slice(1)], [key.slice(1)], [key]] : [[key]]
  return places.map(path => valueAt(element, path)).find(found => found !== undefined)
}

function xmlText(value: Json): Json {
  const element = Array.isArray(value) && value.length > 0 ? value[0] : value
  return valueAt(element, ['_']) ?? element
}

function collect(value: Json | undefined, reference: Reference, at: number, found: Json[]): Json[] {
  const { path, xml } = reference
  for (; value !== undefined && at < path.length; at++) {
    const key = path[at]
    if (key === null) {
      // A lone object counts as an array of one, as does a record that is not grouped.
      for (const each of isEmpty(value) ? [] : [value].flat()) collect(each, reference, at + 1, found)
      return found
    }
    value = xml ? xmlChild(value, key) : valueAt(value, [key])
  }
  if (value !== undefined) found.push(value)
  return found
}

function elementsOf(reference: Reference, record: Json, elements: Elements): Json[] {
  if (reference.loop !== null) return collect(elements[reference.loop], reference, 0, [])
  const { path } = reference
  const start = path[0] === '$' && !(isObject(record) && hasOwn(record, '$')) ? 1 : 0
  const key = path[start]
  const readsFirstRow = Array.isArray(record) && typeof key === 'string' && !hasOwn(record, key)
  return collect(readsFirstRow ? record[0] : record, reference, start, [])
}

/** Everything that the path finds, in order. */
export function valuesOf(reference: Reference, record: Json, elements: Elements): Json[] {
  const found = elementsOf(reference, record, elements)
  return reference.xml ? found.map(xmlText) : found
}

/** The elements that are current at each turn. Loops side by side go in step, until the longest ends. */
export function turnsOf(loops: Loop[], record: Json, outer: Elements, numbered = false): Elements[] {
  if (loops.length === 0) return [outer]
  const turns: Elements[] = []
  for (const { number, over, inner } of loops) {
    elementsOf(over, record, outer)
      .flatMap((element, at) => {
        const elements: Elements = { ...outer, [number]: element }
        if (numbered) elements[`at${number}`] = at
        return turnsOf(inner, record, elements, numbered)
      })
      .forEach((turn, at) => (turns[at] = { ...turns[at], ...turn }))
  }
  return turns
}

/** `outer`, with the places of these loops' current elements. A loop that has ended is at -1. */
export function located(loops: Loop[], elements: Elements, outer: Whereabouts): Whereabouts {
  return loops.reduce(({ start, lines }, { number, over, inner }) => {
    const array = [...(over.loop === null ? start : lines[over.loop]), ...(over.path.slice(0, -1) as string[])]
    return located(inner, elements, { start, lines: { ...lines, [number]: [...array, elements[`at${number}`] ?? -1] } })
  }, outer)
}
