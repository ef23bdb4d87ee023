// Puts pages of a finished run to the very stages that ran them, with instrumented scripts.
import type { ReplayPage } from '../../generated/protocol'
import { Entry, revive } from '../pipeline/entry'
import { Environment } from '../pipeline/environment'
import { errorOf } from '../pipeline/fault'
import { hasOwn, type JsonObject, parse } from '../pipeline/json'
import type { ModuleImport, Plan, Script, ScriptCall, StagePlan } from '../pipeline/plan'
import { type LogLine, Recorder } from '../pipeline/recorder'
import { Run } from '../pipeline/run'
import { BUILDERS } from '../pipeline/scheduler'
import type { IntegratorApi } from '../pipeline/scripts/integrator-api'
import { Libraries } from '../pipeline/scripts/loading'
import { Snapshot } from '../pipeline/snapshot'
import { initialState, newWork } from '../pipeline/state'
import { type Stage, Visit } from '../pipeline/visit'
import { type Site, TRACER } from './instrument'
import { Tracer } from './tracer'

const ENTRY_POINT = `${TRACER}Hook`

/** The tracer reaches a script as its last import. */
class WithTracer extends Libraries {
  constructor(private readonly tracer: Tracer) {
    super()
  }

  imported(imports: ModuleImport[], api: IntegratorApi): unknown[] {
    return [...super.imported(imports.slice(0, -1), api), this.tracer]
  }
}

/** Keeps what came out of the stage, for Python to compare with the run. */
class Outputs extends Recorder {
  outputs: [id: number, output: string | null, mark: number][] = []
  onLog?: (line: LogLine) => void

  event(_slot: number, _page: number, entry: Entry, _input: unknown, output: Snapshot | null, mark = -1): void {
    this.outputs.push([entry.id, output?.text ?? null, mark])
  }

  amend(): void {}

  log(line: LogLine): void {
    this.onLog?.(line)
  }
}

/** The script with the instrumented `code`, and an entry point that shows the tracer its options first. */
function traced(script: Script, code: string, { function: name }: ScriptCall): Script {
  const own = hasOwn(script.functions, name) ? script.functions[name] : 'undefined'
  const entry = `function (options, callback) { ${TRACER}.given(options); return callback ? (0, ${own})(options, callback) : (0, ${own})(options) }`
  return {
    ...script,
    code: `${code}\n;var ${ENTRY_POINT} = typeof ${own} === 'function' && ${entry}`,
    functions: { [name]: ENTRY_POINT },
    imports: [...script.imports, { module: TRACER, local: TRACER, member: null, line: 0 }],
  }
}

function entriesOf(page: ReplayPage, records: Record<string, string>): Entry[] {
  const version = (line = -1) => (line < 0 ? null : new Snapshot(records[line]))
  const entries = page.ids.map((id, at) => {
    const entry = new Entry(id, page.keys[at], version(page.current[at])!)
    const parent = page.parents[at - page.count] ?? -1
    return Object.assign(entry, {
      unmapped: version(page.source[at]),
      response: version(page.response[at]),
      parent,
      submitted: true,
    })
  })
  for (const [at, standing] of page.standing) Object.assign(entries[at], parse(standing, revive))
  return entries
}

/** One wiring of a script. It keeps its top-level variables from page to page, as in the run. */
export class ReplayedStage {
  readonly tracer: Tracer
  readonly recorder: Outputs
  private readonly run: Run
  private readonly step: number
  private readonly plan: StagePlan
  private readonly stage: Stage

  constructor(plan: Plan, slot: number, instrumented: (script: number) => { code: string; sites: Site[] }) {
    this.step = plan.steps.findIndex(step => step.stages.some(stage => stage.slot === slot))
    this.plan = plan.steps[this.step].stages.find(stage => stage.slot === slot)!
    const call = (this.plan as StagePlan<'preMap'>).script
    const { code, sites } = instrumented(call.script)
    const scripts = plan.scripts.with(call.script, traced(plan.scripts[call.script], code, call))
    const state = initialState(plan.steps.length)
    // Far from the run's own ids, and a count of lines that never reaches the cap.
    state.nextId = 2 ** 30
    state.logged[slot] = -Infinity
    this.tracer = new Tracer(sites)
    this.recorder = new Outputs(state)
    const own = { recorder: this.recorder, libraries: new WithTracer(this.tracer) }
    this.run = Object.assign(new Run({ ...plan, scripts, showCalls: false }, state), own)
    // A file's filter is a filter, apart from what it tells Python.
    const kind = this.plan.kind === 'fileFilter' ? 'filter' : (this.plan.kind as keyof typeof BUILDERS)
    this.stage = BUILDERS[kind](
      { ...this.plan, kind } as never,
      new Environment(this.run, plan.steps[this.step], this.step),
    )
  }

  /** Gives the page's records, with the verdicts of this stage. */
  replay(page: ReplayPage, records: Record<string, string>): Entry[] {
    const { run, stage, plan } = this
    const all = entriesOf(page, records)
    const entries = all.slice(0, page.count)
    const work = newWork(this.step, page.page, all)
    if (plan.kind === 'preSaveResults') Object.assign(work, { outer: [entries], entries: all.slice(page.count) })
    if (plan.kind === 'responseTransform') {
      for (const entry of entries) entry.response = Snapshot.of({ _json: entry.current.read() })
    }
    const fileMeta = page.fileMeta as JsonObject
    if (fileMeta) run.plan.steps[this.step].variables.fileMeta = fileMeta
    if (page.file >= 0)
      run.offer = { number: 0, slot: plan.slot, fileMeta, preParseData: parse(records[page.file]) as string }
    run.state.reading.aborted = false
    run.state.queue = []
    this.recorder.flush()
    this.recorder.outputs = []
    const visit = (run.visit = new Visit(run, plan, work, entries))
    try {
      stage.run(visit)
    } catch (thrown) {
      if (stage.failPage) stage.failPage(visit, errorOf(thrown))
      else visit.failAll(errorOf(thrown))
    }
    return entries
  }
}
