// What rows of both versions do with a value: look it up, rewrite its date, and convert it.
import type { Entry } from '../entry'
import type { Environment } from '../environment'
import { isEmpty, type Json } from '../json'
import { type Conversion, fixed } from './conversions'
import { compileDates } from './dates'
import type { Lookups } from './lookups'
import type { ValueOptions } from '../plan'

export interface Tools {
  environment: Environment
  lookups: Lookups
}

/** Takes a value that is not empty, or any key of a lookup. Gives undefined to write nothing. */
export function compileTreatment(
  row: ValueOptions,
  convert: Conversion,
  { environment, lookups }: Tools,
): (value: Json, entry: Entry) => Json | undefined {
  const redate = row.dates && compileDates(row.dates, row.name, environment)
  const finish = redate ? (value: Json) => convert(redate(value), row) : (value: Json) => convert(value, row)
  const { lookup } = row
  if (lookup === null) return finish
  return (key, entry) => {
    const found = lookups.value(lookup, key, entry, row.name)
    if (found === undefined) return fixed(row.default, row)
    return isEmpty(found) ? found : finish(found)
  }
}

/** Gates a row on whether the destination holds the record already. */
export function gated<Scope extends { entry: Entry }>(
  when: string | null,
  read: (scope: Scope) => Json | undefined,
  environment: Environment,
): (scope: Scope) => Json | undefined {
  if (when !== 'record_created' && when !== 'record_updated') return read
  return scope => (environment.exists(scope.entry) === (when === 'record_updated') ? read(scope) : undefined)
}
