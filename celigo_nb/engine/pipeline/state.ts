// Everything that a run carries from one stage to the next. It is plain data, so that Python can keep a
// copy at each checkpoint and hand it to a new worker.
import type { RecordError } from './fault'
import { heartbeat } from './host'
import type { Mixup } from './rules/mixups'
import { Snapshot } from './snapshot'

/** Why a stage did not pass a record on. `unknown` is a record that could not be followed through a hook. */
export interface Verdict {
  slot: number
  page: number
  outcome: 'ignored' | 'failed' | 'dropped' | 'unknown'
  record: Snapshot | null
  reason?: string
  errors?: RecordError[]
  /** After a page hook's throw: the options, as JSON, that would put this record to it alone. */
  alone?: string
}

/** A record on its way through one step. */
export class Entry {
  /** What the next stage works on; on an import, the request being built. */
  current: Snapshot
  /** What mapping started from. */
  unmapped: Snapshot | null = null
  response: Snapshot | null = null
  /** What the step's live lookups found for it. */
  lookedUp: { name: string; results: Snapshot }[] | null = null
  /** Out of this step's remaining stages. */
  stopped = false
  /** Turned away by the step's filter, so that response mapping merges nothing. */
  filtered = false
  /** It reached the destination, whatever that said. */
  submitted = false
  /** The destination has accepted it. */
  written = false
  /** Its latest row in the recorder's current segment. */
  event = -1
  /** Final only when the record leaves the step: `preSavePage` and `postSubmit` can overrule them. */
  verdicts: Verdict[] = []
  /** For a child or a lookup result: the position of its record on the page that it stands in for. */
  parent = -1
  /** The errors of its children or lookup results, which fail it too. */
  childErrors: RecordError[] | null = null
  countedByChildren = false
  /** On a file import, the number of its file. */
  file = -1
  /** What a record shares with its children and lookup results, so that their errors are retried as one. */
  unit: number | null = null
  /** For a child, and its lookup results: its position among its record's children. */
  child: number | undefined = undefined
  /** In a retry: the children that failed, by position. The others are not sent again. */
  retriedChildren: [position: number, record: string][] | null = null

  constructor(
    public id: number,
    public key: string,
    /** The record as it entered the step, which is its retry data. */
    public entered: Snapshot,
    /** The number, in the whole run, of the event that its next follows from. Copies and children share an id. */
    public latest = -1,
  ) {
    this.current = entered
  }

  /** An entry that stands in for this one, under its identity. */
  derive(record: Snapshot, parent: number, retryData = record): Entry {
    const derived = new Entry(this.id, this.key, retryData, this.latest)
    derived.current = record
    derived.parent = parent
    derived.unit = this.unit ??= this.latest
    derived.child = this.child
    return derived
  }

  /** Only what differs from a new entry, since a checkpoint holds every record on its way. */
  toJSON(): SavedEntry {
    heartbeat()
    const fresh = new Entry(this.id, this.key, this.entered, this.latest)
    if (this.verdicts.length === 0) fresh.verdicts = this.verdicts
    fresh.event = this.event
    const changed = Object.entries(this).filter(([name, value]) => value !== fresh[name as keyof Entry])
    return { $entry: [this.id, this.key, this.entered.text, this.latest], ...Object.fromEntries(changed) }
  }
}

interface SavedEntry {
  $entry: [id: number, key: string, entered: string, latest: number]
}

/** Makes entries and snapshots again, for `JSON.parse` of a saved state. */
export function revive(_key: string, value: unknown): unknown {
  const saved = value as Partial<SavedEntry & { $snapshot: string }> | null
  if (saved?.$snapshot !== undefined) return new Snapshot(saved.$snapshot)
  if (saved?.$entry === undefined) return value
  const { $entry, ...changed } = saved
  return Object.assign(new Entry($entry[0], $entry[1], new Snapshot($entry[2]), $entry[3]), changed)
}

