// Collects the trace between two checkpoints: a segment, as celigo_nb/trace/storage/segment.py reads it.
import type { Tally } from '../../generated/protocol'
import type { Entry } from './entry'
import { stringify } from './json'
import type { Judgement } from './responses'
import type { Snapshot } from './snapshot'
import type { State } from './state'

/** An event is a row of whole numbers: one record at one stage. */
const [SLOT, PAGE, ID, INPUT, OUTPUT, MARK, BACK, WIDTH] = [0, 1, 2, 3, 4, 5, 6, 7]
const NONE = -1

const NO_RECORDS = { input: 0, output: 0, added: 0, ignored: 0, failed: 0, dropped: 0, unknown: 0 }
const newTally = (slot: number): Tally => ({ slot, ...NO_RECORDS, marks: {}, firstPage: 2 ** 31 - 1, lastPage: -1 })

export interface LogLine {
  slot: number
  level: string
  message: string
  page: number
  location: string
  key?: string
  /** Of a `console.table`: its values by name, from which Python learns the secrets among them. */
  cells?: object[]
}

type Detail = 'verdicts' | 'logs' | 'calls' | 'answers' | 'files' | 'families' | 'judgements' | 'pages' | 'tables'

/** What a segment holds besides its events, each kind as a list, in the order of celigo_nb/trace/storage/details.py. */
const noDetails = (): Record<Detail, unknown[]> => ({
  verdicts: [],
  logs: [],
  calls: [],
  answers: [],
  files: [],
  families: [],
  judgements: [],
  pages: [],
  tables: [],
})

const CHUNK_LINES = 128
/** Between the parts of a segment's details. JSON text never holds it. */
const SEPARATOR = '\x1e'

/** What follows the earlier version's last field, if nothing before that has changed. */
function addedFields(earlier: string, text: string): string | undefined {
  const end = earlier.length - 1
  if (text.length <= end || text[end] !== ',' || text.slice(0, end) !== earlier.slice(0, end)) return undefined
  // `{"name": "token", "value": ...}` stays in one piece, in which Python looks for secrets.
  return text.startsWith(',"value"', end) ? undefined : text.slice(end)
}

export class Recorder {
  /** Characters of records held. */
  size = 0
  private segment = 0
  private events = new Int32Array(WIDTH * 4096)
  private used = 0
  private flushed = 0
  private stored = 0
  private lines: string[] = []
  private chunks: string[] = []
  private keys: (number | string)[] = []
  private aliases: (number | string)[] = []
  private details = noDetails()
  /** Each verdict's record stands apart from it, which spares escaping the text here and unescaping it in Python. */
  private verdictRecords: string[] = []
  private tallies = new Map<number, Tally>()

  constructor(private readonly state: State) {}

  /** Gives the version's number in the segment. `earlier` is a stored version that it may only have added fields to. */
  store(snapshot: Snapshot | null, earlier: Snapshot | null = null): number {
    if (snapshot === null) return NONE
    if (snapshot.segment !== this.segment) {
      snapshot.segment = this.segment
      snapshot.line = this.stored++
      const added = earlier && addedFields(earlier.text, snapshot.text)
      this.lines.push(added ? `+${snapshot.line - earlier.line}${added}` : snapshot.text)
      this.size += snapshot.text.length
      if (this.lines.length === CHUNK_LINES) this.endChunk()
    }
    return snapshot.line
  }

  /** Joined early, the many short texts die young, which is far cheaper for V8. */
  private endChunk(): void {
    if (this.lines.length > 0) this.chunks.push(this.lines.join('\n'))
    this.lines = []
  }

  tally(slot: number): Tally {
    let tally = this.tallies.get(slot)
    if (!tally) this.tallies.set(slot, (tally = newTally(slot)))
    return tally
  }

  event(slot: number, page: number, entry: Entry, input: Snapshot | null, output: Snapshot | null, mark = NONE) {
    if (this.used === this.events.length) {
      const larger = new Int32Array(this.used * 2)
      larger.set(this.events)
      this.events = larger
    }
    const row = (entry.event = this.used)
    this.events[row + SLOT] = slot
    this.events[row + PAGE] = page
    this.events[row + ID] = entry.id
    this.events[row + INPUT] = this.store(input)
    this.events[row + OUTPUT] = this.store(output, input)
    this.events[row + MARK] = mark
    // A distance compresses where a number would not.
    const number = this.state.events++
    this.events[row + BACK] = entry.latest === NONE ? 0 : number - entry.latest
    entry.latest = number
    this.used += WIDTH
  }

  /** Changes what came out of the record's latest event. No checkpoint may lie in between. */
  amend(entry: Entry, output: Snapshot | null): void {
    this.events[entry.event + OUTPUT] = this.store(output)
  }

