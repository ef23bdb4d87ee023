// The times that scripts and templates see: a fixed clock, and the window of a delta export.
import type Moment from 'moment-timezone'
import type { Step } from './plan'
import type { Run } from './run'

const RealDate = Date
const { construct } = Reflect

/** The scheduler has taken the real `Date.now` already. */
function fixClock(time: number): void {
  const text = new RealDate(time).toString()
  const handler: ProxyHandler<DateConstructor> = {
    apply: () => text,
    construct: (target, given, made) => construct(target, given.length > 0 ? given : [time], made) as Date,
  }
  // What a script adds to `Object.prototype` must not become a trap.
  Object.setPrototypeOf(handler, null)
  RealDate.now = () => time
  globalThis.Date = RealDate.prototype.constructor = new Proxy(RealDate, handler)
}

function showWindow({ delta, variables, stages }: Step, run: Run): void {
  if (!delta) return
  const { start, end, format } = delta
  const written = (time: string) =>
    format ? (run.libraries.get('moment') as typeof Moment).utc(time).format(format) : time
  for (const [name, time] of Object.entries({ lastExportDateTime: start, currentExportDateTime: end })) {
    variables[name] = written(time)
    for (const stage of stages) {
      if (!('script' in stage) || !stage.script?.unset.includes(name)) continue
      stage.script.options[name] = variables[name]
      stage.script.unset = stage.script.unset.filter(each => each !== name)
    }
  }
}

/** Comes before any stage is built. */
export function setTimes(run: Run): void {
  if (run.plan.now !== null) fixClock(RealDate.parse(run.plan.now))
  for (const step of run.plan.steps) showWindow(step, run)
}
