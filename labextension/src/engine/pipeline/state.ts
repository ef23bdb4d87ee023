// Everything that a run carries from one stage to the next. It is plain data, so that Python can keep a
// copy at each checkpoint and hand it to a new worker.
import type { Entry } from './entry'
import type { Watched } from './field-watch'
import type { Mixup } from './rules/mixups'

/** A page at a step, and the stage that it goes through next. */
export interface Work {
  step: number
  stage: number
  page: number
  entries: Entry[]
  /** The records that `entries` stand in for, innermost last. */
  outer: Entry[][]
  /** No later row may join these in a group or a page: they end a source, a file or a webhook's page. */
  last: boolean
}

export function newWork(step: number, page: number, entries: Entry[], stage = 0): Work {
  return { step, stage, page, entries, outer: [], last: false }
}

export const positionsIn = (work: Work) => new Map(work.entries.map((entry, at) => [entry, at]))

/** Puts children or lookup results in the place of the page's records, for the stages that follow. */
export function descend(work: Work, standIns: Entry[]): void {
  work.outer.push(work.entries)
  work.entries = standIns
}

/** Undoes `descend`, and gives the children or results by the position of their record. */
export function ascend(work: Work): Map<number, Entry[]> {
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

interface StepTotals {
  success: number
  ignored: number
  errors: number
  pages: number
}

/** Where the source being read has got to. */
interface Reading {
  step: number
  rows: number
  pagesRead: number
  /** Records that have reached the stage `only`. */
  offered: number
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
  /** Stages begun so far, counting joined ones as one. A checkpoint lies between two turns. */
  turn: number
  nextId: number
  /** Events recorded so far. */
  events: number
  /** Pages that have left any source. */
  pagesSaved: number
  /** Pages in a row that cost a worker, and the last of them. */
  lostPages: { count: number; series: string; page: number }
  halted: boolean
  totals: StepTotals[]
  /** By slot: records answered by a mock or the placeholder, and lines logged. */
  answered: Record<number, number>
  logged: Record<number, number>
  /** By slot, kind and field: the first mix-up in a stage's rules, and how many records had one. */
  mixups: Record<string, Mixup & { slot: number; records: number }>
  /** By slot: the paths that have found nothing so far. */
  reads: Record<number, Watched>
  /** By "slot branch": the records that a branch lost to an earlier one. Null once it has taken any itself. */
  shadows: Record<string, { by: number; records: number } | null>
  /** By step: a file import's latest file, and whether any record has been written. */
  files: Record<number, { number: number; name: string; records: number; written: boolean }>
  /** The last source has been read to its end, and `postAggregate` queued. */
  aggregated: boolean
  /** Records by finding code, then by slot. */
  findings: Record<string, Record<number, number>>
  /** By "code slot": the first example of a finding that quotes one. */
  examples: Record<string, string>
}

export const startReading = (step: number): Reading => ({
  step,
  rows: 0,
  pagesRead: 0,
  offered: 0,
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
    turn: 0,
    nextId: 0,
    events: 0,
    pagesSaved: 0,
    lostPages: { count: 0, series: '', page: 0 },
    halted: false,
    totals: Array.from({ length: steps }, () => ({ success: 0, ignored: 0, errors: 0, pages: 0 })),
    answered: {},
    logged: {},
    mixups: {},
    reads: {},
    shadows: {},
    files: {},
    aggregated: false,
    findings: {},
    examples: {},
  }
}