export const hasOutcome = (entry: Entry, outcome: Verdict['outcome']): boolean =>
  entry.verdicts.length > 0 && entry.verdicts.some(verdict => verdict.outcome === outcome)

export const isFailed = (entry: Entry): boolean => entry.childErrors !== null || hasOutcome(entry, 'failed')

export const errorsOf = (entry: Entry): RecordError[] =>
  (entry.childErrors ?? []).concat(entry.verdicts.flatMap(verdict => verdict.errors ?? []))

/** A page at a step, and the stage that it goes through next. */
export interface Work {
  step: number
  stage: number
  page: number
  entries: Entry[]
  /** The records that `entries` stand in for, innermost last. */
  outer: Entry[][]
  /** The source has no more rows. */
  last: boolean
}

export function newWork(step: number, page: number, entries: Entry[], stage = 0): Work {
  return { step, stage, page, entries, outer: [], last: false }
}

export function descend(work: Work, standIns: Entry[]): void {
  work.outer.push(work.entries)
  work.entries = standIns
}

/** Undoes `descend`, and gives the stand-ins by the position of their record. */
export function resurface(work: Work): Map<number, Entry[]> {
  const standIns = Map.groupBy(work.entries, entry => entry.parent)
  work.entries = work.outer.pop()!
  return standIns
}

export interface OpenGroup {
  key: string | null
  rows: Entry[]
  bytes: number
}

export const emptyGroup = (): OpenGroup => ({ key: null, rows: [], bytes: 0 })

export interface StepTotals {
  success: number
  ignored: number
  errors: number
  pages: number
}

/** Where the source being read has got to. */
export interface Reading {
  step: number
  rows: number
  /** Records waiting for their page to fill, with the failed ones that the page will report. */
  open: Entry[]
  group: OpenGroup
  pagesCut: number
  aborted: boolean
  closed: boolean
}

export interface State {
  /** The batch of rows being read, and how many of them have been. */
  batch: number
  offset: number
  reading: Reading
  /** Depth first: the head runs until its step is done, and what it hands on goes right behind it. */
  queue: Work[]
  nextId: number
  /** Events recorded so far. */
  events: number
  /** Pages that have left any source. */
  pagesSaved: number
  /** Pages in a row that cost a worker, and the last of them. */
  strikes: { count: number; series: string; page: number }
  halted: boolean
  totals: StepTotals[]
  /** By slot: records answered by a mock or the placeholder, and lines logged. */
  answered: Record<number, number>
  logged: Record<number, number>
  /** By slot: the first mix-up of text and numbers in its rules, and how many records had one. */
  mixups: Record<number, Mixup & { records: number; lastId: number }>
  /** By "slot branch": the records that a branch lost to an earlier one. Null once it has taken any itself. */
  shadows: Record<string, { by: number; records: number } | null>
  /** By step: a file import's latest file, and whether any record has been written. */
  files: Record<number, { number: number; name: string; records: number; written: boolean }>
  /** The last source has been read to its end, and `postAggregate` queued. */
  aggregated: boolean
  /** Records by finding code, then by slot. */
  findings: Record<string, Record<number, number>>
}

export const startReading = (step: number): Reading => ({
  step,
  rows: 0,
  open: [],
  group: emptyGroup(),
  pagesCut: 0,
  aborted: false,
  closed: false,
})

export function initialState(steps: number): State {
  return {
    batch: 0,
    offset: 0,
    reading: startReading(-1),
    queue: [],
    nextId: 0,
    events: 0,
    pagesSaved: 0,
    strikes: { count: 0, series: '', page: 0 },
    halted: false,
    totals: Array.from({ length: steps }, () => ({ success: 0, ignored: 0, errors: 0, pages: 0 })),
    answered: {},
    logged: {},
    mixups: {},
    shadows: {},
    files: {},
    aggregated: false,
    findings: {},
  }
}
