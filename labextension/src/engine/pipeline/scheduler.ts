// Moves pages through stages, one stage at a time, and decides when to stop for a checkpoint.
import type { Abandon, Blame } from '../../generated/protocol'
import { type Entry, isFailed } from './entry'
import { Environment } from './environment'
import { errorOf, type RecordError } from './fault'
import { watchingFields } from './field-watch'
import { ask, enterStage } from './host'
import { stringify } from './json'
import { notePageInputs } from './page-inputs'
import type { StageKind, StagePlan } from './plan'
import { type Reader, stageOf } from './reader'
import type { Run } from './run'
import { isStandIn } from './scripts/stand-in'
import * as stageFunctions from './stages'
import { Snapshot } from './snapshot'
import { newWork, type Work } from './state'
import { SENT, type Stage, Visit } from './visit'

/** `tsc` fails here while a kind of stage has no function. */
export const BUILDERS: { [Kind in StageKind]: (plan: StagePlan<Kind>, environment: Environment) => Stage } =
  stageFunctions

const SLICE_MS = 50
const SLICE_CHARACTERS = 4_000_000
const MAX_LOST_PAGES = 3
const now = Date.now

const notStopped = (entry: Entry) => !entry.stopped

export class Scheduler {
  private readonly stages: Stage[][]
  private deadline = 0

  constructor(
    private readonly run: Run,
    private readonly reader: Reader,
    private blame: Blame[],
    /** After a crash with no known cause: announce each stage and checkpoint often, to catch the next. */
    private careful: boolean,
    /** The turn in which a lost worker last asked a user's function. Up to there, all must go as it did. */
    public replayTo: number | null = null,
  ) {
    // What is blamed depends on when a worker was lost.
    if (careful || blame.length > 0) run.repeatable = false
    this.stages = run.plan.steps.map((step, number) => {
      const environment = new Environment(run, step, number)
      const build = (plan: StagePlan) => BUILDERS[plan.kind as StageKind](plan as never, environment)
      return step.stages.map(plan => watchingFields(build(plan), plan, environment))
    })
  }

  /** The work since the last checkpoint took so long that an interrupt must not wait for its replay. */
  get wasSlow(): boolean {
    return now() > this.deadline + SLICE_MS
  }

  private get replaying(): boolean {
    return this.replayTo !== null && this.run.state.turn < this.replayTo
  }

  /** Works up to the start of the turn `replayTo`. Says whether the batch was finished first. */
  catchUp(): boolean {
    if (this.advance(true)) return true
    this.replayTo = null
    return false
  }

