// How a rule or a key reads a field of a record.
import { type Json, valueAt } from '../json'

/** Reads a path as a rule does. On a grouped record, a name is one of the first row. */
export function compileExtract(path: string[]): (record: Json) => Json | undefined {
  const namesRow = /^(\d+|length)$/.test(path[0])
  return record => valueAt(Array.isArray(record) && !namesRow ? record[0] : record, path)
}

/** What a record is matched or grouped by: its field called `name`, dots and all, or else the one at `path`. */
export function compileKey(path: string[], name: string): (record: Json) => Json | undefined {
  const [whole, extract] = [compileExtract([name]), compileExtract(path)]
  return record => {
    const value = whole(record)
    return value === undefined ? extract(record) : value
  }
}
