// How deeply a script's values may be nested.

/** Python could not read a record back that is nested much deeper. */
export const MAX_DEPTH = 500
const STRING_OR_BRACKET = /"[^"\\]*(?:\\.[^"\\]*)*"|[[\]{}]/g

export function tooDeep(text: string): boolean {
  if (text.length < 2 * MAX_DEPTH || text.split(/[[{]/, MAX_DEPTH + 1).length <= MAX_DEPTH) return false
  let depth = 0
  for (const [token] of text.matchAll(STRING_OR_BRACKET)) {
    depth += token[0] === '"' ? 0 : token === '[' || token === '{' ? 1 : -1
    if (depth > MAX_DEPTH) return true
  }
  return false
}
