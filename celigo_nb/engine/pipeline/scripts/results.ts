// Checks that several hooks share on what a script returned.
import { invalidResponse } from '../fault'
import { kindOf, stringify } from '../json'

/** Python could not read a record back that is nested much deeper. */
const MAX_DEPTH = 500
const STRING_OR_BRACKET = /"[^"\\]*(?:\\.[^"\\]*)*"|[[\]{}]/g

function checkDepth(text: string): void {
  if (text.length < 2 * MAX_DEPTH || text.split(/[[{]/, MAX_DEPTH + 1).length <= MAX_DEPTH) return
  let depth = 0
  for (const [token] of text.matchAll(STRING_OR_BRACKET)) {
    depth += token[0] === '"' ? 0 : token === '[' || token === '{' ? 1 : -1
    if (depth > MAX_DEPTH) throw invalidResponse(`A record is nested more than ${MAX_DEPTH} deep.`)
  }
}

/** A record as JSON text, or undefined if the value is no object or array once it is JSON. */
export function recordText(value: unknown): string | undefined {
  const text = typeof value === 'object' ? (stringify(value) as string | undefined) : undefined
  if (text === undefined || (text[0] !== '{' && text[0] !== '[')) return undefined
  checkDepth(text)
  return text
}

export function notARecord(value: unknown) {
  return invalidResponse(`Expected a record (an object, or an array of rows), got ${kindOf(value)}.`)
}

/** Reads a result that must be an array with one element per record. */
export function onePerRecord<T>(result: unknown, expected: number, read: (element: unknown) => T): T[] {
  const length = Array.isArray(result) ? result.length : ''
  if (length !== expected) {
    throw invalidResponse(
      "Extension result doesn't contain the same number of elements as the request object. " +
        `Expected ${expected}, got ${length}.`,
    )
  }
  const elements: T[] = []
  for (let at = 0; at < expected; at++) elements.push(read((result as unknown[])[at]))
  return elements
}
