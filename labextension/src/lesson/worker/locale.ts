// In a notebook, scripts see UTC and US English. A worker has the learner's own, so the built-ins are made to act alike.
type Method = (this: Date, ...given: unknown[]) => unknown

const LOCALE = 'en-US'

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

type Defaults = (given: unknown[]) => unknown[]

const withLocale: Defaults = ([locales = LOCALE, ...rest]) => [locales, ...rest]
const withZone: Defaults = ([locales = LOCALE, options]) => {
  const given = options as Intl.DateTimeFormatOptions | undefined
  return [locales, { ...given, timeZone: given?.timeZone ?? 'UTC' }]
}

/** Has a method, or a constructor, get these defaults for its arguments. */
function giveDefaults(owner: object, name: string, defaults: Defaults): void {
  const members = owner as Record<string, Method | undefined>
  members[name] &&= trapping(members[name], {
    apply: (target, self, given) => Reflect.apply(target, self, defaults(given)) as unknown,
    construct: (target, given, made) => Reflect.construct(target, defaults(given), made) as object,
  })
}

// What a script adds to `Object.prototype` must not become a trap.
function trapping<T extends object>(target: T, traps: ProxyHandler<T>): T {
  return new Proxy(target, Object.setPrototypeOf(traps, null) as ProxyHandler<T>)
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

LocalDate.parse = parseInUtc
globalThis.Date = LocalDate.prototype.constructor = trapping(LocalDate, {
  apply: () => new LocalDate().toString(),
  construct: (target, given, made) => Reflect.construct(target, inUtc(given), made) as Date,
})

for (const name of ['toLocaleString', 'toLocaleDateString', 'toLocaleTimeString']) giveDefaults(methods, name, withZone)
giveDefaults(Intl, 'DateTimeFormat', withZone)
for (const name of ['Collator', 'ListFormat', 'NumberFormat', 'PluralRules', 'RelativeTimeFormat'])
  giveDefaults(Intl, name, withLocale)
for (const owner of [Number.prototype, BigInt.prototype]) giveDefaults(owner, 'toLocaleString', withLocale)
for (const name of ['toLocaleLowerCase', 'toLocaleUpperCase']) giveDefaults(String.prototype, name, withLocale)
giveDefaults(String.prototype, 'localeCompare', ([other, ...rest]) => [other, ...withLocale(rest)])

export {}
