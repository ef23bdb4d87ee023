// Runs a Script Snap's JavaScript: loads it with the globals that Nashorn gives it, then calls its hook.
import { changeableBuiltIns } from '../../engine/inspector/built-ins'
import { callScript, Sandbox, withEngineCalls } from '../../engine/pipeline/scripts/sandbox'
import { evaluated, lineOf, parsed } from '../source'
import { hosting, type Setup, tell } from '../journal'
import { EACH_VALUE, eachValue, withoutForEach } from './for-each'
import { describe, javaGlobals } from './java'
import { logger } from './logger'
import { Views } from './views'

export { memory } from '../../engine/pipeline/host'
export { journal } from '../journal'

interface SnapSetup extends Setup {
  parameters: Record<string, string>
}

interface Hook {
  execute(): void
  cleanup?(): void
}

function load(source: string, code: string): Hook | void {
  try {
    const hook = callScript(() =>
      evaluated(`${code}\n;typeof hook === 'undefined' ? null : hook`),
    ) as Partial<Hook> | null
    if (hook === null) return tell('unhooked')
    if (typeof hook.execute === 'function') return hook as Hook
    const line = source.split('\n').findLastIndex(text => /\bhook\s*=/.test(text)) + 1
    tell('refused', line || undefined, 'Its `hook` has no execute() function.')
  } catch (thrown) {
    tell('refused', lineOf(thrown), describe(thrown))
  }
}

function reporting(call: () => void): void {
  try {
    callScript(call)
  } catch (thrown) {
    tell('threw', lineOf(thrown), describe(thrown))
  }
}

function run(setup: SnapSetup, code: string): void {
  const views = new Views(setup)
  const [input, output, error] = [views.input, views.output, views.error].map(withEngineCalls)
  const print = (...values: unknown[]) => tell('log', 'INFO', values.map(describe).join(' '))
  Object.assign(
    globalThis,
    javaGlobals,
    { input, output, error, log: withEngineCalls(logger) },
    withEngineCalls({ print, [EACH_VALUE]: eachValue }),
  )
  for (const [name, text] of Object.entries(setup.parameters)) {
    Object.assign(globalThis, { [`$_${name}`]: text, [`_${name}`]: text })
  }
  const hook = load(setup.code, code)
  if (!hook) return
  reporting(() => hook.execute())
  views.release()
  reporting(() => hook.cleanup?.())
}

export const execute = hosting((setup: SnapSetup) => {
  const code = withoutForEach(setup.code)
  const program = parsed(code)
  if (program) new Sandbox(changeableBuiltIns(program)).run(() => run(setup, code))
})
