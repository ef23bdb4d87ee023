// `ignoreExisting` and `ignoreMissing`, tested just before a request is made.
import type { Environment } from '../environment'
import { Fault, type RecordError } from '../fault'
import type { Skip } from '../plan'
import { Snapshot } from '../snapshot'
import type { Entry } from '../state'
import type { Visit } from '../visit'
import { skippedResponse } from './resume'

/** Fails a record on the brink of being sent, with the response that `postSubmit` will see for it. */
export function failUnsent(visit: Visit, entry: Entry, error: RecordError): void {
  visit.fail(entry, [error])
  const { code, message, source } = entry.verdicts.at(-1)!.errors![0]
  entry.response = Snapshot.of({ statusCode: 422, errors: [{ code, message, source: source! }], ignored: false })
}

/** Runs `work` on each record; a fault keeps that record from being sent. */
export function eachUnsent(visit: Visit, entries: Entry[], work: (entry: Entry) => void): void {
  for (const entry of entries) {
    try {
      work(entry)
    } catch (thrown) {
      if (!(thrown instanceof Fault)) throw thrown
      failUnsent(visit, entry, thrown.error)
    }
  }
}

/** The visit's records that are still to be sent. */
export function withoutSkipped(visit: Visit, skip: Skip, environment: Environment): Entry[] {
  if (skip === null) return visit.entries
  eachUnsent(visit, visit.entries, entry => {
    if (environment.exists(entry) !== (skip === 'existing')) return
    const reason = skip === 'existing' ? 'ignoreExisting: it exists' : 'ignoreMissing: it does not exist'
    visit.stop(entry, 'ignored', reason)
    entry.response = skippedResponse(environment.step)
  })
  return visit.entries.filter(entry => !entry.stopped)
}
