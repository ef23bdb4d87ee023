import type { Offer } from '../../generated/protocol'
import { Entry, hasOutcome, isFailed } from './entry'
import { ask, type Question } from './host'
import type { Plan } from './plan'
import { Recorder } from './recorder'
import { Libraries } from './scripts/loading'
import type { Snapshot } from './snapshot'
import type { State, Work } from './state'
import type { Visit } from './visit'

/** What the stages of one run share. */
export class Run {
  readonly recorder: Recorder
  readonly libraries = new Libraries()
  /** The file that the current batch holds in place of rows. */
  offer: Offer | null = null
  /** The page at the stage in progress, for the findings of mappers and lookups. */
  visit!: Visit
  /** A replay from any checkpoint would do exactly the same, so a user's function can be called without a new one. */
  repeatable: boolean

  constructor(
    readonly plan: Plan,
    readonly state: State,
  ) {
    this.recorder = new Recorder(state)
    this.repeatable = plan.scripts.every(script => script.repeatable)
  }

  /** Asks a user's function or table. The slot and turn let celigo_nb/engine/answer_journal.py know a replay's question. */
  ask(request: Question, records: string[]): unknown {
    request.slot = this.visit.stage.slot
    request.turn = this.state.turn
    return ask(request, records)
  }

  /** A record that the run has not seen before. */
  admit(key: string, record: Snapshot): Entry {
    const entry = new Entry(this.state.nextId++, key, record)
    this.recorder.key(entry)
    return entry
  }

  rename(entry: Entry, key: string): void {
    // A retried record stays known by the key of its error.
    if (key === entry.key || this.plan.retry) return
    entry.key = key
    this.recorder.key(entry)
  }

  /** Gives a child an identity of its own. Tracing either its key or its parent's leads through both. */
  branchOff(child: Entry, key: string): void {
    this.recorder.alias(child, key)
    child.id = this.state.nextId++
    this.recorder.alias(child, child.key)
    child.key = key
    this.recorder.key(child)
  }

  /** Starts a segment with the keys of the records on their way, so that it can be read by itself. */
  noteKeysInFlight(): void {
    const { queue, reading } = this.state
    for (const entries of [reading.open, reading.group.rows, ...queue.flatMap(work => [...work.outer, work.entries])]) {
      for (const entry of entries) this.recorder.key(entry)
    }
  }

  /** Puts pages right behind the one in progress, so that they go all the way before the next is read. */
  handOn(pages: Work[]): void {
    this.state.queue.splice(1, 0, ...pages)
  }

  /** Counts a record that is done with a step. A record that the platform loses is in none of its counts. */
  settle(step: number, entry: Entry): void {
    const totals = this.state.totals[step]
    if (entry.verdicts.length === 0 && entry.countedByChildren) return
    if (isFailed(entry)) totals.errors++
    else if (entry.verdicts.length === 0) totals.success++
    else if (hasOutcome(entry, 'ignored')) totals.ignored++
    this.recorder.settle(entry)
  }
}
