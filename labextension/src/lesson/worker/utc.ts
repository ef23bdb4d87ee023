// Scripts run in UTC on the platform. A worker cannot be given a time zone, so `Date` and `Intl` are made to act as if it had.
type Method = (this: Date, ...given: unknown[]) => unknown

const LocalDate = Date
const { parse } = Date
const methods = Date.prototype as unknown as Record<string, Method>

const ISO_DAY = /^([+-]\d\d)?\d{4}(-\d\d){0,2}$/
const ISO_TIME = /T[\d:.]+$/
const ZONE = /\dZ$|\b(Z|UTC?|GMT|[ECMP][SD]T)\b|:\d\d(\.\d+)?\s*([AP]M\s*)?[+-]\d/i

function parseInUtc(given: unknown): number {
  const text = String(given)
  if (ISO_DAY.test(text) || ZONE.test(text) || Number.isNaN(parse(text))) return parse(text)
  return parse(ISO_TIME.test(text) ? `${text}Z` : `${text} UTC`)
}

function inUtc(given: unknown[]): unknown[] {
  if (given.length > 1) return [LocalDate.UTC(...(given as [number, number]))]
  return typeof given[0] === 'string' ? [parseInUtc(given[0])] : given
}

/** Makes a method of the parts of a text such as "Sat, 02 Jan 2027 10:30:00 GMT". */
const writing = (write: (day: string, time: string) => string): Method =>
  function () {
    if (Number.isNaN(this.getTime())) return 'Invalid Date'
    const [weekday, day, month, year, time] = this.toUTCString().split(/,? /)
    return write(`${weekday} ${month} ${day} ${year}`, `${time} GMT+0000 (Coordinated Universal Time)`)
  }

const withZone = ([locales, options]: unknown[]) => {
  const given = options as Intl.DateTimeFormatOptions | undefined
  return [locales as string | undefined, { ...given, timeZone: given?.timeZone ?? 'UTC' }] as const
}

for (const part of ['FullYear', 'Month', 'Date', 'Day', 'Hours', 'Minutes', 'Seconds', 'Milliseconds']) {
  methods[`get${part}`] = methods[`getUTC${part}`]
  if (part !== 'Day') methods[`set${part}`] = methods[`setUTC${part}`]
}
methods.getTimezoneOffset = function () {
  return Number.isNaN(this.getTime()) ? NaN : 0
}
methods['toString' as string] = writing((day, time) => `${day} ${time}`)
methods.toDateString = writing(day => day)
methods.toTimeString = writing((_, time) => time)
for (const name of ['toLocaleString', 'toLocaleDateString', 'toLocaleTimeString']) {
  const local = methods[name]
  methods[name] = function (...given) {
    return local.apply(this, [...withZone(given)])
  }
}

// What a script adds to `Object.prototype` must not become a trap.
const trapping = <T extends object>(target: T, traps: ProxyHandler<T>) =>
  new Proxy(target, Object.setPrototypeOf(traps, null) as ProxyHandler<T>)

LocalDate.parse = parseInUtc
globalThis.Date = LocalDate.prototype.constructor = trapping(LocalDate, {
  apply: () => new LocalDate().toString(),
  construct: (target, given, made) => Reflect.construct(target, inUtc(given), made) as Date,
})
Intl.DateTimeFormat = trapping(Intl.DateTimeFormat, {
  apply: (target, _, given) => target(...withZone(given)),
  construct: (target, given, made) => Reflect.construct(target, withZone(given), made) as object,
})

export {}
