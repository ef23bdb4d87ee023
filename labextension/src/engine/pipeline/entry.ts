// A record on its way, and what has become of it so far.
import type { Reason } from '../../generated/protocol'
import type { RecordError } from './fault'
import { heartbeat } from './host'
import type { Json } from './json'
import type { StagePlan } from './plan'
import { Snapshot } from './snapshot'

/** Why a stage did not pass a record on. `unknown` is a record that could not be followed through a hook. */
export interface Verdict {
  slot: number
  page: number
  outcome: 'ignored' | 'failed' | 'dropped' | 'unknown'
  record: Snapshot | null
  /** A code, and what fills the gaps in its words: see celigo_nb/flows/reasons.py. */
  reason?: Reason
  about?: string[]
  errors?: RecordError[]
  /** What the errors were before `preSavePage` returned its own version of them. */
  original?: RecordError[]
  /** After a page hook's throw: the options, as JSON, that would put this record to it alone. */
  alone?: string
}

/** What an existence search found, and what is therefore done with the record. */
export type Existing = {
  recordType: string
  criteria: string
  matches: number
  /** The ids of the first matches. */
  found: Json[]
  action: StagePlan<'findExisting'>['ifFound']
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
  /** The answer to each NetSuite or Salesforce search that was made for it. */
  searched: Record<string, Snapshot> | null = null
  /** An `Existing`, once the step's existence search has been made. */
  existing: Snapshot | null = null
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
  /** On a composite import, the number of the request that it goes in. */
  operation = 0
  /** What the `dataURITemplate` of its source, and of this import, gave for it. */
  exportDataURI: string | undefined = undefined
  importDataURI: string | undefined = undefined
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

  /** The record before any mapping: as `preMap` left it, or else as it entered the step. */
  get source(): Snapshot {
    return this.unmapped ?? this.entered
  }

  /** An entry that stands in for this one, under its identity. */
  derive(record: Snapshot, parent: number, retryData = record): Entry {
    const derived = new Entry(this.id, this.key, retryData, this.latest)
    derived.current = record
    derived.parent = parent
    derived.unit = this.unit ??= this.latest
    derived.child = this.child
    derived.exportDataURI = this.exportDataURI
    return derived
  }

  /** The entry that takes the record into the next step. */
  onward(record = this.current): Entry {
    const next = new Entry(this.id, this.key, record, this.latest)
    next.exportDataURI = this.exportDataURI
    return next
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
