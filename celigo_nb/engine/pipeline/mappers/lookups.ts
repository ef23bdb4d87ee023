import type { Environment } from '../environment'
import { Fault } from '../fault'
import { isObject, type Json } from '../json'
import type { Entry } from '../state'
import type { NamedLookup } from './plan'

/** A step's named lookups. */
export class Lookups {
  constructor(
    private readonly plans: NamedLookup[],
    private readonly environment: Environment,
  ) {}

  get names(): string[] {
    return this.plans.map(plan => plan.name)
  }

  /** What a lookup gives for a key, with its default applied; undefined for nothing. A live one needs no key. */
  value(name: string, key: Json | undefined, entry: Entry): Json | undefined {
    if (!this.plans.some(plan => plan.name === name && plan.live)) {
      throw new Fault('lookup_error', `Unable to find lookup in mapping configs - ${name}`)
    }
    const [first] = this.environment.liveResults(name, entry)
    return isObject(first) ? first.id : key
  }

  /** The value under a key of the cache with this alias. */
  cached(alias: string, key: Json | undefined): Json | undefined {
    throw new Fault('lookupcache_evaluation_failed', `No lookup cache ${alias} for ${JSON.stringify(key)}`)
  }
}
