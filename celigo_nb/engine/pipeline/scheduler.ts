// Moves pages through stages, one stage at a time, and decides when to stop for a checkpoint.
import { Environment } from './environment'
import { Fault, type RecordError } from './fault'
import { ask, enterStage } from './host'
import type { StagePlan, Step } from './plan'
import type { Run } from './run'
import { Snapshot } from './snapshot'
import { buildStage } from './stages'
import { SENT } from './stages/submit'
import { type Entry, startReading, type Work } from './state'
import { firstKeyOf } from './trace-key'
import { type Stage, Visit } from './visit'

/** A stage and page that cost a worker, and fail at once when replayed. */
export interface Blame {
  slot: number
  firstId: number
  message: string
}

export interface Batch {
  step: number
  rows: string[]
  last: boolean
}

const SLICE_MS = 50
const SLICE_CHARACTERS = 2_000_000
const MAX_STRIKES = 3
const now = Date.now

const notStopped = (entry: Entry) => !entry.stopped
const pagingStage = (step: Step) => step.stages.findIndex(stage => stage.kind === 'cutPages')

export class Scheduler {
  private readonly stages: Stage[][]
  private batch: Batch = { step: -1, rows: [], last: false }

  constructor(
    private readonly run: Run,
    private blame: Blame[],
    /** After a crash with no known cause: announce each stage and checkpoint often, to catch the next. */
    private careful: boolean,
  ) {
    this.stages = run.plan.steps.map((step, number) => {
      const environment = new Environment(run, step, number)
      return step.stages.map(stage => buildStage(stage, environment))
    })
  }

  feed(batch: Batch): void {
    this.batch = batch
    if (this.run.state.reading.step !== batch.step) this.run.state.reading = startReading(batch.step)
  }

  /** Works until a checkpoint is due. Says whether the batch is finished. */
  advance(): boolean {
    const { state, recorder, plan } = this.run
    const deadline = now() + SLICE_MS
    let due = false
    for (let first = true; state.queue.length > 0 || this.readOn(); first = false) {
      const work = state.queue[0]
      const stages = plan.steps[work.step].stages
      const stage = stages[work.stage]
      if (!first && !stage.joined) {
        due ||= this.careful || recorder.size > SLICE_CHARACTERS || now() > deadline
        // Python is asked only straight after a checkpoint, so a replay asks exactly the same.
        if (due || (stage.kind === 'submit' && stage.answer === 'binding')) return false
      }
      due = this.runStage(work, stage) || due
      if (++work.stage === stages.length) state.queue.shift()
    }
    if (state.halted) this.abandon('the run failed', [])
    state.batch++
    state.offset = 0
    this.careful = false
    return true
  }

  /** Queues the source's next rows or, at its very end, its last page. */
  private readOn(): boolean {
    const { reading, halted, queue } = this.run.state
    if (halted) return false
    if (!this.queueRows() && reading.open.length > 0 && (this.batch.last || reading.aborted)) {
      // Paging takes a visit with no records as the end of the source.
      queue.push(this.atPaging([]))
    }
    return queue.length > 0
  }

  /** Queues rows of the batch up to the end of a page's worth. Says whether there were any. */
  queueRows(): boolean {
    const { state, plan } = this.run
    const { reading } = state
    if (state.offset >= this.batch.rows.length || reading.aborted) return false
    const { pageSize } = plan.steps[reading.step].stages[0] as StagePlan<'read'>
    const page = Math.floor(reading.rows / pageSize)
    const rows = this.batch.rows.slice(state.offset, state.offset + pageSize - (reading.rows % pageSize))
    state.offset += rows.length
    const entries = rows.map(row => {
      const record = new Snapshot(row)
      const number = ++reading.rows
      return this.run.admit(firstKeyOf(record.read(), plan.keyField) ?? `#${number}`, record)
    })
    state.queue.push({ step: reading.step, stage: 0, page, entries })
    return true
  }

  private atPaging(entries: Entry[]): Work {
    const { step, pagesCut } = this.run.state.reading
    return { step, stage: pagingStage(this.run.plan.steps[step]), page: pagesCut, entries }
  }

  /** Says whether the stage took the blame for a lost worker. */
  private runStage(work: Work, plan: StagePlan): boolean {
    const stage = this.stages[work.step][work.stage]
    const bookkeeping = plan.errorSource === null
    const entries = bookkeeping ? work.entries : work.entries.filter(stage.takes?.bind(stage) ?? notStopped)
    const visit = new Visit(this.run, plan, work, entries)
    if (bookkeeping) {
      enterStage(-1, -1)
      stage.run(visit)
      return false
    }
    if (entries.length === 0) return false
    const [slot, firstId] = [plan.slot, entries[0].id]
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
    if (stage.failPage) stage.failPage(visit, error)
    else for (const entry of visit.entries) visit.fail(entry, [error])
  }

  private strike(work: Work): void {
    const { state, plan } = this.run
    const step = plan.steps[work.step]
    // Rows being read, pages being saved and pages further on are each numbered in their own series.
    const series = step.kind === 'source' ? `${work.step} ${work.stage < pagingStage(step)}` : 'downstream'
    const { strikes } = state
    const gap = strikes.series === series ? work.page - strikes.page : Infinity
    state.strikes = { count: gap > 1 ? 1 : strikes.count + gap, series, page: work.page }
    state.halted ||= state.strikes.count >= MAX_STRIKES
  }

  /** Marks every record still on its way. The first page's `sentIds` had already reached a responder. */
  abandon(cause: string, sentIds: number[]): void {
    const { state, plan } = this.run
    if (state.reading.open.length > 0) state.queue.push(this.atPaging(state.reading.open.splice(0)))
    let sent = new Set(sentIds)
    for (const work of state.queue.splice(0)) {
      const visit = new Visit(this.run, plan.steps[work.step].stages[work.stage], work, work.entries)
      for (const entry of work.entries) {
        const wasSent = sent.has(entry.id)
        const reason = `in flight when ${cause}${wasSent ? ', and already sent' : ''}`
        if (!entry.stopped) visit.stop(entry, 'dropped', reason, wasSent ? SENT : undefined)
        this.run.settle(work.step, entry)
      }
      sent = new Set()
    }
  }
}
