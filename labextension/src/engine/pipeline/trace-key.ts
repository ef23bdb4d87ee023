import { asText, hasOwn, isEmpty, isObject, type Json } from './json'

export const UNKNOWN_KEY = 'unknown'

export const CUSTOM_KEY = 'io_custom_trace_key'

const ID_FIELDS = (
  `${CUSTOM_KEY} ` +
  'id Id ID internalid Internalid internalId InternalId INTERNALID _id _Id _ID ' +
  'internal_id internal_Id Internal_id Internal_Id INTERNAL_ID identifier IDENTIFIER'
).split(' ')
const MAX_KEY = 256

/** A long key loses its middle. */
export function fitted(key: string): string {
  return (key.length > MAX_KEY ? key.slice(0, MAX_KEY / 2) + key.slice(-MAX_KEY / 2) : key).toWellFormed()
}

function keyIn(record: Json, field: string): string | undefined {
  const value = isObject(record) && hasOwn(record, field) ? record[field] : null
  return typeof value === 'number' ? `${value}` : isEmpty(value) ? undefined : fitted(asText(value))
}

/** The record's key in the field that the user chose or, if they chose none, in the platform's. */
export function traceKeyOf(record: Json, chosenField: string | null): string | undefined {
  const fields = Array.isArray(record) ? record[0] : record
  if (chosenField !== null) return keyIn(fields, chosenField)
  for (let at = 0; at < ID_FIELDS.length; at++) {
    const key = keyIn(fields, ID_FIELDS[at])
    if (key !== undefined) return key
  }
}

/** The best key that a record new to the run has. */
export function firstKeyOf(record: Json, chosenField: string | null): string | undefined {
  return traceKeyOf(record, chosenField) ?? (chosenField === null ? undefined : traceKeyOf(record, null))
}
