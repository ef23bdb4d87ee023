// Runs some code at a cell's hook, as celigo_nb/engine/driver.py does with a worker process.
import type { LiveCell } from '../../generated/live'
import { chooseFunction, examine } from '../../engine/inspector/script'
import { parse, stringify } from '../../engine/pipeline/json'
import type { Plan, ScriptCall } from '../../engine/pipeline/plan'
import { Reader } from '../../engine/pipeline/reader'
import { Run } from '../../engine/pipeline/run'
import { Scheduler } from '../../engine/pipeline/scheduler'
import { restoreBuiltIns, switchGlobals } from '../../engine/pipeline/scripts/sandbox'
import { initialState } from '../../engine/pipeline/state'
import { setTimes } from '../../engine/pipeline/time'
import type { Refusal } from './messages'
import { LessonRecorder } from './recorder'

/** As in celigo_nb/flows/documents/hook_flow.py. */
const SCRIPT = 'hook'

export class Refused extends Error {
  constructor(readonly refusal: Refusal) {
    super(refusal.problem)
  }
}

/** The stage that calls the script. A live cell has just one. */
export function hookStage(plan: Plan) {
  const stage = plan.steps.flatMap(step => step.stages).find(each => 'script' in each && each.script)
  return stage as { slot: number; name: string; script: ScriptCall }
}

/** A copy of the cell's plan, with the code wired to its hook. */
export function planWith(cell: LiveCell, source: string): Plan {
  const script = examine(source)
  if ('problem' in script) throw new Refused(script)
  const entry = chooseFunction({ hook: cell.hook, functions: Object.keys(script.functions), chosen: cell.function })
  if ('problem' in entry) throw new Refused({ ...entry, line: null, column: null })
  const plan = parse(stringify(cell.plan)) as Plan
  plan.scripts = [{ ...script, name: SCRIPT, source, isStack: false }]
  hookStage(plan).script.function = entry.name
  return plan
}

export type LessonRun = Run & { recorder: LessonRecorder }

export function runPlan(plan: Plan, { feeds }: LiveCell): LessonRun {
  const bare = new Run(plan, initialState(plan.steps.length))
  const run = Object.assign(bare, { recorder: new LessonRecorder(bare, hookStage(plan).slot) })
  setTimes(run)
  const reader = new Reader(run)
  const scheduler = new Scheduler(run, reader, [], false)
  for (const feed of feeds) {
    reader.feed({ ...feed, type: 'Feed', isOffer: false })
    for (let finished = false; !finished; run.recorder.flush()) finished = scheduler.advance()
  }
  restoreBuiltIns()
  switchGlobals()
  return run
}
