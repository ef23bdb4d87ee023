// The `integrator-api` module. Every call goes to Python, which knows which ones exist: see workspace/integrator/.
import { ask } from '../host'
import { parse, stringify } from '../json'
import { MAX_DEPTH, tooDeep } from './depth'
import { callEngine, convert } from './sandbox'

/** Time in Python is outside the time limit, which alone would not end a loop of calls. */
const MAX_CALLS = 10_000
/** The language looks for these on any object, and must not find a call. */
const PROBED = new Set(['then', 'toJSON', 'toString', 'valueOf'])

export class IntegratorApi {
  /** Since the user's function was last entered. */
  calls = 0

  constructor(private readonly slot: number) {}

  member(path: string | null): unknown {
    const get = (target: object, name: string | symbol): unknown =>
      callEngine(() =>
        typeof name === 'string' && !PROBED.has(name)
          ? this.member(path === null ? name : `${path}.${name}`)
          : (Reflect.get(target, name) as unknown),
      )
    const handler = { __proto__: null, get }
    return new Proxy((options: unknown = {}) => callEngine(() => this.call(path ?? '', options)), handler)
  }

  private call(call: string, options: unknown): unknown {
    if (++this.calls > MAX_CALLS) throw new Error(`A function may call integrator-api at most ${MAX_CALLS} times.`)
    const isJson = typeof options === 'object' || typeof options === 'string'
    const text = (isJson && convert(stringify, options)) || 'null'
    if (tooDeep(text)) throw new Error(`The argument of ${call}() is nested more than ${MAX_DEPTH} deep.`)
    const request = { kind: 'api', slot: this.slot, call, options: parse(text) }
    const { result, error } = ask(request) as { result: unknown; error: string | null }
    if (error !== null) throw new Error(error)
    return result ?? undefined
  }
}
