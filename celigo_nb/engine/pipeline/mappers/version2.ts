// Compiles Mapper 2.0 rows to a closure.
import { Fault } from '../fault'
import { asText, isEmpty, type Json, type JsonObject, kindOf, put } from '../json'
import type { MappingRow } from './plan'
import { valueAt } from '../rules/paths'

const NUMERIC = /^\s*[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?\s*$/i
const BOOLEANS = new Map(Object.entries({ true: true, t: true, 1: true, false: false, f: false, 0: false }))

function incompatible(value: Json, row: MappingRow): Fault {
  const source = kindOf(value).replace(/^an? /, '')
  const message = `${row.generate}: You can't map ${source} (source) to ${row.dataType} (destination)`
  return new Fault('incompatible_destination_conversion', message)
}

const CONVERSIONS: Record<MappingRow['dataType'], (value: Json, row: MappingRow) => Json> = {
  string: asText,
  number(value, row) {
    if (typeof value === 'number') return value
    if (typeof value !== 'string') throw incompatible(value, row)
    if (NUMERIC.test(value) && Number.isFinite(Number(value))) return Number(value)
    throw new Fault('non_parsable_string', `${row.generate}: String contains alpha characters`)
  },
  boolean(value, row) {
    const known = typeof value === 'object' ? undefined : BOOLEANS.get(String(value).toLowerCase())
    if (known === undefined) throw incompatible(value, row)
    return known
  },
}

/** The value that a row writes, or undefined to leave its field out. */
function compileRow(row: MappingRow): (record: Json) => Json | undefined {
  const convert = CONVERSIONS[row.dataType]
  const fixed = (value: Json | undefined) => (isEmpty(value) ? value : convert(value, row))
  const { path } = row
  if (path === null) return () => fixed(row.constant)
  return record => {
    const value = valueAt(record, path)
    if (!isEmpty(value)) return convert(value, row)
    if (row.when === 'extract_not_empty') return undefined
    if (row.when === 'fail_record_when_empty') {
      throw new Fault('extract_empty', `${row.generate}: Source field has no value`)
    }
    if (row.default !== undefined) return fixed(row.default)
    return value === null ? null : undefined
  }
}

export function compileRows(rows: MappingRow[]): (record: Json) => JsonObject {
  const writers = rows.map(compileRow)
  return record => {
    const mapped: JsonObject = {}
    for (let at = 0; at < rows.length; at++) {
      const value = writers[at](record)
      if (value !== undefined) put(mapped, rows[at].generate, value)
    }
    return mapped
  }
}
