// Replays a run's calls of its scripts, in a context of its own: see celigo_nb/engine/replay.py.
import '../utc'
import './looking'
import { removeTextDecoder } from './text-decoder'
import type { ReplayBatch, ReplayPage, ReplaySetup } from '../../generated/protocol'
import { ask, enterStage } from '../pipeline/host'
import { parse } from '../pipeline/json'
import { Run } from '../pipeline/run'
import { initialState } from '../pipeline/state'
import { setTimes } from '../pipeline/time'
import { instrument } from './instrument'
import { ReplayedStage } from './stages'
import { watch } from './watch'
import { LineCounter } from './watchers'

export { connect, memory } from '../pipeline/host'
/** The worker expects one of every bundle that it executes. */
export const journal = new SharedArrayBuffer(4)

/** What gathers in `outputs` goes to Python with the request for the next batch. */
function* pages(outputs: unknown[]): Generator<[ReplayPage, ReplayBatch['records']]> {
  for (let batch; (batch = ask({ kind: 'pages', outputs: outputs.splice(0) }) as ReplayBatch | null);) {
    for (const page of batch.pages) {
      enterStage(page.slot, -1)
      yield [page, batch.records]
    }
  }
}

export function execute(json: string): void {
  const { plan, counted } = parse(json) as ReplaySetup
  removeTextDecoder()
  setTimes(new Run(plan, initialState(0)))
  const scripts: ReturnType<typeof instrument>[] = []
  const instrumented = (script: number) => (scripts[script] ??= instrument(plan.scripts[script].code))
  const counters = new Map(counted.map(script => [script, new LineCounter(instrumented(script).sites)]))
  const stages: ReplayedStage[] = []
  const outputs: unknown[] = []
  for (const [page, records] of pages(outputs)) {
    const stage = (stages[page.slot] ??= new ReplayedStage(plan, page.slot, instrumented))
    if (page.watched !== null) {
      return void ask({ kind: 'result', result: watch(stage, page, records, instrumented(page.script).sites) })
    }
    const counter = counters.get(page.script)
    stage.tracer.begin(page, counter)
    stage.replay(page, records)
    counter?.endPage(page.slot, page.keys.slice(0, page.count))
    if (counter) outputs.push(stage.recorder.outputs)
  }
  ask({ kind: 'result', result: [...counters.values()].map(counter => counter.counts()) })
}
