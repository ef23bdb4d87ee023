// Evaluates code: users' scripts, the libraries that they import, and those that the engine loads only when needed.
import { ask } from '../host'
import type { ModuleImport } from '../plan'
import type { IntegratorApi } from './integrator-api'
import { switchGlobals } from './sandbox'

const evaluate: (code: string) => unknown = eval

export class Libraries {
  private readonly sources = new Map<string, string>()
  private readonly loaded = new Map<string, unknown>()

  /** The engine's own copy of a library. */
  get(name: string): unknown {
    if (!this.loaded.has(name)) this.loaded.set(name, this.load(name))
    return this.loaded.get(name)
  }

  /** The values of a hook's imports. Each hook has its own copy of a library, since it may extend or configure it. */
  imported(imports: ModuleImport[], api: IntegratorApi): unknown[] {
    const modules = new Map([['integrator-api', api.member(null)]])
    return imports.map(({ module, member }) => {
      if (!modules.has(module)) modules.set(module, this.load(module))
      return member === null ? modules.get(module) : (modules.get(module) as Record<string, unknown>)[member]
    })
  }

  private load(name: string): unknown {
    if (!this.sources.has(name)) this.sources.set(name, ask({ kind: 'bundle', name }) as string)
    // A library looks for globals such as `window` and `define` as it loads.
    switchGlobals()
    return (evaluate(this.sources.get(name)!) as { default: unknown }).default
  }
}

/** An error's stack trace without its message, which can quote another error's. */
function framesText(thrown: unknown): string {
  if (!(thrown instanceof Error)) return ''
  const { stack, message } = thrown
  if (typeof stack !== 'string') return ''
  return typeof message === 'string' && message.includes('\n') ? stack.replace(message, '') : stack
}

/** Evaluates a user's code under a name, by which its frames are found in a stack trace. */
export function namedSource(url: string) {
  const frame = new RegExp(`^\\s+at .*${url}:(\\d+):\\d+`, 'm')
  const frames = new RegExp(`^\\s+at (?:(.*) \\()?${url}:(\\d+):\\d+\\)?$`, 'gm')
  return {
    evaluated: (code: string): unknown => evaluate(`${code}\n//# sourceURL=${url}`),
    lineOf: (thrown: unknown): string | undefined =>
      thrown instanceof Error ? frame.exec(String(thrown.stack))?.[1] : undefined,
    framesOf: (thrown: unknown): { name: string; line: number }[] =>
      Array.from(framesText(thrown).matchAll(frames), ([, name, line]) => ({
        // V8 calls a function with no name `eval`, if it stands in evaluated code.
        name: !name || name === 'eval' ? '<anonymous>' : name.toWellFormed(),
        line: Number(line),
      })),
  }
}
