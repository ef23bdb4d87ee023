// What rows of both mapper versions do with a value: look it up, rewrite its date, and convert it.
import type Moment from 'moment-timezone'
import type { Entry } from '../entry'
import type { Environment } from '../environment'
import { Fault } from '../fault'
import { isEmpty, type Json } from '../json'
import type { Dates, ValueOptions } from '../plan'
import { type Conversion, fixed } from './conversions'
import type { Lookups } from './lookups'

const ISO = /^ISO[ _-]?8601$/i
const DEFAULT_FORMAT = 'YYYY-MM-DD HH:mm:ss'

/** Rewrites a date from one format and zone to another. */
function compileDates(dates: Dates, name: string, environment: Environment): (value: Json, entry: Entry) => string {
  const moment = environment.run.libraries.get('moment') as typeof Moment
  const [fromFormat, toFormat] = [dates.fromFormat, dates.toFormat].map(each => (each && ISO.test(each) ? null : each))
  const fromZone = dates.fromZone ?? 'UTC'
  // moment's own test of a zone's name throws on `constructor`.
  const zones = new Set(moment.tz.names().map(zone => zone.toLowerCase()))
  const unknownZone = [dates.fromZone, dates.toZone].find(zone => zone && !zones.has(zone.toLowerCase()))

  function read(value: Json): Moment.Moment {
    if (typeof value === 'object' || typeof value === 'boolean') return moment.invalid()
    if (fromFormat) return moment.tz(String(value), fromFormat, fromZone)
    // The default format is a form of ISO 8601, and reading it as that keeps an offset and milliseconds.
    const iso = moment.tz(String(value), moment.ISO_8601, fromZone)
    return iso.isValid() || dates.fromFormat ? iso : moment.tz(String(value), DEFAULT_FORMAT, fromZone)
  }

  return (value, entry) => {
    if (unknownZone) throw new Fault('invalid_timezone', `${name}: "${unknownZone}" is no IANA time zone.`)
    const date = read(value)
    if (!date.isValid()) {
      environment.run.visit.findingFor(entry, 'invalid-date-written', name)
      return 'Invalid date'
    }
    if (!toFormat && !dates.toZone) return date.toISOString()
    return date.tz(dates.toZone ?? 'UTC').format(toFormat ?? undefined)
  }
}

export interface MapperContext {
  environment: Environment
  lookups: Lookups
}

/** Takes a value that is not empty, or any key of a lookup. Gives undefined to write nothing. */
export function compileValue(
  row: ValueOptions,
  convert: Conversion,
  { environment, lookups }: MapperContext,
): (value: Json, entry: Entry) => Json | undefined {
  const redate = row.dates && compileDates(row.dates, row.name, environment)
  const finish = (value: Json, entry: Entry) => convert(redate ? redate(value, entry) : value, row)
  const { lookup } = row
  if (lookup === null) return finish
  return (key, entry) => {
    const found = lookups.value(lookup, key, entry, row.name, row.extract)
    if (found === undefined) return fixed(row.default, row)
    return isEmpty(found) ? found : finish(found, entry)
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
