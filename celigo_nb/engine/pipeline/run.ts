import type { Plan } from './plan'
import { Recorder } from './recorder'
import { Realm } from './scripts/realm'
import type { Snapshot } from './snapshot'
import { Entry, hasOutcome, type State } from './state'

/** What the stages of one run share. */
export class Run {
  readonly recorder = new Recorder()
  readonly realm = new Realm()

  constructor(
    readonly plan: Plan,
    readonly state: State,
  ) {}

  /** A record that the run has not seen before. */
  admit(key: string, record: Snapshot): Entry {
    const entry = new Entry(this.state.nextId++, key, record)
    this.recorder.key(entry)
    return entry
  }

  /** Puts pages right behind the one in progress, so that they go all the way before the next is read. */
  handOn(pages: { step: number; stage?: number; page: number; entries: Entry[] }[]): void {
    this.state.queue.splice(1, 0, ...pages.map(work => ({ stage: 0, ...work })))
  }

  /** Closes a record's account at a step. A record that the platform loses is in none of its counts. */
  settle(step: number, entry: Entry): void {
    const totals = this.state.totals[step]
    if (entry.verdicts.length === 0) totals.success++
    else if (hasOutcome(entry, 'failed')) totals.errors++
    else if (hasOutcome(entry, 'ignored')) totals.ignored++
    this.recorder.settle(entry)
  }
}
