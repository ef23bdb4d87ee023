// Checks a row against the output schema that js_mapper.py has read.
import { shortened } from '../../engine/pipeline/fault'
import { hasOwn, isObject, type Json, type JsonObject, put, stringify } from '../../engine/pipeline/json'

export interface Schema {
  [column: string]: Type
}
type Type = keyof typeof FITS | Schema | [Type]

/** A result that cannot be the output. */
export class InvalidOutput extends Error {}

const FITS = {
  // A whole number beyond 2^53 enters as text.
  integer: (value: Json) => Number.isInteger(value) || (typeof value === 'string' && /^-?\d{16,}$/.test(value)),
  double: (value: Json) => typeof value === 'number',
  string: (value: Json) => typeof value === 'string',
  boolean: (value: Json) => typeof value === 'boolean',
  datetime: (value: Json) => typeof value === 'string' && /^\d{4}-\d\d-\d\d/.test(value) && !isNaN(Date.parse(value)),
  json: () => true,
}

function checkedValue(value: Json, type: Type, row: string, path: string): Json {
  if (value === null || (typeof type === 'string' && FITS[type](value))) return value
  if (Array.isArray(type) && Array.isArray(value)) {
    return value.map((member, at) => checkedValue(member, type[0], row, `${path}[${at}]`))
  }
  if (isObject(type) && isObject(value)) return checkedRow(value, type, row, `${path}.`)
  const wanted = typeof type === 'string' ? type : Array.isArray(type) ? 'a list' : 'an object'
  throw new InvalidOutput(`${row} has ${shortened(stringify(value), 60)} in "${path}", where the schema has ${wanted}.`)
}

/** The row under the schema's own names, which it may write in another case. */
export function checkedRow(record: JsonObject, schema: Schema, row: string, prefix = ''): JsonObject {
  const result: JsonObject = {}
  const unused = new Set(Object.keys(record))
  for (const [column, type] of Object.entries(schema)) {
    const alike = (name: string) => !hasOwn(schema, name) && name.toLowerCase() === column.toLowerCase()
    const name = unused.has(column) ? column : [...unused].find(alike)
    if (name === undefined)
      throw new InvalidOutput(`${row} lacks the schema's column "${prefix}${column}". It can be null.`)
    unused.delete(name)
    put(result, column, checkedValue(record[name], type, row, prefix + column))
  }
  for (const name of unused) throw new InvalidOutput(`${row} has "${prefix}${name}", which is no column of the schema.`)
  return result
}
