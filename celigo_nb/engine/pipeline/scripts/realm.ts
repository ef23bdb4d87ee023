// The world that scripts live in: the language's own built-ins, three modules, and nothing else.
import { ask } from '../host'
import type { Import } from '../plan'
import type { IntegratorApi } from './integrator-api'

const globals = globalThis as Record<string, unknown>
const { keys } = Object
export const evaluate: (code: string) => unknown = eval

// mini-racer's timers would call scripts back between pages. `var` globals cannot be deleted.
globals.setTimeout = globals.clearTimeout = undefined
const PRESET = new Set(keys(globals))

export class Realm {
  private readonly libraries = new Map<string, unknown>()
  private readonly shelved = new Map<object, [string, unknown][]>()
  private occupant: object | undefined

  /** A bundled library, loaded the first time that this run needs it. */
  library(name: string): unknown {
    if (!this.libraries.has(name)) {
      this.libraries.set(name, (evaluate(ask({ kind: 'bundle', name }) as string) as { default: unknown }).default)
    }
    return this.libraries.get(name)
  }

  imported({ module, member }: Import, api: IntegratorApi): unknown {
    const whole = module === 'integrator-api' ? api.member(null) : this.library(module)
    return member === null ? whole : (whole as Record<string, unknown>)[member]
  }

  /** Undeclared variables are globals, yet belong to one hook: put the last hook's away and bring these out. */
  occupy(hook: object): void {
    if (hook === this.occupant) return
    const names = keys(globals)
    if (names.length > PRESET.size && this.occupant) {
      const own = names.filter(name => !PRESET.has(name))
      this.shelved.set(
        this.occupant,
        own.map(name => [name, globals[name]]),
      )
      for (const name of own) Reflect.deleteProperty(globals, name)
    }
    for (const [name, value] of this.shelved.get(hook) ?? []) globals[name] = value
    this.shelved.delete(hook)
    this.occupant = hook
  }
}
