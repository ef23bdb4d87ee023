// What the engine asks Python about records. engine/driver.py answers.
import type { Entry } from './entry'
import type { RecordError } from './fault'
import { ask } from './host'
import type { Json, JsonObject } from './json'
import { positionsIn, type Work } from './state'

export interface Found {
  results?: Json[]
  error?: RecordError
}

export interface Answered {
  response: JsonObject
  location?: string
}

/** The results of a lookup step or, with `name`, of one of a step's live lookups. */
export function askLookup(step: number, name: string | null, entries: Entry[]): Found[] {
  const records = entries.map(entry => entry.source.text)
  const keys = entries.map(entry => entry.key)
  return ask({ kind: 'lookup', step, name, ids: entries.map(entry => entry.id), keys, records }) as Found[]
}

export function askResponder(work: Work, entries: Entry[]): Answered[] {
  const positionOf = positionsIn(work)
  const positions = entries.map(entry => positionOf.get(entry))
  return ask({
    kind: 'submit',
    step: work.step,
    positions,
    keys: entries.map(entry => entry.key),
    records: entries.map(entry => entry.current.text),
  }) as Answered[]
}
