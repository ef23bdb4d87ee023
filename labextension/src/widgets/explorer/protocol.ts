// What the explorer and the kernel say to each other. The kernel's side is celigo_nb/explorer/.
//
// The model has the traits `overview` and `stale`. Rows never enter a trait: the view sends
// `{ id, ask, ...question }` as a custom message, and gets `{ id, answer }` or `{ id, error }` back.

export interface Counts {
  success: number
  ignored: number
  errors: number
  dropped: number
}

export interface StageSummary {
  /** Its number among all the flow's stages. */
  slot: number
  name: string
  input: number
  /** What else makes `output` differ from `input`, such as "3 with no results". */
  notes: string[]
  output: number
  ignored: number
  errors: number
  dropped: number
  logs: number
}

/** A way out of a step. A router has one for each branch, and any other step at most one. */
export interface Edge {
  /** A position in `steps`; null for a branch that discards. */
  to: number | null
  branch: string | null
  records: number
}

export interface StepSummary {
  name: string
  kind: 'source' | 'lookup' | 'import' | 'router' | 'script'
  /** "bound", "saved mock", "first match" and so on; may be empty. */
  remark: string
  /** A router's `dropped` includes what its discarding branches took. */
  counts: Counts
  stages: StageSummary[]
  edges: Edge[]
}

export interface Finding {
  code: string
  step: number
  slot: number
  /** The table that shows its records. */
  tab: Tab
  records: number
  message: string
  fix: string
}

export interface Overview {
  flow: string
  /** Null for a flow that has only been defined: its counts are all 0 and mean nothing, and it answers no question. */
  status: 'completed' | 'failed' | 'canceled' | null
  /** Such as "120 read" and "91 sent". */
  totals: string[]
  /** Sentences about the run as a whole. */
  remarks: string[]
  steps: StepSummary[]
  findings: Finding[]
  /** For a single hook: its first call's options and result, as text laid out to read. */
  call: { slot: number; options: string; returned: string } | null
}

export interface Traits {
  overview: Overview
  /** What has changed since the run, such as `script "orders"`. Empty while the run is current. */
  stale: string[]
}

export type Tab = 'input' | 'output' | 'ignored' | 'errors' | 'dropped' | 'logs'

export type Kind = 'string' | 'number' | 'boolean' | 'null' | 'object' | 'array' | 'absent'

export interface TableQuestion {
  slot: number
  tab: Tab
  /** One of the platform's pages, from 0; null for all. */
  page: number | null
  /** Only errors of this `ErrorGroup`. */
  group: number | null
  search: string
  sort: { column: string; descending: boolean } | null
  offset: number
  /** 100 at most. */
  limit: number
  /** A table gives 30 columns at a time. */
  columnOffset: number
}

export interface Table {
  columns: string[]
  columnCount: number
  /** `row` names the row to `record` and `value`. `key` is its trace key; logs have none. Long text is cut. */
  rows: { row: string; key: string | null; cells: [text: string, kind: Kind][] }[]
  /** Rows that match, and rows before the search. */
  total: number
  unfiltered: number
  /** The first and last of the platform's pages that reached the stage; null if none did, and for logs. */
  pages: [number, number] | null
  /** Python that gives these rows as a DataFrame. */
  expression: string
}

export type Path = (string | number)[]

/** Part of a record. Where `members` or `text` is shorter than `size`, ask `value` for the rest. */
export type Value =
  | { kind: 'object' | 'array'; size: number; members: [key: string | number, value: Value][] }
  | { kind: Exclude<Kind, 'object' | 'array' | 'absent'>; size: number; text: string }

export interface Change {
  kind: 'added' | 'changed' | 'removed'
  /** Such as `lines[0].sku`. */
  field: string
  /** As JSON, cut if long. */
  before: string | null
  after: string | null
}

export interface RowQuestion {
  slot: number
  tab: Tab
  row: string
  /** The automatic retry whose row it is; 0 or absent for the run itself. */
  attempt?: number
}

/**
 * The record to follow. A key that came from the kernel may be masked, so only one that the user typed is sent as text.
 * `near` is a position among the keys that were offered for it.
 */
export type Followed = { key: string; near?: number } | RowQuestion

export interface RecordDetail {
  key: string | null
  /** `passed`, `ignored`, `failed`, `dropped`, `added` and so on. */
  outcome: string
  /** Reasons, error messages or the log line, whole. */
  messages: string[]
  /** Into and out of the stage. For an error, `before` is the retry data. */
  before: Value | null
  after: Value | null
  /** The first 200; null unless there is both a `before` and an `after`. */
  changes: Change[] | null
  changeCount: number
}

/** Errors of one stage with the same code, message and script line. */
export interface ErrorGroup {
  group: number
  step: number
  slot: number
  code: string
  message: string
  /** `script:line`, and the text of that line. */
  location: string | null
  sourceLine: string | null
  records: number
  /** The first few. */
  keys: string[]
}

/** One record at one stage. `slot`, `row` and `attempt` name it to `record`. */
export interface Stop {
  step: string
  stage: string
  slot: number
  row: string
  attempt: number
  outcome: string
  branch: string | null
  messages: string[]
  /** Such as "sent" and its JSON, where a stage gives a whole value and no changes. */
  value: [verb: string, json: string] | null
  /** The first few. */
  changes: Change[]
  changeCount: number
}

/** A stop, the title of a copy, child or result, or a note on what is left out. */
export interface TimelineLine {
  /** How many forks it is inside. */
  depth: number
  stop: Stop | null
  title: string
  note: string
}

export interface Way {
  key: string
  lines: TimelineLine[]
  /** Positions in `Overview.steps`. */
  steps: number[]
  /** A step's position, a space, and its edge's position or "dropped". */
  links: string[]
  expression: string
  /** The same Python without the key in it, for when that is masked. */
  expressionByRow: string | null
}

export interface RetryPreview {
  /** In words: how many safe records go back in at each step, and which others might be written twice. */
  steps: string[]
  risks: string[]
  safe: number
  records: number
  withoutData: number
}

export interface RetryResult {
  status: string
  totals: string[]
  remarks: string[]
  open: number
  firstError: string | null
  expression: string
}

export interface Questions {
  retryPreview: [object, RetryPreview]
  /** Retries the run's open errors, which calls its responders. */
  retry: [{ resend: boolean }, RetryResult]
  /** For a key that no record has, the keys near it. */
  way: [Followed, Way | { near: string[] }]
  /** Slower than `way`, because it may start a worker. */
  why: [Followed, { text: string }]
  table: [TableQuestion, Table]
  record: [RowQuestion, RecordDetail]
  /** The members, or the characters of a string, from `offset` on, as many as fit in one answer. */
  value: [RowQuestion & { side: 'before' | 'after'; path: Path; offset: number }, Value]
  /** Largest first, 50 at most. */
  errors: [object, { groups: ErrorGroup[]; groupCount: number; retriable: boolean; expression: string }]
}
