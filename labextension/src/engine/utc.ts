// Gives scripts UTC and US English wherever the environment cannot: on Windows and in a browser, V8 takes both from
// the system. Import this before any module that keeps a built-in. Where both are right already, it changes nothing.
type Method = (this: unknown, ...given: unknown[]) => unknown
type Methods = Record<string, Method>
type Arguments = (given: unknown[]) => unknown[]

const LOCALE = 'en-US'
const ISO_DATE = /^([+-]\d\d)?\d{4}(-\d\d){0,2}$/
const ISO_TIME = /\dT[\d:.]+$/i
const ZONE_NAME = /\d.*(?<![a-z])(z|utc?|gmt|[ecmp][sd]t)(?![a-z])/i
const ZONE_OFFSET = /:\d.*[\s\d]\+\d|:[\d.]+\s*([ap]m\s*)?(\d+\s+)?-\d/i

const { apply, construct, defineProperty } = Reflect
const SystemDate = Date
const { parse: systemParse, UTC } = Date
const { getCanonicalLocales } = Intl
const dates = Date.prototype as unknown as Methods
const { getTime, getUTCFullYear, setUTCFullYear, toUTCString } = dates

function replace(owner: object, name: string, value: unknown): void {
  defineProperty(owner, name, { value })
}

/** The same function or constructor, with its arguments rewritten. */
function withArguments(original: Method, rewritten: Arguments, called?: () => unknown): Method {
  const handler: ProxyHandler<Method> = {
    apply: called ?? ((target, self, given) => apply(target, self, rewritten(given))),
    construct: (target, given, made) => construct(target, rewritten(given), made) as object,
  }
  // What a script adds to `Object.prototype` must not become a trap.
  Object.setPrototypeOf(handler, null)
  return new Proxy(original, handler)
}

function rewrite(owner: object, name: string, rewritten: Arguments, called?: () => unknown): void {
  const original = (owner as Methods)[name]
  const replacement = withArguments(original, rewritten, called)
  replace(owner, name, replacement)
  if (original.prototype) replace(original.prototype as object, 'constructor', replacement)
}

/** As `Date.parse`, which reads a text that names no zone as local time. */
function parse(value: unknown): number {
  const text = String(value)
  const time = systemParse(text)
  const bare = text.replace(/\([^)]*\)?/g, ' ')
  if (Number.isNaN(time) || ISO_DATE.test(text) || ZONE_NAME.test(bare) || ZONE_OFFSET.test(bare)) return time
  return systemParse(ISO_TIME.test(text) ? `${text}Z` : `${bare} UTC`)
}

function dateArguments(given: unknown[]): unknown[] {
  if (given.length > 1) return [apply(UTC, undefined, given)]
  const isText = typeof given[0] === 'string' || given[0] instanceof String || Array.isArray(given[0])
  return isText ? [parse(given[0])] : given
}

function written(date: unknown, part: 'date' | 'time' | 'both'): string {
  const text = apply(toUTCString, date, []) as string
  if (text === 'Invalid Date') return text
  const [weekday, day, month, year, clock] = text.split(/,? /)
  const parts = { date: `${weekday} ${month} ${day} ${year}`, time: `${clock} GMT+0000 (Coordinated Universal Time)` }
  return part === 'both' ? `${parts.date} ${parts.time}` : parts[part]
}

function useUtc(): void {
  for (const field of ['FullYear', 'Month', 'Date', 'Day', 'Hours', 'Minutes', 'Seconds', 'Milliseconds']) {
    replace(dates, `get${field}`, dates[`getUTC${field}`])
    if (field !== 'Day') replace(dates, `set${field}`, dates[`setUTC${field}`])
  }
  const methods: Methods = {
    getTimezoneOffset() {
      return Number.isNaN(apply(getTime, this, [])) ? NaN : 0
    },
    getYear() {
      return (apply(getUTCFullYear, this, []) as number) - 1900
    },
    setYear(year) {
      return apply(setUTCFullYear, this, [apply(getUTCFullYear, new SystemDate(UTC(Number(year))), [])])
    },
    toString() {
      return written(this, 'both')
    },
    toDateString() {
      return written(this, 'date')
    },
    toTimeString() {
      return written(this, 'time')
    },
  }
  for (const [name, method] of Object.entries(methods)) replace(dates, name, method)
  replace(SystemDate, 'parse', parse)
  rewrite(globalThis, 'Date', dateArguments, () => written(new SystemDate(), 'both'))
}

/** The last locale counts when none is asked for, or none that V8 has. */
const inEnglish: Arguments = ([locales, options]) => [[...getCanonicalLocales(locales as string[]), LOCALE], options]

const inEnglishAndUtc: Arguments = ([locales, options]) => {
  const { timeZone = 'UTC' } = (options ?? {}) as Intl.DateTimeFormatOptions
  return inEnglish([locales, { __proto__: options ?? null, timeZone }])
}

function useInFormats(): void {
  for (const name of Object.getOwnPropertyNames(Intl)) {
    const takesLocales = 'supportedLocalesOf' in (Intl as unknown as Methods)[name]
    if (takesLocales) rewrite(Intl, name, name === 'DateTimeFormat' ? inEnglishAndUtc : inEnglish)
  }
  for (const part of ['', 'Date', 'Time']) rewrite(dates, `toLocale${part}String`, inEnglishAndUtc)
  for (const { prototype } of [Number, BigInt]) rewrite(prototype, 'toLocaleString', inEnglish)
  for (const part of ['Lower', 'Upper']) rewrite(String.prototype, `toLocale${part}Case`, inEnglish)
  rewrite(String.prototype, 'localeCompare', ([other, ...rest]) => [other, ...inEnglish(rest)])
}

function useInTemporal({ Now, ...others }: Record<string, Method>): void {
  replace(Now, 'timeZoneId', () => 'UTC')
  for (const name of Object.getOwnPropertyNames(Now).filter(each => each.endsWith('ISO'))) {
    rewrite(Now, name, ([zone = 'UTC']) => [zone])
  }
  for (const [name, { prototype }] of Object.entries(others)) {
    rewrite(prototype as object, 'toLocaleString', name === 'Instant' ? inEnglishAndUtc : inEnglish)
  }
}

// Before standard time every place was off UTC, even London. Asking `Intl.DateTimeFormat` would slow each start.
const isUtc = new Date(1800, 0).getTime() === UTC(1800, 0)
if (!isUtc || new Intl.ListFormat().resolvedOptions().locale !== LOCALE) {
  useUtc()
  useInFormats()
  const { Temporal } = globalThis as { Temporal?: Methods }
  if (Temporal) useInTemporal(Object.fromEntries(Object.getOwnPropertyNames(Temporal).map(at => [at, Temporal[at]])))
}

export {}
