// NetSuite's and Salesforce's searches. Their criteria are rendered to be shown, and a binding answers in their place.
import type { Entry } from './entry'
import type { Environment, Found } from './environment'
import { Fault } from './fault'
import { type Json, parse } from './json'
import { Snapshot } from './snapshot'

/** Leads from the record to the current element of an array, whose position is the last key. */
export type LinePath = (string | number)[]

export interface Search {
  lookup: string
  recordType: string
  criteria: string
  /** It asks for records in which a field is blank. */
  blank: boolean
  /** The arrays that are cut down to the current line before the binding gets the record. */
  lines: LinePath[]
}

export type Asked = [entry: Entry, search: Search]

const EMPTY_VALUE = /\[\s*("[^"]*")\s*,\s*"(?:is|equalto|anyof)"\s*,\s*""\s*]/g

/** NetSuite is never asked for an empty value, but for the records whose field is blank. */
export function inNetSuite(rendered: string): Pick<Search, 'criteria' | 'blank'> {
  const criteria = rendered.includes('""') ? rendered.replace(EMPTY_VALUE, '[$1,"isempty"]') : rendered
  return { criteria, blank: criteria !== rendered }
}

export function isJsonArray(criteria: string): boolean {
  try {
    return Array.isArray(parse(criteria))
  } catch {
    return false
  }
}

const about = ({ criteria, recordType }: Pick<Search, 'criteria' | 'recordType'>) =>
  `"${criteria}" for the record type "${recordType}"`

export const noMatch = (search: Parameters<typeof about>[0]) => `Could not find a match for ${about(search)}`
export const severalMatches = (search: Parameters<typeof about>[0]) => `More than one match for ${about(search)}`

const idOf = ({ lookup, lines, criteria }: Search) => `${lookup}\n${lines.join('\n')}\n${criteria}`

/** Puts one step's searches to their bindings, and keeps each answer with its record. */
export class Searches {
  /** How often a search has been put off. It tells a caller whether what it has just got was an answer. */
  deferrals = 0
  private deferred: Map<string, Search> | null = null

  constructor(private readonly environment: Environment) {}

  /** The searches that `work` makes and that have no answer yet. None of them is asked. */
  gather(work: () => void): Search[] {
    const deferred = (this.deferred = new Map<string, Search>())
    try {
      work()
    } catch (thrown) {
      // The mapping comes to the same fault, and fails the record with it.
      if (!(thrown instanceof Fault)) throw thrown
    } finally {
      this.deferred = null
    }
    return [...deferred.values()]
  }

  /** The matches, or undefined if searches are being gathered and this one is new. */
  matches(search: Search, entry: Entry): Json[] | undefined {
    const id = idOf(search)
    const known = entry.searched?.[id]?.read() as Found | undefined
    if (!known && this.deferred) {
      this.deferred.set(id, search)
      this.deferrals++
      return undefined
    }
    const { results = [], error } = known ?? this.ask(search.lookup, [[entry, search]])[0]
    if (error) throw Fault.of(error)
    return results
  }

  /** Asks one lookup's binding. Each record crosses to Python once, however many of its lines are searched for. */
  ask(name: string, asked: Asked[]): Found[] {
    const entries = [...new Set(asked.map(([entry]) => entry))]
    const positions = new Map(entries.map((entry, at) => [entry, at]))
    const searches = asked.map(([entry, { lines, blank }]) => [positions.get(entry)!, lines, blank])
    const answers = this.environment.search(name, entries, searches)
    asked.forEach(([entry, search], at) => {
      entry.searched ??= {}
      entry.searched[idOf(search)] = Snapshot.owning(answers[at] as Json)
    })
    return answers
  }
}
