// What the worker calls. Each run starts in a V8 context that is as new, and only JSON text crosses.
import '../utc'
import type { Abandon, Feed, Progress, Setup } from '../../generated/protocol'
import { revive } from './entry'
import { enterStage } from './host'
import { parse, stringify } from './json'
import { forgetShapesIfFull } from './plain-copy'
import { Reader } from './reader'
import { Run } from './run'
import { markInFlight, markSent, Scheduler } from './scheduler'
import { rememberContext } from './scripts/as-new'
import { restoreBuiltIns, switchGlobals } from './scripts/sandbox'
import { initialState, type State } from './state'
import { setTimes } from './time'

export { connect, memory } from './host'

let run: Run
let reader: Reader
let scheduler: Scheduler
const isAsNew = rememberContext()
/** These can call a script back long after it has returned. */
const CALLS_LATER = /waitAsync|FinalizationRegistry|WebAssembly/

export function start(json: string): void {
  const { plan, state, blame, careful, replayTo } = parse(json) as Setup
  run = new Run(plan, state === null ? initialState(plan.steps.length) : (parse(state, revive) as State))
  setTimes(run)
  reader = new Reader(run)
  scheduler = new Scheduler(run, reader, blame, careful, replayTo)
}

/** `text` is a line saying which source the rows are from, then a line per row. */
export function feed(text: string): void {
  const rows = text.split('\n')
  reader.feed({ ...(parse(rows.shift()!) as Feed), rows })
}

/** A line of progress, a line of state, then the segment. */
function checkpoint(finished: boolean): string {
  const { batch, reading, halted, turn } = run.state
  const progress: Progress = {
    finished,
    batch,
    step: reading.step,
    rows: reading.rows,
    aborted: reading.aborted,
    halted,
    turn,
    repeatable: run.repeatable && !scheduler.wasSlow,
    ids: run.recorder.idRange(),
  }
  const text = [stringify(progress), stringify(run.state)].concat(run.recorder.flush()).join('\n')
  // Promise callbacks that scripts left behind run once this returns, and belong to no stage.
  enterStage(-1, -1)
  return text
}

/** A new batch comes with the call, since each call costs several changes of thread. */
export function advance(batch?: string): string {
  if (batch !== undefined) feed(batch)
  run.noteKeysInFlight()
  return checkpoint(scheduler.advance())
}

/** Ends a batch of a run that was cut short. It goes no further than the last worker had got when it asked Python. */
export function abandon(json: string): string {
  const { cause, sentPositions, unplaced } = parse(json) as Abandon
  run.noteKeysInFlight()
  const behind = scheduler.replayTo !== null
  if (behind && scheduler.catchUp()) return checkpoint(true)
  reader.queueLeftovers(true)
  markInFlight(run, cause, behind ? sentPositions : [])
  markSent(run, unplaced)
  run.state.batch++
  run.state.offset = 0
  return checkpoint(true)
}

/** Lets go of the run, and says whether the context can serve another. */
export function finish(): boolean {
  const { scripts } = run.plan
  run = reader = scheduler = undefined as never
  forgetShapesIfFull()
  try {
    switchGlobals()
    return isAsNew() && !scripts.some(script => CALLS_LATER.test(script.code))
  } catch {
    // A script has broken a built-in.
    return false
  }
}

/** The worker calls this straight after each checkpoint. */
export function events(): Int32Array {
  restoreBuiltIns()
  return run.recorder.flushedEvents()
}
