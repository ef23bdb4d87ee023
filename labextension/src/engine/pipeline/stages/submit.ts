// The `submit` stage. Nothing is sent anywhere: a Python function, a saved mock or the platform's placeholder answers.
import type { Entry } from '../entry'
import type { Environment } from '../environment'
import { type RecordError, reportedErrors } from '../fault'
import { ask } from '../host'
import { asText, isObject, type JsonObject } from '../json'
import type { Skip, StagePlan } from '../plan'
import { Snapshot } from '../snapshot'
import { positionsIn, type Work } from '../state'
import { SENT, type Stage, type Visit } from '../visit'
import { skippedResponse } from './exit'

/** Fails a record on the brink of being sent, with the response that `postSubmit` will see for it. */
export function failUnsent(visit: Visit, entry: Entry, error: RecordError): void {
  visit.fail(entry, [error])
  const { code, message, source } = entry.verdicts.at(-1)!.errors![0]
  entry.response = Snapshot.of({ statusCode: 422, errors: [{ code, message, source: source! }], ignored: false })
}

/** Runs `work` on each record; a fault keeps that record from being sent. */
export function eachUnsent(visit: Visit, entries: Entry[], work: (entry: Entry) => void): void {
  visit.each(work, entries, (entry, error) => failUnsent(visit, entry, error))
}

/** Applies `ignoreExisting` or `ignoreMissing`, and gives the records that are still to be sent. */
export function withoutSkipped(visit: Visit, skip: Skip, environment: Environment): Entry[] {
  if (skip === null) return visit.entries
  eachUnsent(visit, visit.entries, entry => {
    if (environment.exists(entry) !== (skip === 'existing')) return
    visit.stop(entry, 'ignored', `ignore-${skip}`)
    entry.response = skippedResponse(environment.step)
  })
  return visit.entries.filter(entry => !entry.stopped)
}

/** What a response counts as. Errors come first: `ignored` beside them does not excuse them. */
export function outcomeOf(response: JsonObject): { errors: RecordError[]; ignored: boolean } {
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

interface Answered {
  response: JsonObject
  location?: string
}

function askResponder(work: Work, entries: Entry[]): Answered[] {
  const positionOf = positionsIn(work)
  const positions = entries.map(entry => positionOf.get(entry))
  const keys = entries.map(entry => entry.key)
  const records = entries.map(entry => entry.current.text)
  return ask({ kind: 'submit', step: work.step, positions, keys, records }) as Answered[]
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
        const { errors, ignored } = outcomeOf(response)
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
          visit.addErrors(
            entry,
            sourced.map((error, n) => {
              const given = listed[n]
              const classification = isObject(given) ? given.classification : undefined
              return { ...error, location, status: response.statusCode, classification }
            }),
          )
        }
        if (ignored) visit.addVerdict(entry, { outcome: 'ignored', record: entry.current, reason: 'response-ignored' })
        entry.response = plan.answer === 'placeholder' ? Snapshot.owning(response) : Snapshot.of(response)
        entry.submitted = true
        entry.written = accepted
        entry.stopped = !accepted
      })
    },
  }
}
