import type { Entry } from '../entry'
import type { Environment } from '../environment'
import { Fault } from '../fault'
import { asText, hasOwn, isEmpty, type Json, parse, stringify, valueAt } from '../json'
import type { LiveRead, NamedLookup } from '../plan'
import { inNetSuite, type LinePath, noMatch, type Search, severalMatches } from '../searches'
import { textOf } from './conversions'
import { compilePath } from './json-path'

const keyText = (key: Json | undefined) => (isEmpty(key) ? '' : textOf(key))

/** The line that a mapping is at, as its searches need it. */
interface Line {
  paths(): LinePath[]
  /** The lookup's expression, rendered, if it has one. */
  criteria(lookup: string): string | undefined
}

/** The criteria of a NetSuite search that has no expression. */
export const byField = (search: Pick<LiveRead, 'searchField' | 'operator'>, key: Json | undefined) =>
  stringify([search.searchField, search.operator, keyText(key)])

const lacksKey = ({ searchField }: LiveRead, key: Json | undefined) => !!searchField && (key === null || key === '')

function missed({ name, cache, search }: NamedLookup, key: string, field: string): Fault {
  const advice = `could not be evaluated. Check the value in the key '${key}', and try again.`
  if (cache) return new Fault('lookupcache_evaluation_failed', `${field}: The lookup cache ${advice}`)
  if (!search) return new Fault('lookup_error', `Could not find value for static lookup: ${name} {Lookup Key: ${key}}`)
  const fault = new Fault('batch_lookup_evaluation_failed', `${field}: The batch lookup ${advice}`)
  fault.error.source = 'internal'
  return fault
}

function firstOfSeveral({ failsOnMiss }: NamedLookup, values: Json[]): Json | undefined {
  if (!failsOnMiss) return values[0] ?? undefined
  throw Fault.of({ code: 'lookup_conflict', message: 'Multiple matches found for lookup.', source: 'lookup' })
}

/** A result that is a plain value is the value itself. */
export function valuesIn(result: Json, { paths }: LiveRead): Json[] {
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
    private readonly plans: NamedLookup[],
    private readonly environment: Environment,
    private readonly line?: Line,
  ) {
    for (const plan of plans) {
      const kind = plan.isAlias ? this.aliases : this.named
      kind.set(plan.name, plan)
      if (plan.cache?.entries) this.caches.set(plan.cache.id, plan.cache.entries)
    }
    this.names = [...this.named.keys()]
  }

  /** The same lookups, for rows whose searches are made for this line. */
  on(line: Line): Lookups {
    return new Lookups(this.plans, this.environment, line)
  }

  /**
   * What a lookup gives for a key, with its default applied; undefined for nothing. A live one needs no key.
   * To look at only. `field` and `extract` are the row's, for messages.
   */
  value(name: string, key: Json | undefined, entry: Entry, field = name, extract?: string | null): Json | undefined {
    const found = this.found(name, key, entry)
    // A miss is how the import's own test says that a record does not exist.
    if (found !== undefined || (key === undefined && name === this.environment.step.existence?.lookup)) return found
    const plan = this.named.get(name)!
    if (plan.search?.recordType) {
      if (!plan.failsOnMiss) return plan.default ?? null
      if (!lacksKey(plan.search, key)) throw new Fault('VALUE_LOOKUP_FAILED', noMatch(this.searchFor(plan, key)))
      throw new Fault('STATIC_MAPPING_ERROR', `Exported value is empty/undefined for the field: $.${extract ?? field}`)
    }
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
    if (plan.search?.recordType) return this.searchedInNetSuite(plan, plan.search, key, entry)
    return plan.search ? this.searched(plan, plan.search, key, entry) : undefined
  }

  isLive(name: string): boolean {
    return this.named.get(name)?.live ?? false
  }

  isInNetSuite(name: string): boolean {
    return !!this.named.get(name)?.search?.recordType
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

  private searchFor({ name, search }: NamedLookup, key: Json | undefined): Search {
    const { recordType, sObjectType } = search!
    const lines = this.line?.paths() ?? []
    const criteria = this.line?.criteria(name) ?? (recordType ? byField(search!, key) : keyText(key))
    if (recordType) return { lookup: name, recordType, lines, ...inNetSuite(criteria) }
    return { lookup: name, recordType: sObjectType!, lines, criteria, blank: false }
  }

  /** Null stands in for an answer that has been put off. */
  private searchedInNetSuite(plan: NamedLookup, read: LiveRead, key: Json | undefined, entry: Entry): Json | undefined {
    if (lacksKey(read, key) || !entry) return undefined
    const search = this.searchFor(plan, key)
    const matches = this.environment.searches.matches(search, entry)
    if (!matches) return null
    if (matches.length === 0) return undefined
    if (matches.length > 1 && plan.failsOnMiss) {
      const code = this.environment.step.suiteApp2 ? 'MORE_THAN_ONE_MATCH_FOUND' : 'VALUE_LOOKUP_FAILED'
      throw new Fault(code, severalMatches(search))
    }
    if (matches.length > 1 && read.defaultOnSeveral) return plan.default ?? null
    const values = valuesIn(matches[0], read)
    if (values.length > 0) return values.length === 1 ? values[0] : values
    throw new Fault('lookup_error', `What "${plan.name}" found has no value in "${read.paths[0].join('.')}".`)
  }

  private searched(plan: NamedLookup, search: LiveRead, key: Json | undefined, entry: Entry): Json | undefined {
    const { environment } = this
    const results =
      search.sObjectType && entry
        ? environment.searches.matches(this.searchFor(plan, key), entry)
        : environment.liveResults(plan.name, entry)
    if (!results) return null
    const values = results.flatMap(result => valuesIn(result, search))
    if (values.length <= 1) return values[0] ?? undefined
    return search.defaultOnSeveral ? plan.default : firstOfSeveral(plan, values)
  }
}
