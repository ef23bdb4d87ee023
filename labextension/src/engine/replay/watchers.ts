// What is kept of a replay: one record's values, or how often each line ran.
import type { Happening, LineCount, Seen, SeenLoop } from '../../generated/protocol'
import type { RecordError } from '../pipeline/fault'
import type { Json } from '../pipeline/json'
import type { LogLine } from '../pipeline/recorder'
import type { Site } from './instrument'
import { copyOf, HIDDEN } from './looking'
import { type Frame, type Reader, valuesAt, type Watcher } from './tracer'

const FIRST_TURNS = 20
const MAX_HAPPENINGS = 3000
const MAX_LOGS = 10_000
const MAX_KEYS = 1000

type Noted = Omit<Happening, 'within' | 'own'>

/** A frame that is kept, with what happened in it, in order. */
interface Kept {
  frame: Frame
  parts: (Noted | Turns)[]
  inner: Map<Site | undefined, Turns>
  /** The record was taken in hand here or further in, or the throw came from here, so it is never cut. */
  pinned: boolean
}

/** The frames of one site in one frame. */
class Turns {
  /** Each with its number among those that are not another record's. */
  readonly kept: [turn: number, kept: Kept][] = []
  count = 0
}

const lineOf = (location?: string) => Number(/:(\d+)$/.exec(location ?? '')?.[1]) || null

const MAX_UNDECIDED = 10_000

/** The records that reached each line. Undefined among them stands for all. */
class LinesReached {
  private readonly byLine = new Map<number, Set<number | undefined>>()
  /** A turn can take its record in hand after some of its lines have run. */
  private readonly undecided: [line: number, frame: Frame][] = []

  add(line: number, frame: Frame): void {
    if (frame.record === undefined && this.undecided.length < MAX_UNDECIDED) this.undecided.push([line, frame])
    else this.settle(line, frame)
  }

  private settle(line: number, frame: Frame): void {
    while (frame.record === undefined && frame.parent) frame = frame.parent
    this.byLine.set(line, (this.byLine.get(line) ?? new Set<number | undefined>()).add(frame.record))
  }

  /** For when the page is over. */
  settled(): Map<number, Set<number | undefined>> {
    for (const [line, frame] of this.undecided.splice(0)) this.settle(line, frame)
    return this.byLine
  }
}

export class RecordWatcher implements Watcher {
  private readonly frames = new WeakMap<Frame, Kept>()
  private readonly lines = new LinesReached()
  /** The last time that each statement ran, the latest last. */
  private readonly latest = new Map<Site, { frame: Frame; read?: Reader }>()
  private readonly logs: [Frame, LogLine][] = []
  private copies = 0
  private hadRecord = false
  private hadAny = false

  constructor(
    private readonly position: number,
    private readonly top: () => Frame,
  ) {}

  private isOthers = ({ record }: Frame) => record !== undefined && record !== this.position

  private keptOf(frame: Frame): Kept {
    let kept = this.frames.get(frame)
    if (!kept) this.frames.set(frame, (kept = { frame, parts: [], inner: new Map(), pinned: false }))
    return kept
  }

  private pin(frame: Frame | undefined): void {
    for (; frame && !this.keptOf(frame).pinned; frame = frame.parent) this.keptOf(frame).pinned = true
  }

  /** Whose a turn was is known only once it is over. */
  private close(turns: Turns): void {
    const last = turns.kept.at(-1)?.[1]
    if (last && !last.pinned && this.isOthers(last.frame)) {
      turns.kept.pop()
      turns.count--
    }
    // Past the first turns, each takes the place of the one before.
    const before = turns.kept.at(-2)
    if (before && before[0] >= FIRST_TURNS && !before[1].pinned) turns.kept.splice(-2, 1)
  }

  started(frame: Frame): void {
    this.hadAny ||= frame.record !== undefined
    if (frame.isSure && this.isOthers(frame)) return
    const { inner, parts } = this.keptOf(frame.parent!)
    if (!inner.has(frame.site)) parts.push(inner.set(frame.site, new Turns()).get(frame.site)!)
    const turns = inner.get(frame.site)!
    this.close(turns)
    turns.kept.push([turns.count++, this.keptOf(frame)])
  }

  reached(frame: Frame, site: Site, read?: Reader): void {
    this.latest.delete(site)
    this.latest.set(site, { frame, read })
    this.hadAny ||= frame.record !== undefined
    this.lines.add(site.line, frame)
    if (frame.record !== this.position) return
    this.hadRecord = true
    let first = frame
    while (!first.parent?.isSure && first.parent?.record === this.position) first = first.parent
    if (first.parent?.record !== this.position) this.pin(first)
  }

  private note(frame: Frame, kind: Noted['kind'], line: number, name: string, value: unknown): void {
    if (this.isOthers(frame) || value === HIDDEN || typeof value === 'function') return
    // Copying objects is what takes time, so a long replay goes on with their sizes.
    const brief = ++this.copies > MAX_HAPPENINGS && !this.keptOf(frame).pinned
    this.keptOf(frame).parts.push({ kind, line, name, value: copyOf(value, brief) })
  }

  values(frame: Frame, site: Site, read: Reader, count = site.shown): void {
    if (this.isOthers(frame)) return
    const shown = new Set<string>()
    site.paths.slice(0, count).forEach(({ names, line, called }, at) => {
      const values = valuesAt(read, at).slice(0, called && names.length > 1 ? -1 : undefined)
      // A path that breaks off is shown as far as it goes.
      const end = values.findLastIndex(value => value !== HIDDEN)
      if (end >= 0 && !shown.has(names[end])) this.note(frame, 'value', line, names[end], values[end])
      shown.add(names[end])
    })
  }

