import { shortened } from '../fault'
import type { Run } from '../run'
import { display } from './display'
import { withEngineCalls } from './sandbox'

/** Per hook and run. Python reports how many lines were left out. */
const MAX_LINES = 1000
const MAX_LINE_LENGTH = 2000

export function scriptConsole(run: Run, slot: number): object {
  const at =
    (level: string) =>
    (...values: unknown[]) => {
      const { logged } = run.state
      logged[slot] = (logged[slot] ?? 0) + 1
      if (logged[slot] > MAX_LINES) return
      run.recorder.log(slot, level, shortened(values.map(display).join(' '), MAX_LINE_LENGTH))
    }
  return withEngineCalls({
    log: at('INFO'),
    info: at('INFO'),
    warn: at('WARN'),
    error: at('ERROR'),
    debug: at('DEBUG'),
  })
}
