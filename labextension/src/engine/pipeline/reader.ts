// Takes a source's rows into the run, a page's worth at a time.
import type { Feed, Offer } from '../../generated/protocol'
import type { Entry } from './entry'
import { parse } from './json'
import type { StagePlan, Step } from './plan'
import type { Run } from './run'
import { Snapshot } from './snapshot'
import { newWork, startReading } from './state'
import { firstKeyOf } from './trace-key'

type Batch = Partial<Omit<Feed, 'rows'>> & { step: number; rows: string[] }

export const stageOf = (step: Step, ...kinds: string[]) => step.stages.findIndex(stage => kinds.includes(stage.kind))

export class Reader {
  private batch: Batch = { step: -1, rows: [] }

  constructor(private readonly run: Run) {}

  feed(batch: Batch): void {
    this.run.offer = batch.isOffer ? (parse(batch.rows.pop()!) as Offer) : null
    this.batch = batch
    if (this.run.state.reading.step !== batch.step) this.run.state.reading = startReading(batch.step)
    // Depth first: all of one file has gone through before the next is fed.
    if (batch.fileMeta) this.step.variables.fileMeta = batch.fileMeta
  }

  private get step(): Step {
    return this.run.plan.steps[this.run.state.reading.step]
  }

  /** Queues the source's next rows or, at its very end, what still waits for more. Says whether it did. */
  readOn(): boolean {
    const { reading, halted, queue } = this.run.state
    if (halted) return false
    if (!this.queueRows() && !this.queueFileWork() && !reading.closed && (this.batch.last || reading.aborted)) {
      reading.closed = true
      const stage = reading.rows === 0 ? 0 : stageOf(this.step, 'group', 'cutPages')
      if (stage >= 0) queue.push({ ...newWork(reading.step, this.page, [], stage), last: true })
    }
    if (queue.length === 0 && reading.closed) this.queueAggregation()
    return queue.length > 0
  }

  private queueAggregation(): void {
    const { state, plan } = this.run
    const toRead = plan.steps.slice(state.reading.step + 1).some(step => step.kind === 'source' && !step.idle)
    if (state.aggregated || toRead) return
    state.aggregated = true
    plan.steps.forEach((step, number) => {
      const stage = stageOf(step, 'postAggregate')
      if (stage >= 0 && state.files[number]?.written) state.queue.push({ ...newWork(number, 0, [], stage), last: true })
    })
  }

  /** Queues the file on offer or, at a file's end, what waits: no group or page spans two files. */
  private queueFileWork(): boolean {
    const { state, offer } = this.run
    const { reading } = state
    if (!(offer || this.batch.endsFile) || state.offset > this.batch.rows.length || reading.aborted) return false
    state.offset++
    const stage = offer
      ? this.step.stages.findIndex(each => each.slot === offer.slot)
      : stageOf(this.step, 'group', 'cutPages')
    state.queue.push({ ...newWork(reading.step, this.page, [], stage), last: !offer })
    return true
  }

  private get read(): StagePlan<'read'> {
    return this.step.stages[stageOf(this.step, 'read')] as StagePlan<'read'>
  }

  /** Counted from 0: the page of the rows that were read last. */
  private get page(): number {
    return Math.max(this.run.state.reading.pagesRead - 1, 0)
  }

  /** Takes rows of the batch up to the end of a page's worth. A webhook's line is a whole page: see engine/feed.py. */
  private takeRows(): string[] {
    const { state } = this.run
    const { inPages, pageSize } = this.read
    const begun = inPages ? 0 : state.reading.rows % pageSize
    if (begun === 0) state.reading.pagesRead++
    const lines = this.batch.rows.slice(state.offset, state.offset + (inPages ? 1 : pageSize - begun))
    state.offset += lines.length
    return inPages ? lines[0].split('\t') : lines
  }

  /** Queues rows of the batch up to the end of a page's worth. Says whether there were any. */
  private queueRows(stage?: number): boolean {
    const { state, plan } = this.run
    const { reading } = state
    if (state.offset >= this.batch.rows.length || reading.aborted) return false
    if (plan.retry) {
      state.offset += reenter(this.run, this.batch.rows.slice(state.offset, state.offset + this.read.pageSize))
      return true
    }
    const before = reading.rows
    const entries = this.takeRows().map(row => {
      const record = new Snapshot(row)
      const number = ++reading.rows
      return this.run.admit(firstKeyOf(record.read(), plan.keyField) ?? `#${number}`, record)
    })
    // Only the first rows pass the source's request.
    const work = newWork(reading.step, this.page, entries, stage ?? (before && stageOf(this.step, 'read')))
    work.last = this.read.inPages
    state.queue.push(work)
    return true
  }

  /** Queues, for a run that is being cut short, the records that wait and optionally the rest of the batch. */
  queueLeftovers(restOfBatch: boolean): void {
    const { reading, queue } = this.run.state
    const waiting = (kind: string, entries: Entry[]) => {
      if (entries.length > 0)
        queue.push(newWork(reading.step, reading.pagesCut, entries.splice(0), stageOf(this.step, kind)))
    }
    waiting('cutPages', reading.open)
    waiting('group', reading.group.rows)
    while (restOfBatch && this.batch.step >= 0 && this.queueRows(stageOf(this.step, 'read')));
  }
}

/** In a retry, each row says where its record goes back in. celigo_nb/workspace/retries/ writes them. */
type RetryRow = [
  step: number,
  stage: number,
  batch: number,
  key: string,
  record: string,
  children: Entry['retriedChildren'],
]

/** Queues, as one page, the leading rows of one batch that go in at the same stage. Says how many those are. */
function reenter(run: Run, texts: string[]): number {
  const { state, plan } = run
  const [step, stage, batch] = parse(texts[0]) as RetryRow
  const entries: Entry[] = []
  for (const text of texts) {
    const [ownStep, ownStage, ownBatch, key, record, children] = parse(text) as RetryRow
    if (ownStep !== step || ownStage !== stage || ownBatch !== batch) break
    const entry = run.admit(key, new Snapshot(record))
    // It has no event yet to be known by.
    entry.unit = -2 - entry.id
    entry.retriedChildren = children
    entries.push(entry)
  }
  const atSource = plan.steps[step].kind === 'source'
  const page = atSource ? state.reading.pagesCut : state.pagesSaved++
  state.queue.push({ ...newWork(step, page, entries, stage), last: atSource })
  state.reading.rows += entries.length
  return entries.length
}
