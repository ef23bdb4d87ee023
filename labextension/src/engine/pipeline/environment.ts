import type { Entry } from './entry'
import { Fault, type RecordError } from './fault'
import { ask } from './host'
import { isEmpty, type Json, type JsonObject, valueAt } from './json'
import { Lookups } from './mappers/lookups'
import type { Step } from './plan'
import type { Run } from './run'
import { Snapshot } from './snapshot'
import type { CompileTemplate, TemplateCalls, TemplatePlace } from './template-contract'

export interface Found {
  results?: Json[]
  error?: RecordError
}

type Render = (fields: object, entry: Entry) => string

/** A record under the name that templates know it by. */
export const rootOf = (record: Json): JsonObject => (Array.isArray(record) ? { rows: record } : { record })

/** What one step's rules, mappings and templates can see and ask, beyond the record. */
export class Environment {
  readonly lookups: Lookups

  constructor(
    readonly run: Run,
    readonly step: Step,
    readonly number: number,
  ) {
    this.lookups = new Lookups(step.lookups, this)
  }

  /** `settings`, `job`, `testMode`, `connection`, and the step's own document. To look at only. */
  get variables(): JsonObject {
    return this.step.variables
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
      fault: (code, message) => new Fault(code, message),
    }
    return (fields, entry) => {
      current = entry
      return template({ ...this.variables, ...fields }, calls)
    }
  }

  /** Asks Python for the results of this lookup step or, with `name`, of one of the step's live lookups. */
  lookUp(name: string | null, entries: Entry[]): Found[] {
    const records = entries.map(entry => entry.source.text)
    const keys = entries.map(entry => entry.key)
    return ask({
      kind: 'lookup',
      step: this.number,
      name,
      ids: entries.map(entry => entry.id),
      keys,
      records,
    }) as Found[]
  }

  /** What the binding of a live lookup finds for the record. It is asked once for each. */
  liveResults(name: string, entry: Entry | undefined): Json[] {
    if (!entry || !this.step.boundLookups.includes(name)) return []
    const known = (entry.lookedUp ??= []).find(each => each.name === name)
    if (known) return known.results.read() as Json[]
    const [{ results = [], error }] = this.lookUp(name, [entry])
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
    const { existence } = this.step
    if (existence.lookup !== null) return !isEmpty(this.lookups.value(existence.lookup, undefined, entry))
    if (existence.path === null) return existence.otherwise
    const record = entry.source.read()
    return !isEmpty(valueAt(record, existence.path) ?? valueAt(record, ['0', ...existence.path]))
  }
}
