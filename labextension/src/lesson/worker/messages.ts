// What the page and the worker say to each other.
import type { Value } from '../../generated/explorer'
import type { LiveCell, LiveKit, MarkingModel } from '../../generated/live'
import type { ReplayPage } from '../../generated/protocol'

/** What became of one record. */
export interface Fate {
  key: string
  /** The worst that happened to it. An `unanswered` record was sent, and the lesson has no answer to it. */
  outcome: 'passed' | 'failed' | 'ignored' | 'dropped' | 'unanswered'
  /** Such as "sent", "sent down Retail" or "failed with DUPLICATE". */
  description: string
  /** The error's message, or why it was ignored or dropped. It may be empty. */
  reason: string
  /** As it was read. Null for a record that the hook made. */
  record: Value | null
  /** What was sent or passed on. */
  results: Value[]
  /** Whether the hook was given it, so that it can be debugged. */
  called: boolean
}

export interface Finding {
  code: string
  step: string
  records: number
  message: string
  fix: string
}

export interface LogEntry {
  level: string
  message: string
  /** Such as "hook:3". */
  location: string
  key: string | null
}

export interface RunResult {
  /** The hook's first call, if it had any. `returned` is a text for `undefined`, and null if it threw. */
  call: { options: Value; returned: Value | string | null } | null
  fates: Fate[]
  logs: LogEntry[]
  findings: Finding[]
  /** Such as that some requests have no recorded answer. */
  remarks: string[]
  /** For an exercise. Its texts are cut to their limits. */
  marking: MarkingModel | null
}

/** Why the code could not load. `line` counts from 1, and `column` from 0. */
export interface Refusal {
  problem: string
  line: number | null
  column: number | null
}

/** The pages that the hook was given, with what came of each. The page keeps them only to hand them back. */
export interface Calls {
  pages: { page: ReplayPage; outputs: [id: number, output: string | null, mark: number][] }[]
  records: string[]
  failedIds: number[]
}

export interface Request {
  kit: Omit<LiveKit, 'worker'>
  cell: LiveCell
  code: string
  /** In place of a run: the record to replay. */
  debug?: { key: string; index: number | null; calls: Calls }
}

export type Reply<Answer> = 'started' | { answer: Answer } | { refusal: Refusal }
