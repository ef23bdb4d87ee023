// The times that scripts and templates see: a fixed clock, and the window of a delta export.
import type Moment from 'moment-timezone'
import type { Step } from './plan'
import type { Run } from './run'

const RealDate = Date

/** The real `Date.now` is left as it is, for the scheduler holds on to it. */
function fixClock(time: number): void {
  const now = () => time
  globalThis.Date = RealDate.prototype.constructor = new Proxy(RealDate, {
    apply: () => new RealDate(time).toString(),
    construct: (target, given, made) => Reflect.construct(target, given.length > 0 ? given : [time], made) as Date,
    get: (target, member) => (member === 'now' ? now : (Reflect.get(target, member) as unknown)),
  })
}

function showWindow({ delta, variables, stages }: Step, run: Run): void {
  if (!delta) return
  const { start, end, format } = delta
  const written = (time: string) =>
    format ? (run.realm.library('moment') as typeof Moment).utc(time).format(format) : time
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
