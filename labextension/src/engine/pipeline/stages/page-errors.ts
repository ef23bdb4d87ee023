// The errors that earlier stages raised on a page, as `preSavePage` sees and returns them.
import type { Entry } from '../entry'
import type { RecordError } from '../fault'
import type { Options } from '../scripts/hook'
import type { Visit } from '../visit'
import type { PreSaveResult } from './pre-save-returned'

const retryDataKey = (position: number) => `retry-${position}`

/** Shows the script the errors that earlier stages raised on this page. */
export function addErrors(options: Options, failed: Entry[], { run, work }: Visit): void {
  const stageName = (entry: Entry) =>
    run.plan.steps[work.step].stages.find(stage => stage.slot === entry.verdicts[0].slot)!.name
  options.errors = failed.flatMap((entry, at) =>
    entry.verdicts[0].errors!.map(({ code, message, source }) => {
      return { code, message, source, retryDataKey: retryDataKey(at) }
    }),
  )
  options.retryData = Object.fromEntries(
    failed.map((entry, at) => [
      retryDataKey(at),
      { data: entry.entered.take(), stage: stageName(entry), traceKey: entry.key },
    ]),
  )
}

/** The script may reword those errors or leave them out. Gives back the errors that it made up itself. */
export function reviseErrors(failed: Entry[], returned: PreSaveResult['errors']): RecordError[] {
  if (returned === undefined) return []
  const byKey = Map.groupBy(returned, error => error.retryDataKey)
  for (const [at, entry] of failed.entries()) {
    const [verdict] = entry.verdicts
    const [original] = verdict.errors!
    const kept = byKey.get(retryDataKey(at))
    byKey.delete(retryDataKey(at))
    if (kept) {
      if (kept.length > 1 || kept[0].code !== original.code || kept[0].message !== original.message) {
        verdict.original = verdict.errors
      }
      verdict.errors = kept.map(({ code, message, source }) => {
        return { code, message, source: source ?? original.source, location: original.location }
      })
    } else {
      const about = [original.message]
      entry.verdicts = [{ ...verdict, outcome: 'dropped', errors: undefined, reason: 'error-left-out', about }]
    }
  }
  return [...byKey.values()].flat().map(({ code, message, source }) => ({ code, message, source }))
}
