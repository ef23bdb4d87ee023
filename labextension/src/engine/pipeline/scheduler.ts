// Moves pages through stages, one stage at a time, and decides when to stop for a checkpoint.
import { abandon } from './abandon'
import type { Entry } from './entry'
import { Environment } from './environment'
import { Fault, type RecordError } from './fault'
import { ask, enterStage } from './host'
import { stringify } from './json'
import type { StagePlan } from './plan'
import { type Reader, stageOf } from './reader'
import type { Run } from './run'
import { buildStage } from './stages'
import type { Work } from './state'
import { type Stage, Visit } from './visit'

/** A stage and page that cost a worker, and fail at once when replayed. */
export interface Blame {
  slot: number
  firstId: number
  message: string
}

const SLICE_MS = 50
const SLICE_CHARACTERS = 2_000_000
const MAX_STRIKES = 3
const now = Date.now

const notStopped = (entry: Entry) => !entry.stopped

export class Scheduler {
  private readonly stages: Stage[][]

  constructor(
    private readonly run: Run,
    private readonly reader: Reader,
    private blame: Blame[],
    /** After a crash with no known cause: announce each stage and checkpoint often, to catch the next. */
    private careful: boolean,
  ) {
    this.stages = run.plan.steps.map((step, number) => {
      const environment = new Environment(run, step, number)
      return step.stages.map(stage => buildStage(stage, environment))
    })
  }

  /** Works until a checkpoint is due. Says whether the batch is finished. */
  advance(): boolean {
    const { state, recorder, plan } = this.run
    const deadline = now() + SLICE_MS
    let due = false
    for (let first = true; state.queue.length > 0 || this.reader.readOn(); first = false) {
      const work = state.queue[0]
      const stages = plan.steps[work.step].stages
      const stage = stages[work.stage]
      if (!first && !stage.joined) {
        due ||= this.careful || recorder.size > SLICE_CHARACTERS || now() > deadline
        // Python is asked only straight after a checkpoint, so a replay asks exactly the same.
        if (due || stage.asksPython) return false
      }
      due = this.runStage(work, stage) || due
      if (++work.stage === stages.length) state.queue.shift()
    }
    if (state.halted) {
      this.reader.queueLeftovers(false)
      abandon(this.run, 'failed', [])
    }
    state.batch++
    state.offset = 0
    this.careful = false
    return true
  }

  /** Says whether the stage took the blame for a lost worker. */
  private runStage(work: Work, plan: StagePlan): boolean {
    const stage = this.stages[work.step][work.stage]
    const bookkeeping = plan.errorSource === null
    const entries = bookkeeping
      ? work.entries
      : (stage.select?.(work) ?? work.entries.filter(stage.takes?.bind(stage) ?? notStopped))
    const visit = new Visit(this.run, plan, work, entries)
    if (bookkeeping) {
      enterStage(-1, -1)
      stage.run(visit)
      return false
    }
    if (entries.length === 0 && !stage.runsEmpty) return false
    const [slot, firstId] = [plan.slot, entries[0]?.id ?? -1]
    const blame = this.blame.find(each => each.slot === slot && each.firstId === firstId)
    if (blame) {
      this.blame = this.blame.filter(each => each !== blame)
      this.failPage(stage, visit, { code: 'script_error', message: blame.message })
      this.strike(work)
      return true
    }
    enterStage(slot, firstId)
    if (this.careful) ask({ kind: 'entering', slot, firstId })
    try {
      stage.run(visit)
    } catch (thrown) {
      if (!(thrown instanceof Fault)) throw thrown
      this.failPage(stage, visit, thrown.error)
    }
    return false
  }

  private failPage(stage: Stage, visit: Visit, error: RecordError): void {
    const { entries, work } = visit
    const threw = error.code === 'script_error' && entries.length > 1
    const alone = threw && stage.alone ? entries.map(entry => stringify(stage.alone!(entry, work))) : []
    if (stage.failPage) stage.failPage(visit, error)
    else for (const entry of entries) visit.fail(entry, [error])
    alone.forEach((options, at) => (entries[at].verdicts.at(-1)!.alone = options))
  }

  private strike(work: Work): void {
    const { state, plan } = this.run
    const step = plan.steps[work.step]
    // Rows being read, pages being saved and pages further on are each numbered in their own series.
    const series = step.kind === 'source' ? `${work.step} ${work.stage < stageOf(step, 'cutPages')}` : 'downstream'
    const { strikes } = state
    const gap = strikes.series === series ? work.page - strikes.page : Infinity
    state.strikes = { count: gap > 1 ? 1 : strikes.count + gap, series, page: work.page }
    state.halted ||= state.strikes.count >= MAX_STRIKES
  }
}
