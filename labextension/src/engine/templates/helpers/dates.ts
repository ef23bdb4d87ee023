import type { Moment, unitOfTime } from 'moment-timezone'
import { isEmpty } from '../../pipeline/json'
import { text } from '../values'
import { type HelperCall, type Helpers, misuse } from './helper'

/** Not moment's own short forms: the platform reads `m` and `y` as time zones. */
const SHORT_UNITS: Record<string, unitOfTime.Base> = {
  ms: 'millisecond',
  s: 'second',
  min: 'minute',
  h: 'hour',
  d: 'day',
  w: 'week',
  M: 'month',
  Y: 'year',
}
const UNITS = new Map<unknown, unitOfTime.Base>(
  Object.entries(SHORT_UNITS).flatMap(([short, unit]) => [short, unit, `${unit}s`].map(name => [name, unit] as const)),
)

/** A date with no offset is in UTC, whatever zone it is then shown in. */
function parsed(call: HelperCall, date: unknown, format = ''): Moment {
  const moment = call.rendering.library('moment')
  if (format.includes('/') && moment.tz.zone(format)) return moment.invalid()
  const input = typeof date === 'number' ? date : text(date)
  // The worker's zone is UTC. `moment.utc` would disregard the offset of a date that is not in ISO form.
  return format ? moment.utc(input, format) : moment(input).utc()
}

function inZone(call: HelperCall, time: Moment, zone: unknown): Moment {
  if (isEmpty(zone)) return time
  if (!call.rendering.library('moment').tz.zone(text(zone))) misuse(call, `doesn't support timezone=${text(zone)}`)
  return time.tz(text(zone))
}

export const dates: Helpers = {
  dateFormat(format, date, inputFormat, zone) {
    const time = date === undefined ? parsed(this, this.rendering.now()) : parsed(this, date, text(inputFormat))
    return inZone(this, time, zone).format(text(format))
  },
  dateAdd(date, amount, unitOrZone, lastZone) {
    const unit = UNITS.get(unitOrZone)
    const zone = unit || isEmpty(unitOrZone) ? lastZone : unitOrZone
    const count = Number(amount ?? 0)
    if (!Number.isFinite(count)) misuse(this, `doesn't support offset=${text(amount)}`)
    const time = inZone(this, parsed(this, date), zone).add(count, unit ?? 'millisecond')
    if (Number.isNaN(time.valueOf()))
      misuse(this, isEmpty(date) ? 'needs a date' : `doesn't support date=${text(date)}`)
    return isEmpty(zone) ? time.toISOString() : time.format()
  },
  timestamp(format, zone) {
    const now = inZone(this, parsed(this, this.rendering.now()), text(zone) || this.rendering.timezone)
    return isEmpty(format) ? now.toISOString(now.utcOffset() !== 0) : now.format(text(format))
  },
}
