// Rewrites a date from one format and zone to another.
import type Moment from 'moment-timezone'
import type { Environment } from '../environment'
import { Fault, shortened } from '../fault'
import { asText, type Json } from '../json'
import type { Dates } from '../plan'

const ISO = /^ISO[ _-]?8601$/i
const SHOWN_CHARACTERS = 100

export function compileDates(dates: Dates, name: string, environment: Environment): (value: Json) => string {
  const moment = environment.run.realm.library('moment') as typeof Moment
  const [fromFormat, toFormat] = [dates.fromFormat, dates.toFormat].map(each => (each && ISO.test(each) ? null : each))
  const fromZone = dates.fromZone ?? 'UTC'
  // moment's own test of a zone's name throws on `constructor`.
  const zones = new Set(moment.tz.names().map(zone => zone.toLowerCase()))
  const unknownZone = [dates.fromZone, dates.toZone].find(zone => zone && !zones.has(zone.toLowerCase()))

  function read(value: Json): Moment.Moment {
    if (typeof value === 'object' || typeof value === 'boolean') return moment.invalid()
    if (fromFormat) return moment.tz(String(value), fromFormat, fromZone)
    if (typeof value === 'number') return moment.utc(value)
    const iso = moment.tz(value, moment.ISO_8601, fromZone)
    return iso.isValid() ? iso : moment.utc(value, moment.RFC_2822)
  }

  return value => {
    if (unknownZone) throw new Fault('invalid_timezone', `${name}: "${unknownZone}" is no IANA time zone.`)
    const date = read(value)
    if (!date.isValid()) {
      const shown = shortened(asText(value), SHOWN_CHARACTERS)
      throw new Fault('invalid_date', `${name}: "${shown}" is no date in the format ${fromFormat ?? 'ISO 8601'}.`)
    }
    if (!toFormat && !dates.toZone) return date.toISOString()
    return date.tz(dates.toZone ?? 'UTC').format(toFormat ?? undefined)
  }
}
