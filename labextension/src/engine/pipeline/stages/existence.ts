// `ignoreExisting` and `ignoreMissing`, tested just before a request is made.
import type { Entry } from '../entry'
import type { Environment } from '../environment'
import type { Skip } from '../plan'
import type { Visit } from '../visit'
import { skippedResponse } from './resume'
import { eachUnsent } from './unsent'

/** The visit's records that are still to be sent. */
export function withoutSkipped(visit: Visit, skip: Skip, environment: Environment): Entry[] {
  if (skip === null) return visit.entries
  eachUnsent(visit, visit.entries, entry => {
    if (environment.exists(entry) !== (skip === 'existing')) return
    visit.stop(entry, 'ignored', `ignore-${skip}`)
    entry.response = skippedResponse(environment.step)
  })
  return visit.entries.filter(entry => !entry.stopped)
}
