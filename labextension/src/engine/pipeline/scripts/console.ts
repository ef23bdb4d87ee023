// The `console` of a script, with a browser's methods.
import { shortened } from '../fault'
import type { Run } from '../run'
import { table } from './console-table'
import { readable } from './readable'
import { withEngineCalls } from './sandbox'

/** Per hook and run. Python reports how many lines were left out. */
const MAX_LINES = 1000
const MAX_LINE_LENGTH = 2000
const MAX_TABLE_LENGTH = 10_000
const MAX_INDENT = 20
/** Taken before a run can fix the clock. */
const { now } = Date

/** What the console asks of the hook that it belongs to. */
export interface Caller {
  /** The trace key of the record in hand, in a hook that is called for each record. */
  key: string | undefined
  locate(thrown: unknown): string
  stackOf(thrown: unknown): string | undefined
}

export function scriptConsole(run: Run, slot: number, caller: Caller): object {
  const counts = new Map<string, number>()
  const timers = new Map<string, number>()
  let depth = 0

  /** Counts a line, and says whether it is kept. One that is not costs no text and no stack trace. */
  function admits(): boolean {
    const { logged } = run.state
    return (logged[slot] = (logged[slot] ?? 0) + 1) <= MAX_LINES
  }

  function keep(level: string, text: string, cells?: object[]): void {
    const indent = '  '.repeat(Math.min(depth, MAX_INDENT))
    const message = shortened(indent ? text.replace(/^/gm, indent) : text, cells ? MAX_TABLE_LENGTH : MAX_LINE_LENGTH)
    const location = caller.locate(new Error())
    run.recorder.log({ slot, level, message, page: run.visit.work.page, location, key: caller.key, cells })
  }

  const joined = (values: unknown[]) => values.map(readable).join(' ')
  const at =
    (level: string) =>
    (...values: unknown[]) => {
      if (admits()) keep(level, joined(values))
    }
  const [info, warn, error] = [at('INFO'), at('WARN'), at('ERROR')]

  function group(...label: unknown[]): void {
    if (label.length > 0) info(...label)
    depth++
  }

  function timeLog(label: unknown = 'default', ...values: unknown[]): void {
    const name = readable(label)
    if (timers.has(name)) info(`${name}: ${now() - timers.get(name)!} ms`, ...values)
    else warn(`No timer is named "${name}".`)
  }

  const nothing = () => {}
  return withEngineCalls({
    log: info,
    info,
    warn,
    error,
    debug: at('DEBUG'),
    dir: (value: unknown) => info(value),
    dirxml: info,
    table(data: unknown, columns: unknown) {
      if (typeof data !== 'object' || data === null) return info(data)
      if (!admits()) return
      const { text, cells } = table(data, columns)
      keep('INFO', text, cells)
    },
    assert(holds: unknown, ...values: unknown[]) {
      if (!holds) error(values.length > 0 ? 'Assertion failed:' : 'Assertion failed', ...values)
    },
    trace(...values: unknown[]) {
      if (admits()) keep('DEBUG', `${joined(['Trace:', ...values])}\n${caller.stackOf(new Error()) ?? ''}`)
    },
    group,
    groupCollapsed: group,
    groupEnd: () => void (depth = Math.max(0, depth - 1)),
    count(label: unknown = 'default') {
      const name = readable(label)
      counts.set(name, (counts.get(name) ?? 0) + 1)
      info(`${name}: ${counts.get(name)}`)
    },
    countReset: (label: unknown = 'default') => void counts.delete(readable(label)),
    time(label: unknown = 'default') {
      const name = readable(label)
      if (timers.has(name)) warn(`The timer "${name}" is running already.`)
      else timers.set(name, now())
    },
    timeLog,
    timeEnd(label: unknown = 'default') {
      timeLog(label)
      timers.delete(readable(label))
    },
    // These work a browser's own panels.
    clear: nothing,
    profile: nothing,
    profileEnd: nothing,
    timeStamp: nothing,
  })
}
