// What the routing lab and celigo_nb/routing/answers.py say to each other.
import type { Path, Table, TableQuestion, Value } from '../explorer/protocol'

export interface Traits {
  /** Rises when Python edits the draft. */
  revision: number
  editors_hash: string
}

export interface Branch {
  /** Stays the same through renames and moves. */
  key: number
  name: string
  condition: string
}

export interface Draft {
  branches: Branch[]
  allMatching: boolean
  byScript: boolean
  script: string
}

export interface Count {
  now: number
  /** Null for a branch that the run did not have. */
  inRun: number | null
}

export interface BranchResult extends Count {
  key: number
  /** With those that an earlier branch takes. */
  matches: number
  steps: string[]
  /** Its one step is an import that the lab makes. */
  added: boolean
  /** Why the condition cannot be read. The counts are then those of the last that could. */
  problem: string | null
  nameProblem: string | null
  remark: string | null
}

export interface Result {
  branches: BranchResult[]
  unrouted: Count
  failed: Count
  overlaps: { keys: [number, number]; records: number }[]
  /** Branches that the draft lacks, and that had steps. */
  removed: { key: number; steps: string[] }[]
  scriptProblem: string | null
  nextKey: number
}

export interface Opened {
  flow: string
  router: string
  /** For a router that the flow does not have yet, the step that it goes before. */
  newBefore: string | null
  scriptName: string
  records: number
  opening: Draft
  draft: Draft
  result: Result
}

export interface Applied {
  cell: string | null
  scriptCell: string | null
  json: string
  warning: string
}

/** One key stands for what a branch takes, and two for what matches both. */
export type Group = 'all' | 'unrouted' | 'failed' | number[]

export interface Completion {
  /** The end of the text before the cursor that an option replaces. */
  typed: string
  options: [text: string, detail: string][]
}

export interface Questions {
  editors: [object, { source: string }]
  open: [object, Opened]
  edit: [{ draft: Draft }, Result]
  apply: [{ draft: Draft }, Applied]
  complete: [{ before: string }, Completion]
  /** `version` only tells one result from the next. */
  sample: [
    { group: Group; sort: TableQuestion['sort']; offset: number; version: number },
    Pick<Table, 'columns' | 'rows' | 'total'> & { offset: number; size: number },
  ]
  value: [{ row: string; path: Path; offset: number }, Value]
}
