// The one hook that can overrule a destination: turn its error into an ignore, reword it, or add one.
import type { Entry } from '../entry'
import type { Environment } from '../environment'
import { invalidResponse } from '../fault'
import { isEmpty, type JsonObject, kindOf } from '../json'
import type { StagePlan } from '../plan'
import { Hook, lazyOption } from '../scripts/hook'
import { onePerRecord, recordText, returnedErrors } from '../scripts/results'
import { Snapshot } from '../snapshot'
import type { Stage, Visit } from '../visit'
import { mappedAlone, takeUnmapped } from './map-hooks'
import { judgeResponse } from './submit'

function readResponse(element: unknown, visit: Visit): string {
  const text = recordText(element)
  if (text?.[0] !== '{') throw invalidResponse(`Expected each response to be an object, got ${kindOf(element)}.`)
  returnedErrors((element as JsonObject).errors, visit)
  return text
}

function overrule(visit: Visit, entry: Entry, given: Snapshot, returned: Snapshot): void {
  const { errors, ignored } = judgeResponse(returned.read() as JsonObject)
  // Only what the destination said is open to review, not an error that `preMap` or `postMap` attached.
  const earlier = entry.written ? undefined : entry.verdicts.at(-1)
  if (earlier?.errors && errors.length > 0) {
    const [{ source, location, status, classification }] = earlier.errors
    earlier.errors = errors.map(error => ({
      ...error,
      source: error.source ?? source,
      location,
      status,
      classification,
    }))
    return visit.event(entry, given, returned)
  }
  if (earlier?.outcome === 'ignored' && ignored) return visit.event(entry, given, returned)
  if (earlier?.errors && !entry.submitted) {
    // Clearing its error cannot make a success of a record that was never sent.
    Object.assign(earlier, { outcome: 'ignored', errors: undefined, reason: 'error-cleared' })
    return visit.event(entry, given, returned)
  }
  if (earlier && entry.submitted) {
    entry.verdicts.pop()
    visit.run.recorder.amend(entry, entry.current)
  }
  // A failing status and no id say that the destination only seemed to accept it.
  const { statusCode, id } = returned.read() as JsonObject
  if (Number(statusCode) >= 400 && isEmpty(id)) entry.written = false
  visit.event(entry, given, errors.length > 0 || ignored ? null : returned)
  if (errors.length > 0) visit.charge(entry, errors)
  if (ignored) visit.judge(entry, { outcome: 'ignored', record: entry.current, reason: 'post-submit-ignored' })
}

export function postSubmit(plan: StagePlan<'postSubmit'>, { run }: Environment): Stage {
  const hook = new Hook(run, plan.script, plan.slot)
  return {
    takes: entry => entry.response !== null,
    alone: entry => ({ ...mappedAlone(entry), responseData: [entry.response!.take()] }),
    run(visit) {
      const { entries } = visit
      const options = hook.options()
      const sent = entries.map(entry => entry.current)
      lazyOption(options, 'preMapData', () => takeUnmapped(entries))
      lazyOption(options, 'postMapData', () => sent.map(record => record.take()))
      options.responseData = entries.map(entry => entry.response!.take())
      const texts = hook.call(options, result => onePerRecord(result, visit, readResponse))
      entries.forEach((entry, at) => {
        const given = entry.response!
        entry.response = given.revised(new Snapshot(texts[at]))
        if (entry.response === given) visit.event(entry, given, given)
        else overrule(visit, entry, given, entry.response)
      })
    },
    failPage(visit, error) {
      for (const entry of visit.entries) visit.fail(entry, [error], entry.response)
    },
  }
}
