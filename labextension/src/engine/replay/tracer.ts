// What instrumented code calls. It follows which record is in hand, and tells a watcher what happens.
import type { Options } from '../pipeline/scripts/hook'
import { callEngine } from '../pipeline/scripts/sandbox'
import type { Site } from './instrument'
import { field, follow, HIDDEN } from './looking'
import { Owners } from './owners'

/** A site's closure, which gives one of its paths. */
export type Reader = (at: number) => unknown[]

/** A call of a function, or a turn of a loop. */
export class Frame {
  /** The position of the record in hand. */
  record: number | undefined
  /** The record is the frame's subject, and not just a value in it, so no frame inside has another. */
  isSure: boolean
  /** The call that it is, or that its loop is in. */
  readonly call: Frame
  returned = false
  /** By site: how many frames have started in this one. */
  counts: Map<Site, number> | undefined
  readonly turn: number

  constructor(
    readonly parent?: Frame,
    readonly site?: Site,
    readonly isTurn = false,
  ) {
    this.record = parent?.record
    this.isSure = parent?.isSure ?? false
    this.call = isTurn ? parent!.call : this
    this.turn = parent?.counts?.get(site!) ?? 0
    if (parent) (parent.counts ??= new Map()).set(site!, this.turn + 1)
  }
}

export interface Watcher {
  reached(frame: Frame, site: Site, read?: Reader): void
  started?(frame: Frame): void
  values?(frame: Frame, site: Site, read: Reader): void
  branched?(frame: Frame, site: Site, taken: boolean): void
  returned?(frame: Frame, site: Site, value: unknown): void
}

/** The value of each part of a site's path. A variable that does not exist yet has none. */
export function valuesAt(read: Reader, at: number): unknown[] {
  try {
    return follow(read(at))
  } catch {
    return [HIDDEN]
  }
}

/** A call that the run had to stop is given so many statements and turns. */
const MAX_STEPS_IF_LOST = 100_000

export class Tracer {
  top = new Frame()
  current = this.top
  /** None while earlier calls are replayed only for the state that they leave. */
  private watcher: Watcher | undefined
  private owners: Owners | undefined
  private page = { count: 0, perRecord: false, lost: false }
  private calls = 0
  private steps = 0

  constructor(private readonly sites: Site[]) {}

  /** Starts on a page of `count` records, which the hook gets all at once or, with `perRecord`, one by one. */
  begin(page: typeof this.page, watcher?: Watcher): void {
    Object.assign(this, { page, watcher, owners: undefined, calls: 0, steps: 0 })
    this.top = this.current = new Frame()
  }

  /** Comes just before each call of the hook's function. */
  given(options: Options): void {
    if (!this.watcher) return
    callEngine(() => {
      this.steps = 0
      this.current = new Frame(
        this.top,
        this.page.perRecord ? { line: 0, lastLine: 0, paths: [], shown: 0 } : undefined,
      )
      const isAlone = this.page.perRecord || this.page.count === 1
      if (isAlone) Object.assign(this.current, { record: this.calls++, isSure: true })
      this.owners = new Owners(options, isAlone ? 0 : this.page.count)
      this.watcher!.started?.(this.current)
    })
  }

  private step(): void {
    if (this.page.lost && ++this.steps > MAX_STEPS_IF_LOST) {
      throw new Error(`The replay stopped here, after ${MAX_STEPS_IF_LOST} steps`)
    }
  }

  /** The hook's own function has the whole page in hand, whatever it looks at. */
  private isOpen(frame: Frame): boolean {
    return (
      !frame.isSure &&
      this.owners !== undefined &&
      frame.parent?.parent !== undefined &&
      (frame.isTurn || frame.parent.parent !== this.top)
    )
  }

  private claim(frame: Frame, values: unknown[], isSure: boolean): void {
    const record = this.owners!.of(values)
    if (record !== undefined) Object.assign(frame, { record, isSure })
  }

  private start(parent: Frame, number: number, isTurn: boolean, read?: Reader): Frame {
    if (!this.watcher) return parent
    this.step()
    return callEngine(() => {
      const site = this.sites[number]
      const frame = (this.current = new Frame(parent, site, isTurn))
      if (read && this.isOpen(frame)) {
        const values = site.paths.map((_, at) => valuesAt(read, at).at(-1))
        if (site.inOrder) values.push(field(values.pop(), frame.turn))
        this.claim(frame, values, true)
      }
      this.watcher!.started?.(frame)
      if (read) this.watcher!.values?.(frame, site, read)
      return frame
    })
  }

  enter(number: number, read?: Reader): Frame {
    return this.start(this.current, number, false, read)
  }

  turn(parent: Frame, number: number, read?: Reader): Frame {
    return this.start(parent, number, true, read)
  }

  at(frame: Frame, number: number, read?: Reader): void {
    if (!this.watcher) return
    this.current = frame
    this.step()
    callEngine(() => {
      const site = this.sites[number]
      if (read && this.isOpen(frame)) {
        // As in `options.data[i].total`: the first part of a path that has a computed key.
        const picked = site.paths.map((path, at) => {
          const part = path.code.findIndex(key => key.startsWith('['))
          return part > 0 ? valuesAt(read, at)[part] : undefined
        })
        this.claim(frame, picked, true)
      }
      this.watcher!.reached(frame, site, read)
      if (read) this.watcher!.values?.(frame, site, read)
    })
  }

  set(frame: Frame, number: number, read?: Reader): void {
    if (!this.watcher || !read) return
    this.current = frame
    callEngine(() => {
      const site = this.sites[number]
      const values = site.paths.map((_, at) => valuesAt(read, at).at(-1))
      // As in `const order = queue.shift()`.
      if (frame.isTurn && frame.record === undefined && this.isOpen(frame)) this.claim(frame, values, false)
      for (const value of values) this.owners?.note(value, frame.record)
      this.watcher!.values?.(frame, site, read)
    })
  }

  branch<T>(frame: Frame, number: number, test: T): T {
    if (this.watcher) callEngine(() => this.watcher!.branched?.(frame, this.sites[number], !!test))
    return test
  }

  result<T>(frame: Frame, number: number, value: T): T {
    if (!this.watcher) return value
    callEngine(() => {
      this.owners?.note(value, frame.record)
      this.watcher!.returned?.(frame, this.sites[number], value)
    })
    this.leave(frame)
    return value
  }

  leave({ call }: Frame): void {
    if (!this.watcher) return
    call.returned = true
    this.current = call.parent ?? call
  }

  /** After a `finally`, which may have run when its function had returned already. */
  resume(frame: Frame): void {
    if (frame.call.returned) this.leave(frame)
  }
}
