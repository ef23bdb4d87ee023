// Failures between mapping and the destination.
import type { Entry } from '../entry'
import { Fault, type RecordError } from '../fault'
import { Snapshot } from '../snapshot'
import type { Visit } from '../visit'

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