  /** Works until a checkpoint is due. Says whether the batch is finished. */
  advance(catchingUp = false): boolean {
    const { state, recorder, plan } = this.run
    const deadline = (this.deadline = now() + SLICE_MS)
    let due = false
    for (let first = true; state.queue.length > 0 || this.reader.readOn(); first = false) {
      const work = state.queue[0]
      const stages = plan.steps[work.step].stages
      const stage = stages[work.stage]
      if (!stage.joined) {
        if (catchingUp) {
          if (state.turn + 1 === this.replayTo) return false
        } else if (!first) {
          due ||= (this.careful && !this.replaying) || recorder.size > SLICE_CHARACTERS || now() > deadline
          // A replay must come to the same question, and only a checkpoint makes sure of that where results vary.
          if (due || (stage.asksPython && !this.run.repeatable)) return false
        }
        state.turn++
      }
      due = this.runStage(work, stage) || due
      if (++work.stage === stages.length) state.queue.shift()
    }
    if (state.halted) {
      this.reader.queueLeftovers(false)
      markInFlight(this.run, 'failed', [])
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
    const visit = (this.run.visit = new Visit(this.run, plan, work, entries))
    if (bookkeeping) {
      enterStage(-1, -1)
      stage.run(visit)
      return false
    }
    if (entries.length === 0 && !stage.runsEmpty) return false
    const [slot, firstId] = [plan.slot, entries[0]?.id ?? -1]
    // Records of this page may have been sent since, so it must not fail now.
    const blame = this.replaying ? undefined : this.blame.find(each => each.slot === slot && each.firstId === firstId)
    notePageInputs(visit, blame !== undefined)
    if (blame) {
      this.blame = this.blame.filter(each => each !== blame)
      this.failPage(stage, visit, { code: 'script_error', message: blame.message })
      this.countLostPage(work)
      return true
    }
    enterStage(slot, firstId)
    if (this.careful && !this.replaying) ask({ kind: 'entering', slot, firstId })
    try {
      stage.run(visit)
    } catch (thrown) {
      this.failPage(stage, visit, errorOf(thrown))
    }
    return false
  }

  private failPage(stage: Stage, visit: Visit, error: RecordError): void {
    const { entries, work } = visit
    const threw = error.code === 'script_error' && entries.length > 1 && !isStandIn(visit.stage)
    const alone = threw && stage.optionsAlone ? entries.map(entry => stringify(stage.optionsAlone!(entry, work))) : []
    if (stage.failPage) stage.failPage(visit, error)
    else visit.failAll(error)
    alone.forEach((options, at) => (entries[at].verdicts.at(-1)!.alone = options))
  }

  private countLostPage(work: Work): void {
    const { state, plan } = this.run
    const step = plan.steps[work.step]
    // Rows being read, pages being saved and pages further on are each numbered in their own series.
    const series = step.kind === 'source' ? `${work.step} ${work.stage < stageOf(step, 'cutPages')}` : 'downstream'
    const { lostPages } = state
    const gap = lostPages.series === series ? work.page - lostPages.page : Infinity
    state.lostPages = { count: gap > 1 ? 1 : lostPages.count + gap, series, page: work.page }
    state.halted ||= state.lostPages.count >= MAX_LOST_PAGES
  }
}

/** Lists records that reached a responder in work that is lost, and that no replay could do again. */
export function markSent(run: Run, unplaced: Abandon['unplaced']): void {
  for (const { step, slot, key, record } of unplaced) {
    const entry = run.admit(key, new Snapshot(record))
    const stage = run.plan.steps[step].stages.find(each => each.slot === slot)!
    const visit = new Visit(run, stage, newWork(step, run.state.pagesSaved, [entry]), [entry])
    visit.stop(entry, 'dropped', 'sent-in-lost-work', [], SENT)
    run.settle(step, entry)
  }
}

/** Marks every queued record as in flight. Those at `sentPositions` of the first page had reached a responder. */
export function markInFlight(run: Run, cause: Abandon['cause'], sentPositions: number[]): void {
  const queue = run.state.queue.splice(0)
  const sent = new Set(sentPositions.map(position => queue[0]?.entries[position]))
  const stop = (work: Work, stage: number, entry: Entry) => {
    const visit = new Visit(run, run.plan.steps[work.step].stages.at(stage)!, work, [entry])
    if (sent.has(entry)) visit.stop(entry, 'dropped', `run-${cause}-after-sending`, [], SENT)
    else visit.stop(entry, 'dropped', `run-${cause}`)
  }
  for (const work of queue) {
    const { kind, stages } = run.plan.steps[work.step]
    const { next, proceedOnFailure } = stages.at(-1) as StagePlan<'exit'>
    const passesOn = next !== null && kind !== 'source'
    // The step's own records come first, then the children or lookup results that stand in for them.
    const levels = [...work.outer, work.entries]
    const done = stages.slice(0, work.stage).map(stage => stage.kind)
    const holdsResults = done.includes('findResults') && !done.includes('collectResults')
    for (const entries of levels.toReversed()) {
      for (const entry of entries) {
        if (!entry.stopped) stop(work, entries === work.entries ? work.stage : -1, entry)
        else if (entries === levels[0] && passesOn && (proceedOnFailure || !isFailed(entry))) {
          // It is done with this step, but the next was still to get it, as it entered this one.
          entry.current = entry.entered
          stop(work, -1, entry)
        }
        // A lookup counts incoming records, not their results.
        if (holdsResults && entries === work.entries) run.recorder.settle(entry)
        else run.settle(work.step, entry)
      }
    }
  }
}
