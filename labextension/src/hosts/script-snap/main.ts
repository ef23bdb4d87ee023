// Runs a Script Snap's JavaScript: loads it with the globals that Nashorn gives it, then calls its hook.
import '../../engine/utc'
import { changeableBuiltIns } from '../../engine/inspector/built-ins'
import { callScript, Sandbox, withEngineCalls } from '../../engine/pipeline/scripts/sandbox'
import { evaluated, lineOf, parsed } from '../source'
import { asExecute, report } from '../journal'
import { EACH_VALUE, eachValue, withoutForEach } from './for-each'
import { describe, javaGlobals } from './java'
import { type SnapSetup, Views } from './views'

export { connect, memory } from '../../engine/pipeline/host'
export { journal } from '../journal'

interface Hook {
  execute(): void
  cleanup?(): void
}

/** Values fill the `{}` of the message, and an exception that is left over follows it. */
function formatted(message: unknown, values: unknown[]): string {
  const text = describe(message).replaceAll('{}', hole => (values.length > 0 ? describe(values.shift()) : hole))
  return values.at(-1) instanceof Error ? `${text} ${describe(values.at(-1))}` : text
}

/** The Snap's `log`: as slf4j's logger, with every level on. */
const logger = Object.fromEntries(
  ['Trace', 'Debug', 'Info', 'Warn', 'Error'].flatMap((level): [string, unknown][] => [
    [
      level.toLowerCase(),
      (message: unknown, ...values: unknown[]) => report('log', level.toUpperCase(), formatted(message, values)),
    ],
    [`is${level}Enabled`, () => true],
  ]),
)

function load(code: string): Hook | void {
  try {
    const hook = callScript(() =>
      evaluated(`${code}\n;typeof hook === 'undefined' ? null : hook`),
    ) as Partial<Hook> | null
    if (typeof hook?.execute === 'function') return hook as Hook
    report('no_hook', hook === null ? 'hook' : 'execute')
  } catch (thrown) {
    report('refused', lineOf(thrown), describe(thrown))
  }
}

function callReportingErrors(call: () => void): void {
  try {
    callScript(call)
  } catch (thrown) {
    report('script_error', lineOf(thrown), describe(thrown))
  }
}

function run(setup: SnapSetup, code: string): void {
  const views = new Views(setup)
  const [input, output, error] = [views.input, views.output, views.error].map(withEngineCalls)
  const print = (...values: unknown[]) => report('log', 'INFO', values.map(describe).join(' '))
  Object.assign(
    globalThis,
    javaGlobals,
    { input, output, error, log: withEngineCalls(logger) },
    withEngineCalls({ print, [EACH_VALUE]: eachValue }),
  )
  for (const [name, text] of Object.entries(setup.parameters)) {
    Object.assign(globalThis, { [`$_${name}`]: text, [`_${name}`]: text })
  }
  const hook = load(code)
  if (!hook) return
  callReportingErrors(() => hook.execute())
  views.release()
  callReportingErrors(() => hook.cleanup?.())
}

export const execute = asExecute((setup: SnapSetup) => {
  const code = withoutForEach(setup.code)
  const program = parsed(code, {}, setup.code)
  if (program) new Sandbox(changeableBuiltIns(program)).run(() => run(setup, code))
})
