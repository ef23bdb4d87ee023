import type { Entry, Verdict } from './entry'
import { errorOf, type RecordError } from './fault'
import { heartbeat } from './host'
import type { StagePlan } from './plan'
import type { Run } from './run'
import { MAX_BYTES, type Snapshot } from './snapshot'
import type { Work } from './state'

/** What runs one stage of the plan. Each kind has a function in stages/ that makes one. */
export interface Stage {
  /** Which of the page's records the stage works on. By default, those not stopped. */
  takes?(entry: Entry): boolean
  /** In place of `takes`, for a stage that works on other records than the page's own. */
  select?(work: Work): Entry[]
  /** It runs even when it takes no record. */
  runsEmpty?: boolean
  run(visit: Visit): void
  /** For a page hook: its own options for a page that holds only this record. */
  optionsAlone?(entry: Entry, work: Work): object
  /** What becomes of the records when the whole page fails. By default, each fails with `error`. */
  failPage?(visit: Visit, error: RecordError): void
}

/** A stage that works on one record at a time, so that a fault fails only that record. */
export function perRecord(work: (entry: Entry, visit: Visit) => void): Stage {
  return { run: visit => visit.each(entry => work(entry, visit)) }
}

/** The mark on the event of a record that went into something else: a group, a batch, a lookup's answer. */
const ABSORBED = -2
/** The mark on the event of a record that reached the destination. */
export const SENT = 0

export function tooLargeError(bytes: number): RecordError {
  const message = `The record is ${bytes} bytes, over the limit of 5 MB (${MAX_BYTES} bytes).`
  return { code: 'record_too_large', message, source: 'internal' }
}

/** One page at one stage. A stage says here, for each record that it takes, what became of it. */
export class Visit {
  private noticed?: Map<string, Set<Entry>>

  constructor(
    readonly run: Run,
    readonly stage: StagePlan,
    readonly work: Work,
    readonly entries: Entry[],
  ) {}

  event(entry: Entry, input: Snapshot | null, output: Snapshot | null, mark?: number): void {
    heartbeat()
    this.run.recorder.event(this.stage.slot, this.work.page, entry, input, output, mark)
  }

  /** Counts records that the stage makes (copies, children, what a hook adds), less those that it merges. */
  added(count = 1): void {
    this.run.recorder.tally(this.stage.slot).added += count
  }

  absorb(entry: Entry): void {
    this.event(entry, entry.current, null, ABSORBED)
    this.added(-1)
  }

  addVerdict(entry: Entry, verdict: Omit<Verdict, 'slot' | 'page'>): void {
    entry.verdicts.push({ slot: this.stage.slot, page: this.work.page, ...verdict })
  }

  /** Adds errors to the record, without stopping it or writing an event. */
  addErrors(entry: Entry, errors: RecordError[], retryData: Snapshot | null = entry.entered): void {
    const sourced: RecordError[] = []
    for (const first of errors) {
      for (const error of [first, ...(first.more ?? [])]) {
        const { code, message, source, location, stack, status, classification, rendered } = error
        const from = source ?? this.stage.errorSource!
        sourced.push({ code, message, source: from, location, stack, status, classification, rendered })
      }
    }
    this.addVerdict(entry, { outcome: 'failed', record: retryData, errors: sourced })
    if (entry.written) this.finding('error-after-write')
  }

  /** Passes the record on as `output`, unless that has outgrown the size limit. */
  pass(entry: Entry, output = entry.current, input: Snapshot | null = entry.current): void {
    if (output.tooLarge) return this.fail(entry, [tooLargeError(output.bytes)], input)
    this.event(entry, input, output)
    entry.current = output
  }

  fail(entry: Entry, errors: RecordError[], input: Snapshot | null = entry.current): void {
    this.event(entry, input, null)
    this.addErrors(entry, errors)
    entry.stopped = true
  }

  /** Fails the file that a stage works on in place of records, and with it the run. */
  halt(error: RecordError): void {
    this.fail(this.entries[0], [error])
    this.run.settle(this.work.step, this.entries[0])
    this.run.state.halted = true
  }

  stop(entry: Entry, outcome: Verdict['outcome'], reason: Verdict['reason'], about?: string[], mark?: number): void {
    this.event(entry, entry.current, null, mark)
    this.addVerdict(entry, { outcome, record: entry.current, reason, about })
    entry.stopped = true
  }

  /** Runs `work` on each record. A fault fails that record only, by default through `fail`. */
  each(work: (entry: Entry) => void, entries = this.entries, fail?: (entry: Entry, error: RecordError) => void): void {
    for (const entry of entries) {
      try {
        work(entry)
      } catch (thrown) {
        if (fail) fail(entry, errorOf(thrown))
        else this.fail(entry, [errorOf(thrown)])
      }
    }
  }

  failAll(error: RecordError): void {
    for (const entry of this.entries) this.fail(entry, [error])
  }

  /** A finding that one record can meet several times, and that counts it once. */
  findingFor(entry: Entry, code: string, example: string): void {
    this.noticed ??= new Map<string, Set<Entry>>()
    const entries = this.noticed.get(code) ?? new Set<Entry>()
    if (!entries.has(entry)) this.finding(code, 1, example)
    this.noticed.set(code, entries.add(entry))
  }

  finding(code: string, records = 1, example?: string): void {
    if (example !== undefined) this.run.state.examples[`${code} ${this.stage.slot}`] ??= example
    const bySlot = (this.run.state.findings[code] ??= {})
    bySlot[this.stage.slot] = (bySlot[this.stage.slot] ?? 0) + records
  }
}