  /** Notes a record's trace key. Every record in a segment has one there, the last noted being current. */
  key(entry: Entry): void {
    this.keys.push(entry.id, entry.key)
  }

  /** Notes another key that leads to the record: a row's to its group, a parent's to its child. */
  alias(entry: Entry, key: string): void {
    this.aliases.push(entry.id, key)
  }

  /** Makes the record's verdicts final. */
  settle(entry: Entry): void {
    for (const { slot, page, outcome, record, reason, about, errors, original, alone } of entry.verdicts) {
      this.tally(slot)[outcome]++
      const retry = outcome === 'failed' ? entry : undefined
      this.details.verdicts.push({
        slot,
        page,
        outcome,
        id: entry.id,
        key: entry.key,
        reason,
        about,
        errors,
        original,
        alone,
        // The rest is what an open error and its retry need to know.
        unit: retry && (retry.unit ?? retry.latest),
        child: retry?.child,
        written: retry?.written || undefined,
        // A run is depth first, so every record is from the source being read.
        from: retry && this.state.reading.step,
        exportDataURI: retry?.exportDataURI,
        importDataURI: retry?.importDataURI,
      })
      this.verdictRecords.push(record?.text ?? '')
      this.size += record?.text.length ?? 0
    }
  }

  /** Notes which rule failed the body in the record's latest event. That stays true if `postSubmit` overrules it. */
  judgement(entry: Entry, { rule, status }: Judgement): void {
    this.details.judgements.push([entry.latest, rule.name, rule.text, status])
  }

  /** Keeps a record whose children failed, for a retry to put them back into. */
  family(parent: Entry): void {
    this.details.families.push([parent.unit, parent.key, parent.current.text])
    this.size += parent.current.text.length
  }

  log(line: LogLine): void {
    this.details.logs.push(line)
  }

  call(slot: number, options: string, returned: string | undefined): void {
    this.details.calls.push({ slot, options, returned })
  }

  /** Notes what a stage is given, just before its events: see page-inputs.ts. */
  pageInputs(page: { start?: number }): void {
    page.start = this.used / WIDTH
    this.details.pages.push(page)
  }

  /** Notes what a table in the engine was asked and what it found, for celigo_nb/trace/exchanges.py. */
  tableAnswers(step: number, name: string | null, entries: Entry[], found: Snapshot[]): void {
    const keys = entries.map(entry => entry.key)
    const [records, answers] = [entries.map(entry => this.store(entry.source)), found.map(each => this.store(each))]
    this.details.tables.push(stringify([this.state.turn, step, name, keys, records, answers]))
  }

  file(number: number, slot: number, name: string): void {
    this.details.files.push([number, slot, name])
  }

  /** What a probe found out about a record or, when a hook is tried alone, its response after `postSubmit`. */
  answer(entry: Entry, answer: unknown): void {
    this.details.answers.push([entry.id, answer])
  }

  /** The lowest and highest id in the segment so far. */
  idRange(): [number, number] {
    let [lowest, highest] = [2 ** 31 - 1, -1]
    for (let at = 0; at < this.keys.length; at += 2) {
      const id = this.keys[at] as number
      if (id < lowest) lowest = id
      if (id > highest) highest = id
    }
    return [lowest, highest]
  }

  private countEvents(): void {
    const { events } = this
    let tally: Tally | undefined
    for (let row = 0; row < this.used; row += WIDTH) {
      if (tally?.slot !== events[row + SLOT]) tally = this.tally(events[row + SLOT])
      const page = events[row + PAGE]
      const mark = events[row + MARK]
      if (events[row + INPUT] !== NONE) tally.input++
      if (events[row + OUTPUT] !== NONE) tally.output++
      if (mark !== NONE) tally.marks[mark] = (tally.marks[mark] ?? 0) + 1
      if (page < tally.firstPage) tally.firstPage = page
      if (page > tally.lastPage) tally.lastPage = page
    }
  }

  /** Ends the segment: a line each for its tallies, keys and details, then a line per stored record. */
  flush(): string[] {
    this.countEvents()
    const details = Object.values(this.details).map(kind => stringify(kind))
    const head = [
      stringify([...this.tallies.values()]),
      stringify([this.keys, this.aliases]),
      details.join(SEPARATOR) + SEPARATOR + this.verdictRecords.join(SEPARATOR),
    ]
    this.endChunk()
    const segment = head.concat(this.chunks)
    this.segment++
    this.flushed = this.used
    this.size = this.used = this.stored = 0
    this.chunks = []
    this.keys = []
    this.aliases = []
    this.details = noDetails()
    this.verdictRecords = []
    this.tallies.clear()
    return segment
  }

  /** The events of the segment just flushed, until the next stage runs. */
  flushedEvents(): Int32Array {
    return this.events.subarray(0, this.flushed)
  }
}
