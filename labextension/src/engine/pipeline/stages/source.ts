// The stages of a source: `read`, `only`, `traceKey`, `dataUri` and `cutPages`.
import { type Entry, hasOutcome } from '../entry'
import { type Environment, rootOf } from '../environment'
import { isObject } from '../json'
import { compileLink } from '../links'
import type { StagePlan } from '../plan'
import { MAX_BYTES, Snapshot } from '../snapshot'
import { newWork } from '../state'
import { CUSTOM_KEY, fitted } from '../trace-key'
import { perRecord, type Stage } from '../visit'

export function read(plan: StagePlan<'read'>): Stage {
  // A probe's rows are in a trace already.
  return { run: visit => plan.errorSource !== null && visit.each(entry => visit.pass(entry)) }
}

/** `only=`. celigo_nb/workspace/choosing.py has found where the records with those keys stand. */
export function only(plan: StagePlan<'only'>, { run }: Environment): Stage {
  const chosen = plan.positions && new Set(plan.positions)
  return perRecord((entry, visit) => {
    const position = run.state.reading.offered++
    if (chosen?.has(position) ?? true) visit.pass(entry)
    else visit.stop(entry, 'ignored', 'not-chosen')
  })
}

/** `traceKeyTemplate`. On a source it adds its result to the record; on one-to-many it names each child. */
export function traceKey(plan: StagePlan<'traceKey'>, environment: Environment): Stage {
  const { run, step } = environment
  const render = environment.template(plan.template, 'text')
  return perRecord((entry, visit) => {
    const record = entry.current.read()
    const key = fitted(render(plan.bareNames && isObject(record) ? record : rootOf(record), entry))
    if (key === '') return visit.pass(entry)
    if (step.kind !== 'source') {
      run.branchOff(entry, key)
      return visit.pass(entry)
    }
    const keyed = entry.current.take()
    for (const row of [keyed].flat()) if (isObject(row)) row[CUSTOM_KEY] = key
    visit.pass(entry, Snapshot.owning(keyed))
    if (run.plan.keyField === null) run.rename(entry, key)
  })
}

/** Gives each record its link, failed ones too. `exports.run` reads the links from the events of those that go on. */
export function dataUri(plan: StagePlan<'dataUri'>, environment: Environment): Stage {
  const link = compileLink(plan.template, environment)
  return {
    run(visit) {
      for (const entry of visit.entries) {
        entry.exportDataURI = link(entry.current.read(), entry)
        if (!entry.stopped) visit.event(entry, entry.current, Snapshot.of({ dataURI: entry.exportDataURI ?? null }))
      }
    },
  }
}

/** Failed records wait with their page for `preSavePage` to see; past this many they are final at once. */
const MAX_HELD_ERRORS = 1000

/** Measures the open page, counting real bytes only once it is large enough for them to matter. */
class PageMeter {
  records = 0
  private bytes = 0
  private exact = false

  constructor(private readonly open: Entry[]) {
    for (const entry of open) if (!entry.stopped) this.add(entry)
  }

  private sizeOf(entry: Entry): number {
    return this.exact ? entry.current.bytes : entry.current.maxBytes
  }

  add(entry: Entry): void {
    this.records++
    this.bytes += this.sizeOf(entry)
  }

  fits(entry: Entry): boolean {
    if (!this.exact && this.bytes + this.sizeOf(entry) > MAX_BYTES) {
      this.exact = true
      this.bytes = this.open.reduce((sum, each) => sum + (each.stopped ? 0 : each.current.bytes), 0)
    }
    return this.bytes + this.sizeOf(entry) <= MAX_BYTES
  }
}

/** Collects what transform and filter let through, and hands it on a page at a time. */
export function cutPages(plan: StagePlan<'cutPages'>, { run }: Environment): Stage {
  return {
    run(visit) {
      const { work } = visit
      const { reading } = run.state
      const pages: Entry[][] = []
      let meter = new PageMeter(reading.open)
      const cut = () => {
        pages.push(reading.open)
        meter = new PageMeter((reading.open = []))
      }
      for (const entry of work.entries) {
        if (!entry.stopped) {
          if (!meter.fits(entry)) cut()
          entry.entered = entry.current
          reading.open.push(entry)
          meter.add(entry)
          if (meter.records === plan.pageSize) cut()
        } else if (
          plan.holdsErrors &&
          hasOutcome(entry, 'failed') &&
          reading.open.length - meter.records < MAX_HELD_ERRORS
        ) {
          reading.open.push(entry)
        } else {
          run.settle(work.step, entry)
        }
      }
      if (work.last && reading.open.length > 0) cut()
      run.handOn(pages.map(entries => newWork(work.step, reading.pagesCut++, entries, work.stage + 1)))
      // These rows end here: what goes on is the pages.
      work.stage = run.plan.steps[work.step].stages.length - 1
    },
  }
}
