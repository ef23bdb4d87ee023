// Writes the journal that celigo_nb/platforms/journal.py reads.
// It waits in shared memory, so the worker can still send it if a script hangs.
import { ask, enterStage, setInScript } from '../engine/pipeline/host'
import { type Json, parse, stringify } from '../engine/pipeline/json'

const MAX_UNITS = 1 << 18

export const journal = new SharedArrayBuffer(4 + 2 * MAX_UNITS)
const length = new Int32Array(journal, 0, 1)
const units = new Uint16Array(journal, 4)
let careful = false

export interface Setup {
  code: string
  /** How many records each input has. */
  sizes: number[]
  /** After a crash: send each line at once. */
  careful: boolean
}

export function reportJson(kind: string, word: string | number | undefined, json: string): void {
  const line = `${kind}\t${word ?? '-'}\t${json}\n`
  let used = length[0]
  for (let at = 0; at < line.length; at++) {
    if (used === MAX_UNITS) {
      length[0] = used
      ask({ kind: 'told' })
      used = 0
    }
    units[used++] = line.charCodeAt(at)
  }
  length[0] = used
  if (careful) ask({ kind: 'told' })
}

export function report(kind: string, word?: string | number, value: Json = null): void {
  reportJson(kind, word, stringify(value))
}

export function restartClock(): void {
  enterStage(-1, -1)
}

export function takeRecords(count: number): void {
  report('next', count)
  restartClock()
}

export function* recordsOf(setup: Setup, input: number): Generator<Json, void> {
  for (let left = setup.sizes[input]; left > 0;) {
    const batch = ask({ kind: 'records', input }) as Json[]
    left -= batch.length
    yield* batch
  }
}

/** Wraps a host as the `execute` function that the worker calls. */
export function asExecute<Own extends Setup>(host: (setup: Own) => void): (json: string) => void {
  return json => {
    const setup = parse(json) as Own
    careful = setup.careful
    // Neither platform has one, and V8's own would swallow what it is given.
    Reflect.deleteProperty(globalThis, 'console')
    setInScript(true)
    host(setup)
    report('end')
  }
}
