// Nothing is sent anywhere: a Python function, a saved mock or the platform's placeholder answers.
import type { Entry } from '../entry'
import type { Environment } from '../environment'
import { type RecordError, reportedErrors } from '../fault'
import { asText, isObject, type JsonObject } from '../json'
import type { StagePlan } from '../plan'
import { type Answered, askResponder } from '../questions'
import { Snapshot } from '../snapshot'
import type { Stage, Visit } from '../visit'
import { withoutSkipped } from './existence'

/** The mark on the event of a record that reached the destination. */
export const SENT = 0

/** What a response counts as. Errors come first: `ignored` beside them does not excuse them. */
export function judgeResponse(response: JsonObject): { errors: RecordError[]; ignored: boolean } {
  const errors = reportedErrors(response.errors)
  const ignored = errors.length === 0 && response.ignored === true
  const status = Number(response.statusCode ?? 200)
  if (errors.length === 0 && !ignored && !(status >= 200 && status < 300)) {
    errors.push(...reportedErrors({ code: status, message: asText(response._json ?? `Status ${status}`) }))
  }
  return { errors, ignored }
}

function placeholder(number: number): JsonObject {
  const id = `1234567890-${number}`
  return { statusCode: 200, errors: [], ignored: false, id, _json: { id, mockResponse: 'replace me' } }
}

function answer(plan: StagePlan<'submit'>, { run, work }: Visit, entries: Entry[]): Answered[] {
  const { slot, mock } = plan
  if (plan.answer === 'binding') return askResponder(work, entries)
  const before = run.state.answered[slot] ?? 0
  run.state.answered[slot] = before + entries.length
  return entries.map((_, at) => ({
    response:
      plan.answer === 'mock'
        ? { statusCode: 200, errors: [], ignored: false, ...mock[(before + at) % mock.length] }
        : placeholder(before + at + 1),
  }))
}

export function submit(plan: StagePlan<'submit'>, environment: Environment): Stage {
  return {
    run(visit) {
      const entries = withoutSkipped(visit, plan.skip, environment)
      const answers = answer(plan, visit, entries)
      entries.forEach((entry, at) => {
        const { response, location } = answers[at]
        const { errors, ignored } = judgeResponse(response)
        const accepted = errors.length === 0 && !ignored
        visit.event(entry, entry.current, accepted ? entry.current : null, SENT)
        if (errors.length > 0) {
          const sourced = errors.map(error => ({ ...error, source: error.source ?? plan.errorSource! }))
          const listed = Array.isArray(response.errors) ? response.errors : []
          // The script sees the errors as they were given, with what they lacked filled in.
          response.errors = sourced.map((error, n) => ({
            ...(isObject(listed[n]) ? listed[n] : {}),
            ...error,
          }))
          visit.charge(
            entry,
            sourced.map((error, n) => {
              const given = listed[n]
              const classification = isObject(given) ? given.classification : undefined
              return { ...error, location, status: response.statusCode, classification }
            }),
          )
        }
        if (ignored) visit.judge(entry, { outcome: 'ignored', record: entry.current, reason: 'response-ignored' })
        entry.response = plan.answer === 'placeholder' ? Snapshot.owning(response) : Snapshot.of(response)
        entry.submitted = true
        entry.written = accepted
        entry.stopped = !accepted
      })
    },
  }
}
