// The last stage of an import that runs by itself: see plan/single.py.
import type { JsonObject } from '../json'
import { Snapshot } from '../snapshot'
import type { Stage } from '../visit'

/** Replaces each record with its response, as `imports.run` returns it. */
export function respond(): Stage {
  return {
    run: visit =>
      visit.each(entry => {
        const response = { statusCode: 200, _json: {}, _headers: {}, ...(entry.response?.read() as JsonObject) }
        const errors = entry.verdicts
          .flatMap(verdict => verdict.errors ?? [])
          .map(({ code, message, source }) => ({ code, message, source: source ?? null }))
        const unsent = errors.length > 0 && !entry.submitted
        visit.pass(entry, Snapshot.of({ ...response, ...(unsent && { statusCode: 422, ignored: false }), errors }))
      }),
  }
}
