// The stages that a NetSuite or Salesforce import has before its mapping. A search's output is the search itself,
// with what it found, and the record goes on unchanged.
import type { Entry, Existing } from '../entry'
import type { Environment, Found } from '../environment'
import { Fault } from '../fault'
import { heartbeat } from '../host'
import { isEmpty, isObject, type Json, type JsonObject, valueAt } from '../json'
import { byField, valuesIn } from '../mappers/lookups'
import { compileCriteria, compileExtract, compileShape } from '../mappers/version1'
import type { StagePlan } from '../plan'
import { type Asked, inNetSuite, isJsonArray, noMatch, type Search, severalMatches } from '../searches'
import { Snapshot } from '../snapshot'
import type { Stage, Visit } from '../visit'
import { eachUnsent, failUnsent, skipRecord } from './submit'

const MAX_VALUES_SHOWN = 5

const scopeOf = (entry: Entry) => ({ record: entry.current.read(), elements: {}, entry })

function noteTrouble(visit: Visit, searches: Search[]): void {
  const blank = searches.find(search => search.blank)
  if (blank) visit.finding('blank-search', 1, blank.criteria)
  const broken = searches.find(({ criteria }) => !isJsonArray(criteria))
  if (broken) visit.finding('search-not-json', 1, broken.criteria)
}

function compileSearch(plan: StagePlan<'findExisting'>, environment: Environment): (entry: Entry) => Search {
  const context = { environment, lookups: environment.lookups }
  const expression = plan.criteria && compileCriteria(plan.criteria, context)
  const key = compileExtract(plan.key, context)
  return entry => {
    const scope = scopeOf(entry)
    const criteria = expression ? expression(scope) : byField(plan, key(scope))
    const search = { lookup: plan.lookup, recordType: plan.recordType, criteria, blank: false, lines: [] }
    return plan.inNetsuite ? { ...search, ...inNetSuite(criteria) } : search
  }
}

export function findExisting(plan: StagePlan<'findExisting'>, environment: Environment): Stage {
  const searchFor = compileSearch(plan, environment)
  const idOf = (match: Json) => (isObject(match) ? (valueAt(match, [plan.idField]) ?? null) : match)
  // Before SuiteApp 2.0 an empty value finds nothing, so only an alternative to it is worth a search.
  const isMade = ({ blank, criteria }: Search) => !blank || plan.searchesBlanks || /"OR"/i.test(criteria)

  function decide(visit: Visit, [entry, search]: Asked, { results = [], error }: Found): void {
    if (error) return failUnsent(visit, entry, error)
    const { recordType, criteria } = search
    const action = results.length > 1 ? 'fail' : results.length === 1 ? plan.ifFound : plan.ifMissing
    const found = results.slice(0, MAX_VALUES_SHOWN).map(idOf)
    entry.existing = Snapshot.of({ recordType, criteria, matches: results.length, found, action } satisfies Existing)
    visit.event(entry, entry.current, entry.existing)
  }

  return {
    run(visit) {
      const wanted: Asked[] = []
      const blank = plan.searchesBlanks
      eachUnsent(visit, visit.entries, entry => wanted.push([entry, searchFor(entry)]))
      const made = wanted.filter(([, search]) => isMade(search))
      const asked = made.map(([entry, search]): Asked => [entry, { ...search, blank: blank && search.blank }])
      const answers = new Map(environment.searches.ask(plan.lookup, asked).map((found, at) => [made[at], found]))
      for (const [, search] of plan.inNetsuite ? asked : []) noteTrouble(visit, [search])
      for (const each of wanted) decide(visit, each, answers.get(each) ?? {})
    },
  }
}

/** Holds back the records that the existence search has ruled out. */
export function applyOperation(_: StagePlan<'applyOperation'>, { step }: Environment): Stage {
  return {
    run: visit =>
      eachUnsent(visit, visit.entries, entry => {
        const existing = entry.existing!.read() as Existing
        if (existing.matches > 1) throw new Fault('multiple_records_found', severalMatches(existing))
        if (existing.action === 'fail') throw new Fault('record_not_found', noMatch(existing))
        if (existing.action === 'skip') skipRecord(visit, entry, existing.matches > 0 ? 'existing' : 'missing', step)
        else visit.pass(entry)
      }),
  }
}

/** Salesforce itself matches an upsert's records, so this shows the value that it would match on. */
export function upsert(plan: StagePlan<'upsert'>, environment: Environment): Stage {
  const key = compileExtract(plan.key, { environment, lookups: environment.lookups })
  return {
    run: visit =>
      eachUnsent(visit, visit.entries, entry => {
        const value = key(scopeOf(entry))
        if (isEmpty(value)) {
          throw new Fault('missing_external_id', `An upsert on ${plan.field} needs a value in "${plan.extract}".`)
        }
        visit.event(entry, entry.current, Snapshot.of({ [plan.field]: value }))
      }),
  }
}

/** Makes every search that the mapping will need, a page at a time. The mapping then deals with the misses. */
export function runSearches(plan: StagePlan<'runSearches'>, environment: Environment): Stage {
  const { searches, lookups } = environment
  const rehearse = compileShape(plan.shape, { environment, lookups })
  const reads = new Map(plan.lookups.map(({ name, search }) => [name, search!]))

  function shown({ lookup, recordType, criteria, lines }: Search, { results = [], error }: Found): JsonObject {
    const line = lines.length > 0 ? Math.max(...lines.map(path => path.at(-1) as number)) + 1 : null
    if (error) return { lookup, line, recordType, criteria, error: error.message }
    const found = results.slice(0, MAX_VALUES_SHOWN).flatMap(result => valuesIn(result, reads.get(lookup)!))
    return { lookup, line, recordType, criteria, matches: results.length, found }
  }

  function newSearches(entry: Entry): Asked[] {
    heartbeat()
    return searches.gather(() => rehearse(entry.current.read(), entry)).map(search => [entry, search])
  }

  return {
    run(visit) {
      const made = new Map(visit.entries.map(entry => [entry, [] as [Search, Found][]]))
      for (let asked = visit.entries.flatMap(newSearches); asked.length > 0;) {
        for (const [name, own] of Map.groupBy(asked, ([, search]) => search.lookup)) {
          searches.ask(name, own).forEach((found, at) => made.get(own[at][0])!.push([own[at][1], found]))
        }
        asked = plan.dependent ? [...new Set(asked.map(([entry]) => entry))].flatMap(newSearches) : []
      }
      for (const [entry, own] of made) {
        const ofNetSuite = own.map(([search]) => search).filter(({ lookup }) => reads.get(lookup)!.recordType)
        noteTrouble(visit, ofNetSuite)
        // These two come first, so that a table shows which records are in trouble.
        const unmatched = own.filter(([, found]) => found.results?.length !== 1).map(([search]) => search.criteria)
        const summary = { made: own.length, withoutOneMatch: unmatched.join(' ') }
        visit.event(entry, entry.current, Snapshot.of({ ...summary, searches: own.map(each => shown(...each)) }))
      }
    },
  }
}
