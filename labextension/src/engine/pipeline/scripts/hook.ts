// Calls a user's function, with its options, its imports and its console.
import { Fault } from '../fault'
import { setInScript } from '../host'
import { copy, hasOwn, keys, stringify } from '../json'
import { plainCopy } from '../plain-copy'
import type { ModuleImport, Script, ScriptCall } from '../plan'
import type { Run } from '../run'
import { type Caller, scriptConsole } from './console'
import { display } from './display'
import { IntegratorApi } from './integrator-api'
import { defineLazily } from './lazy-options'
import { namedSource } from './loading'
import { MAX_DEPTH, tooDeep } from './depth'
import { callEngine, callScript, convert, Sandbox } from './sandbox'

export type Options = Record<string, unknown>
type EntryPoint = (options: Options) => unknown

const { evaluated, framesOf, lineOf } = namedSource('celigo-script')

/** One wiring of a user's function, with its own copy of the script's top-level variables. */
export class Hook implements Caller {
  key: string | undefined
  private readonly script: Script
  private readonly api: IntegratorApi
  private readonly sandbox: Sandbox
  private modules: unknown[] | undefined
  private entryPoint: EntryPoint | undefined
  private shown = false
  private lineCount: number | undefined

  constructor(
    private readonly run: Run,
    private readonly plan: ScriptCall,
    private readonly slot: number,
  ) {
    this.script = run.plan.scripts[plan.script]
    this.api = new IntegratorApi(slot)
    this.sandbox = new Sandbox(this.script.builtIns)
  }

  /** The ids and settings, then the stage's `own` options. A function among those is called only if it is read. */
  private options(own: Options): Options {
    const options = (plainCopy(this.plan.options, 0) ?? copy(this.plan.options)) as Options
    for (const name of this.plan.unset) options[name] = undefined
    for (const name of this.plan.fromStage ?? keys(own)) {
      const value = own[name]
      if (typeof value === 'function') defineLazily(options, name, value as () => unknown)
      else options[name] = value
    }
    for (const name of this.plan.withheld) {
      defineLazily(options, name, () => this.noteWithheld(name))
      // So that `{ ...options }` does not count as reading it.
      Object.defineProperty(options, name, { enumerable: false })
    }
    return options
  }

  /** See celigo_nb/workspace/verifying/rerun.py, which then does not compare the stage. */
  private noteWithheld(name: string): void {
    this.run.state.examples.withheld ??= name
  }

  /**
   * Calls the function and hands its result to `read`, which must copy out all that it needs: reading
   * can run the script's getters, so it happens under the same clock. Any throw becomes a Fault.
   * A hook that is called for each record gives that record's trace `key`, for its log lines.
   */
  call<T>(own: Options, read: (result: unknown) => T, key?: string): T {
    this.key = key
    const options = this.options(own)
    this.modules ??= this.run.libraries.imported(this.namedImports(), this.api)
    return this.sandbox.run(() => this.callInSandbox(options, read))
  }

  private callInSandbox<T>(options: Options, read: (result: unknown) => T): T {
    const show = this.run.plan.showCalls && !this.shown ? stringify(options) : undefined
    let returned: string | undefined
    this.shown = true
    this.api.calls = 0
    setInScript(true)
    try {
      const entryPoint = (this.entryPoint ??= this.load())
      const result = entryPoint(options)
      if (result instanceof Promise) {
        const advice = 'Remove async, await and then(), and return the result itself.'
        throw new Fault(
          'script_error',
          `${this.plan.function} returned a Promise, but hooks cannot be async. ${advice}`,
        )
      }
      if (show) returned = convert(stringify, result) ?? 'undefined'
      if (returned && tooDeep(returned)) returned = `A value nested more than ${MAX_DEPTH} deep.`
      return read(result)
    } catch (thrown) {
      if (thrown instanceof Fault) throw thrown
      throw new Fault('script_error', display(thrown), this.locate(thrown), this.stackOf(thrown))
    } finally {
      setInScript(false)
      if (show) this.run.recorder.call(this.slot, show, returned)
    }
  }

  private namedImports(): ModuleImport[] {
    return this.script.imports.filter(each => each.local !== null)
  }

  private load(): EntryPoint {
    const { code, functions, isStack } = this.script
    const named = this.namedImports()
    const name = hasOwn(functions, this.plan.function) ? functions[this.plan.function] : 'undefined'
    // The script starts on the wrapper's first line, so that stack traces give its own line numbers.
    const wrapper = evaluated(
      `(function (${['console', ...named.map(each => each.local), ...(isStack ? ['module'] : [])].join()}) { return (function () {${code}\n` +
        `;return typeof ${name} === 'function' && ${name} })() })`,
    ) as (...bindings: unknown[]) => EntryPoint | false
    const entryPoint = callScript(
      wrapper.bind(null, scriptConsole(this.run, this.slot, this), ...this.modules!, { hooks: {} }),
    )
    if (!entryPoint) return missing(this.plan.function)
    return isStack ? returning(this.plan.function, entryPoint) : options => callScript(() => entryPoint(options))
  }

  /** The script's own frames, innermost first. The wrapper that loads it has one too, past its last line. */
  stackOf(thrown: unknown): string | undefined {
    const { code, name } = this.script
    const lineCount = (this.lineCount ??= code.split(/\r\n|[\n\r\u2028\u2029]/).length)
    const frames = framesOf(thrown).filter(frame => frame.line <= lineCount)
    return frames.map(frame => `at ${frame.name} (${name}:${frame.line})`).join('\n') || undefined
  }

  locate(thrown: unknown): string {
    const line = lineOf(thrown)
    return line ? `${this.script.name}:${line}` : this.script.name
  }
}

/** Stands for a function that the script lacks, so that the script is not loaded again for each record. */
function missing(name: string): EntryPoint {
  return () => {
    throw new Fault('script_error', `entry point("${name}") is not a function`)
  }
}

type StackFunction<Options> = (options: Options, callback: (error?: unknown, result?: unknown) => void) => unknown

/** A stack's function as one that returns or throws. */
function returning<Options>(name: string, hook: StackFunction<Options>): (options: Options) => unknown {
  return options => {
    const replies: [error: unknown, result: unknown][] = []
    callScript(() => hook(options, (error, result) => void callEngine(() => replies.push([error, result]))))
    if (replies.length === 0) {
      const advice = 'A stack hook that waits for a promise, a timer or the network is not simulated'
      throw new Fault('script_error', `${name} returned without calling its callback. ${advice}`)
    }
    if (replies.length > 1) throw new Fault('script_error', `${name} called its callback ${replies.length} times`)
    const [[error, result]] = replies
    if (error) throw error as Error
    return result
  }
}
