import type { Entry, Existing } from './entry'
import { Fault, type RecordError } from './fault'
import { HeldTable } from './held-table'
import { isEmpty, isObject, type Json, type JsonObject, valueAt } from './json'
import { Lookups } from './mappers/lookups'
import type { ResponseRules, Step } from './plan'
import { classified, outcomeOf } from './responses'
import type { Run } from './run'
import { Searches } from './searches'
import { Snapshot } from './snapshot'
import type { CompileTemplate, TemplateCalls, TemplatePlace } from './template-contract'

export interface Found {
  results?: Json[]
  /** The function returned one object and no list, so that may be the body of a response. */
  lone?: boolean
  /** The status of the `Response` that the object came in. */
  status?: number
  /** A failing `Response`, in the form of an import's. */
  failure?: JsonObject
  error?: RecordError
}

/** Why a lookup's binding gave no results, if it failed. */
export function failureOf({ error, failure }: Found, rules?: ResponseRules | null): RecordError | undefined {
  if (!failure) return error
  const [first, ...more] = classified(outcomeOf(failure, rules).errors, failure)
  return { ...first, more }
}

/** How the platform files an error in a URI's template. */
const URI_FAULT = { source: 'application', classification: 'parse' }

type Render = (fields: object, entry: Entry) => string

/** A record under the name that templates know it by. */
export const rootOf = (record: Json): JsonObject => (Array.isArray(record) ? { rows: record } : { record })

/** What one step's rules, mappings and templates can see and ask, beyond the record. */
export class Environment {
  readonly lookups: Lookups
  readonly searches = new Searches(this)
  private readonly tables: Map<string | null, HeldTable>

  constructor(
    readonly run: Run,
    readonly step: Step,
    readonly number: number,
  ) {
    this.lookups = new Lookups(step.lookups, this)
    this.tables = new Map(step.tables.map(table => [table.name, new HeldTable(run, number, table)]))
  }

  /** `settings`, `job`, `testMode`, `connection`, and the step's own document. To look at only. */
  get variables(): JsonObject {
    return this.step.variables
  }

  /** A template's `fields`, with the record's own beside them wherever neither they nor a variable have the name. */
  withBareNames(record: Json, fields: JsonObject): JsonObject {
    return isObject(record) ? { ...record, ...this.variables, ...fields } : fields
  }

  /** Compiles once. The template sees the step's variables, and the `fields` that it is rendered with. */
  template(source: string, place: TemplatePlace, lookups = this.lookups): Render {
    const { libraries, plan } = this.run
    const template = (libraries.get('templates') as CompileTemplate)(source, place)
    let current: Entry
    const calls: TemplateCalls = {
      timezone: plan.timezone,
      library: name => libraries.get(name),
      lookupNames: lookups.names,
      lookup: (name, key) => lookups.value(name, key, current),
      cached: (alias, key) => lookups.cached(alias, key),
      varies: () => void (this.run.repeatable = false),
      fault: (code, message) => Fault.of({ code, message, ...(place === 'uri' && URI_FAULT) }),
    }
    return (fields, entry) => {
      current = entry
      return template({ ...this.variables, ...fields }, calls)
    }
  }

  /** Asks Python for the results of this lookup step or, with `name`, of one of the step's live lookups. */
  lookUp(name: string | null, entries: Entry[], searches?: Json[]): Found[] {
    const held = searches ? undefined : this.tables.get(name)?.find(entries)
    if (held) return held
    const records = entries.map(entry => entry.source.text)
    const keys = entries.map(entry => entry.key)
    const ids = entries.map(entry => entry.id)
    return this.run.ask({ kind: 'lookup', step: this.number, name, ids, keys, searches }, records) as Found[]
  }

  /** As `lookUp`, with an answer for each of `searches`, which celigo_nb/trace/calls.py reads. */
  search(name: string, entries: Entry[], searches: Json[]): Found[] {
    if (searches.length === 0 || !this.step.boundLookups.includes(name)) return searches.map(() => ({}))
    return this.lookUp(name, entries, searches).map(found => ({ results: found.results, error: failureOf(found) }))
  }

  /** What the binding of a live lookup finds for the record. It is asked once for each. */
  liveResults(name: string, entry: Entry | undefined): Json[] {
    if (!entry || !this.step.boundLookups.includes(name)) return []
    const known = (entry.lookedUp ??= []).find(each => each.name === name)
    if (known) return known.results.read() as Json[]
    const [found] = this.lookUp(name, [entry])
    const [results, error] = [found.results ?? [], failureOf(found)]
    if (error) {
      const { lookup, failureIsMiss } = this.step.existence
      if (!failureIsMiss || name !== lookup) throw Fault.of(error)
      this.run.visit.findingFor(entry, 'existence-lookup-failed', [error.code, error.location].join(' ').trim())
    }
    entry.lookedUp.push({ name, results: Snapshot.of(results) })
    return results
  }

  /** Whether the destination already holds the record, by the import's own test of that. */
  exists(entry: Entry): boolean {
    if (entry.existing) return (entry.existing.read() as Existing).matches > 0
    const { existence } = this.step
    if (existence.lookup !== null) return !isEmpty(this.lookups.value(existence.lookup, undefined, entry))
    if (existence.path === null) return existence.otherwise
    const record = entry.source.read()
    return !isEmpty(valueAt(record, existence.path) ?? valueAt(record, ['0', ...existence.path]))
  }
}
