// Collects what transform and filter let through, and hands it on a page at a time.
import { type Entry, hasOutcome } from '../entry'
import type { Environment } from '../environment'
import type { StagePlan } from '../plan'
import { MAX_BYTES } from '../snapshot'
import { newWork } from '../state'
import type { Stage } from '../visit'

/** Failed records wait with their page for `preSavePage` to see; past this many they are final at once. */
const MAX_HELD_ERRORS = 1000

/** Measures the open page, counting real bytes only once it is large enough for them to matter. */
class Gauge {
  records = 0
  private bytes = 0
  private exact = false

  constructor(private readonly open: Entry[]) {
    for (const entry of open) if (!entry.stopped) this.add(entry)
  }

  private sizeOf(entry: Entry): number {
    return this.exact ? entry.current.bytes : entry.current.mostBytes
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

export function cutPages(plan: StagePlan<'cutPages'>, { run }: Environment): Stage {
  return {
    run(visit) {
      const { work } = visit
      const { reading } = run.state
      const pages: Entry[][] = []
      let gauge = new Gauge(reading.open)
      const cut = () => {
        pages.push(reading.open)
        gauge = new Gauge((reading.open = []))
      }
      for (const entry of work.entries) {
        if (!entry.stopped) {
          if (!gauge.fits(entry)) cut()
          entry.entered = entry.current
          reading.open.push(entry)
          gauge.add(entry)
          if (gauge.records === plan.pageSize) cut()
        } else if (
          plan.holdsErrors &&
          hasOutcome(entry, 'failed') &&
          reading.open.length - gauge.records < MAX_HELD_ERRORS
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