  branched(frame: Frame, site: Site, taken: boolean): void {
    this.note(frame, 'branch', site.line, '', taken)
  }

  returned(frame: Frame, site: Site, value: unknown): void {
    this.note(frame, 'value', site.line, 'return', value)
  }

  logged(frame: Frame, log: LogLine): void {
    if (this.isOthers(frame)) return
    if (this.logs.length < MAX_LOGS) this.logs.push([frame, log])
    this.note(frame, 'log', lineOf(log.location) ?? 0, log.level, log.message)
  }

  /** Finds the statement that threw, and in it the value that was undefined or null. */
  private threw({ message, location }: RecordError) {
    const line = lineOf(location)
    const spans = ([site, { frame }]: [Site, { frame: Frame }]) =>
      line !== null && site.line <= line && line <= site.lastLine && !frame.call.returned
    const [site, { frame, read }] = [...this.latest].findLast(spans) ?? [undefined, { frame: this.top() }]
    const [, empty, key] = /properties of (undefined|null) \((?:reading|setting) '(.*)'\)/.exec(message) ?? []
    const culprits = (site?.paths ?? []).flatMap(({ names, code }, at) => {
      const values = valuesAt(read!, at)
      const part = values.findIndex(value => value === (empty === 'null' ? null : undefined))
      const next = part < 0 ? undefined : code[part + 1]
      return next === JSON.stringify(key) || next?.startsWith('[') ? [names[part]] : []
    })
    const results = (site?.results ?? []).filter(([name]) => name === key).map(([, source]) => source)
    const culprit = empty && (culprits[0] ?? results.join(' or '))
    if (site && read && site.shown === 0) this.values(frame, site, read, site.paths.length)
    if (!this.isOthers(frame)) this.pin(frame)
    return { frame, line, message, cause: culprit ? `${culprit} is ${empty}` : '', record: frame.record ?? null }
  }

  /** Lays the frames out flat. One that is alone at its site is no loop, so what it holds moves up. */
  seen(error?: RecordError): Omit<Seen, 'outputs' | 'errors' | 'statements'> {
    const thrown = error && this.threw(error)
    const happenings: Happening[] = []
    const loops: SeenLoop[] = []
    let thrownWithin: Happening['within'] = null
    let cut = false
    const lay = ({ frame, parts, pinned }: Kept, within: Happening['within']) => {
      if (frame === thrown?.frame) thrownWithin = within
      for (const part of parts) {
        if (!pinned && happenings.length >= MAX_HAPPENINGS) return void (cut = true)
        if (!(part instanceof Turns)) {
          if (!this.isOthers(frame)) happenings.push({ ...part, within, own: frame.record === this.position })
          continue
        }
        this.close(part)
        const site = part.kept[0]?.[1].frame.site
        const loop = { line: site?.line ?? 0, lastLine: site?.lastLine ?? 0, within, turns: part.count }
        const number = part.count > 1 ? loops.push({ ...loop, kept: part.kept.map(([turn]) => turn) }) - 1 : -1
        for (const [turn, kept] of part.kept) lay(kept, number < 0 ? within : [number, turn])
      }
    }
    lay(this.keptOf(this.top()), null)
    const logs = this.logs.filter(([frame]) => !this.isOthers(frame))
    return {
      happenings,
      loops,
      cut,
      reached: [...this.lines.settled()]
        .filter(([, by]) => by.has(undefined) || by.has(this.position))
        .map(([line]) => line),
      inHand: this.hadRecord ? 'own' : this.hadAny ? 'others' : 'none',
      logs: logs.map(([frame, { level, message, location, cells }]) => {
        return { level, message, location, own: frame.record === this.position, cells: (cells ?? []) as Json[] }
      }),
      thrown: thrown
        ? {
            line: thrown.line,
            message: thrown.message,
            cause: thrown.cause,
            record: thrown.record,
            within: thrownWithin,
          }
        : null,
    }
  }
}

/** Counts one script's lines, through all the hooks that use it. */
export class LineCounter implements Watcher {
  private readonly hits = new Map<Site, number>()
  private onPage = new LinesReached()
  private readonly lines = new Map<number, LineCount>()

  constructor(sites: Site[]) {
    for (const site of sites.filter(each => each.isStatement)) {
      this.lines.set(site.line, { line: site.line, hits: 0, records: 0, first: [] })
    }
  }

  reached(frame: Frame, site: Site): void {
    this.hits.set(site, (this.hits.get(site) ?? 0) + 1)
    this.onPage.add(site.line, frame)
  }

  endPage(slot: number, keys: string[]): void {
    for (const [line, positions] of this.onPage.settled()) {
      const count = this.lines.get(line)!
      const reached = keys.filter((_, at) => positions.has(undefined) || positions.has(at))
      count.records += reached.length
      for (const key of reached.slice(0, MAX_KEYS - count.first.length)) count.first.push([slot, key])
    }
    this.onPage = new LinesReached()
  }

  /** A line with several statements ran as often as the busiest of them. */
  counts(): LineCount[] {
    for (const [{ line }, hits] of this.hits) this.lines.get(line)!.hits = Math.max(this.lines.get(line)!.hits, hits)
    return [...this.lines.values()]
  }
}
