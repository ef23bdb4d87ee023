import type { Entry } from '../entry'
import type { Environment } from '../environment'
import { Fault } from '../fault'
import { asText, hasOwn, isEmpty, type Json, parse, valueAt } from '../json'
import type { LiveRead, NamedLookup } from '../plan'
import { textOf } from './conversions'
import { compilePath } from './json-path'

const keyText = (key: Json | undefined) => (isEmpty(key) ? '' : textOf(key))

function missed({ name, cache, search }: NamedLookup, key: string, field: string): Fault {
  const advice = `could not be evaluated. Check the value in the key '${key}', and try again.`
  if (cache) return new Fault('lookupcache_evaluation_failed', `${field}: The lookup cache ${advice}`)
  if (!search) return new Fault('lookup_error', `Could not find value for static lookup: ${name} {Lookup Key: ${key}}`)
  return searchFault(search, `Could not find a match for "${key || name}"`, `${field}: The batch lookup ${advice}`)
}

function searchFault({ recordType }: LiveRead, inNetSuite: string, elsewhere: string): Fault {
  if (recordType) return new Fault('VALUE_LOOKUP_FAILED', `${inNetSuite} for the record type "${recordType}"`)
  const fault = new Fault('batch_lookup_evaluation_failed', elsewhere)
  fault.error.source = 'internal'
  return fault
}

function firstOfSeveral({ failsOnMiss }: NamedLookup, values: Json[]): Json | undefined {
  if (!failsOnMiss) return values[0] ?? undefined
  throw Fault.of({ code: 'lookup_conflict', message: 'Multiple matches found for lookup.', source: 'lookup' })
}

/** A result that is a plain value is the value itself. */
function valuesIn(result: Json, { paths }: LiveRead): Json[] {
  if (typeof result !== 'object' || result === null) return [result]
  const found = paths.map(path => valueAt(result, path)).find(value => value !== undefined)
  return found === undefined ? [] : [found].flat()
}

/** A step's named lookups. */
export class Lookups {
  readonly names: string[]
  private readonly named = new Map<string, NamedLookup>()
  private readonly aliases = new Map<string, NamedLookup>()
  private readonly caches = new Map<string, Record<string, string>>()

  constructor(
    plans: NamedLookup[],
    private readonly environment: Environment,
  ) {
    for (const plan of plans) {
      const kind = plan.isAlias ? this.aliases : this.named
      kind.set(plan.name, plan)
      if (plan.cache?.entries) this.caches.set(plan.cache.id, plan.cache.entries)
    }
    this.names = [...this.named.keys()]
  }

  /**
   * What a lookup gives for a key, with its default applied; undefined for nothing. A live one needs no key.
   * To look at only. `field` is the mapping's, for messages.
   */
  value(name: string, key: Json | undefined, entry: Entry, field = name): Json | undefined {
    const found = this.found(name, key, entry)
    // A miss is how the import's own test says that a record does not exist.
    if (found !== undefined || (key === undefined && name === this.environment.step.existence?.lookup)) return found
    const plan = this.named.get(name)!
    if (plan.failsOnMiss) throw missed(plan, keyText(key), field)
    return plan.default
  }

  /** As `value`, but a miss gives nothing, whatever the lookup says of misses. */
  found(name: string, key: Json | undefined, entry: Entry): Json | undefined {
    const plan = this.named.get(name)
    if (!plan) throw new Fault('lookup_error', `Unable to find lookup in mapping configs - ${name}`)
    const text = keyText(key)
    if (plan.cache) return this.fromCache(plan, text)
    if (plan.map && hasOwn(plan.map, text)) return plan.map[text] === null ? null : asText(plan.map[text])
    return plan.search ? this.searched(plan, plan.search, entry) : undefined
  }

  isLive(name: string): boolean {
    return this.named.get(name)?.live ?? false
  }

  /** The value under a key of the cache with this alias. */
  cached(alias: string, key: Json | undefined): Json | undefined {
    const plan = this.aliases.get(alias)
    if (plan) return this.fromCache(plan, keyText(key))
    const reason = "It is simulated only in a step's own templates, with the alias in quotes."
    throw new Fault('lookupcache_evaluation_failed', `getLookupCacheData cannot read "${alias}". ${reason}`)
  }

  private fromCache({ cache }: NamedLookup, key: string): Json | undefined {
    const entries = this.caches.get(cache!.id)!
    return hasOwn(entries, key) ? compilePath(cache!.path)(parse(entries[key]) as Json) : undefined
  }

  private searched(plan: NamedLookup, search: LiveRead, entry: Entry): Json | undefined {
    const { name, default: fallback } = plan
    const values = this.environment.liveResults(name, entry).flatMap(result => valuesIn(result, search))
    if (values.length <= 1) return values[0] ?? undefined
    if (search.defaultOnSeveral) return fallback
    if (!search.recordType) return firstOfSeveral(plan, values)
    const several = `More than one match for "${name}"`
    throw searchFault(search, several, `${several}: the lookup found ${values.length} values.`)
  }
}
