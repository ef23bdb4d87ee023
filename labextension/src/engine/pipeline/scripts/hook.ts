import { Fault } from '../fault'
import { setInScript } from '../host'
import { copy, stringify } from '../json'
import type { ModuleImport, Script, ScriptCall } from '../plan'
import type { Run } from '../run'
import { scriptConsole } from './console'
import { MAX_DEPTH, tooDeep } from './depth'
import { display } from './display'
import { namedSource } from './frames'
import { IntegratorApi } from './integrator-api'
import { callEngine, callScript, convert, Sandbox } from './sandbox'
import { returning } from './stack'

export type Options = Record<string, unknown>
type EntryPoint = (options: Options) => unknown

const { evaluated, lineOf } = namedSource('celigo-script')

/** One wiring of a user's function, with its own copy of the script's top-level variables. */
export class Hook {
  private readonly script: Script
  private readonly api: IntegratorApi
  private readonly sandbox: Sandbox
  private modules: unknown[] | undefined
  private entryPoint: EntryPoint | undefined
  private shown = false

  constructor(
    private readonly run: Run,
    private readonly plan: ScriptCall,
    private readonly slot: number,
  ) {
    this.script = run.plan.scripts[plan.script]
    this.api = new IntegratorApi(slot)
    this.sandbox = new Sandbox(this.script.builtIns)
  }

  /** Fresh options with ids and settings, for the stage to add its data to. */
  options(): Options {
    const options = copy(this.plan.options) as Options
    for (const name of this.plan.unset) options[name] = undefined
    return options
  }

  /**
   * Calls the function and hands its result to `read`, which must copy out all that it needs: reading
   * can run the script's getters, so it happens under the same clock. Any throw becomes a Fault.
   */
  call<T>(options: Options, read: (result: unknown) => T): T {
    this.modules ??= this.run.realm.imported(this.namedImports(), this.api)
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
        throw new Fault('script_error', `${this.plan.function} returned a Promise, but hooks cannot be async`)
      }
      if (show) returned = convert(stringify, result) ?? 'undefined'
      if (returned && tooDeep(returned)) returned = `A value nested more than ${MAX_DEPTH} deep.`
      return read(result)
    } catch (thrown) {
      throw thrown instanceof Fault ? thrown : new Fault('script_error', display(thrown), this.locate(thrown))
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
    const name = functions[this.plan.function]
    // The script starts on the wrapper's first line, so that stack traces give its own line numbers.
    const wrapper = evaluated(
      `(function (${['console', ...named.map(each => each.local), ...(isStack ? ['module'] : [])].join()}) { return (function () {${code}\n` +
        `;return typeof ${name} === 'function' && ${name} })() })`,
    ) as (...bindings: unknown[]) => EntryPoint | false
    const entryPoint = callScript(
      wrapper.bind(null, scriptConsole(this.run, this.slot), ...this.modules!, { hooks: {} }),
    )
    if (!entryPoint) throw new Fault('script_error', `entry point("${this.plan.function}") is not a function`)
    return isStack ? returning(this.plan.function, entryPoint) : options => callScript(() => entryPoint(options))
  }

  private locate(thrown: unknown): string {
    const line = lineOf(thrown)
    return line ? `${this.script.name}:${line}` : this.script.name
  }
}

/** An option that is built only if the script reads it. */
export function lazyOption(options: Options, name: string, build: () => unknown): void {
  let value: unknown
  let built = false
  const set = (given: unknown) => {
    built = true
    return (value = given)
  }
  Object.defineProperty(options, name, {
    enumerable: true,
    configurable: true,
    get: () => (built ? value : set(callEngine(build))),
    set,
  })
}
