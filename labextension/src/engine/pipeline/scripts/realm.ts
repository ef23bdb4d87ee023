// The bundled libraries: those that scripts import, and those that the engine loads only when a run needs them.
import { ask } from '../host'
import type { ModuleImport } from '../plan'
import type { IntegratorApi } from './integrator-api'
import { switchGlobals } from './sandbox'

export const evaluate: (code: string) => unknown = eval

export class Realm {
  private readonly sources = new Map<string, string>()
  private readonly libraries = new Map<string, unknown>()

  /** The engine's own copy of a library. */
  library(name: string): unknown {
    if (!this.libraries.has(name)) this.libraries.set(name, this.load(name))
    return this.libraries.get(name)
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
