// The `submit` stage. Nothing is sent anywhere: a Python function, a saved mock or the platform's placeholder answers.
import type { Entry } from '../entry'
import type { Environment } from '../environment'
import type { RecordError } from '../fault'
import { asText, isObject, type Json, type JsonObject } from '../json'
import { compileLink } from '../links'
import type { Skip, StagePlan, Step } from '../plan'
import { classified, judgeResponse, outcomeOf } from '../responses'
import { Snapshot } from '../snapshot'
import { positionsIn } from '../state'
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

export function skipRecord(visit: Visit, entry: Entry, skip: NonNullable<Skip>, step: Step): void {
  visit.stop(entry, 'ignored', `ignore-${skip}`)
  entry.response = skippedResponse(step)
}

/** Applies `ignoreExisting` or `ignoreMissing`, and gives the records that are still to be sent. */
export function withoutSkipped(visit: Visit, skip: Skip, environment: Environment): Entry[] {
  if (skip === null) return visit.entries
  eachUnsent(visit, visit.entries, entry => {
    if (environment.exists(entry) === (skip === 'existing')) skipRecord(visit, entry, skip, environment.step)
  })
  return visit.entries.filter(entry => !entry.stopped)
}

interface Answered {
  response: JsonObject
  location?: string
  /** Nothing else refers to the response, and it is exactly what its JSON text would give. */
  isOwn?: boolean
}

function accepting(body: JsonObject): Answered {
  return { response: { statusCode: 200, errors: [], ignored: false, id: body.id, _json: body }, isOwn: true }
}

function placeholder(number: number): Answered {
  // Joined, since V8 takes three times as long over the JSON of any record that holds a concatenated text.
  return accepting({ id: ['1234567890', number].join('-'), mockResponse: 'replace me' })
}

function askResponder({ run, work }: Visit, entries: Entry[]): Answered[] {
  const positionOf = positionsIn(work)
  const positions = entries.map(entry => positionOf.get(entry))
  const keys = entries.map(entry => entry.key)
  const records = entries.map(entry => entry.current.text)
  const answers = run.ask({ kind: 'submit', step: work.step, positions, keys }, records) as (Answered | [JsonObject])[]
  return answers.map(each => (Array.isArray(each) ? accepting(each[0]) : each))
}

function answer(plan: StagePlan<'submit'>, visit: Visit, entries: Entry[]): Answered[] {
  const { slot, mock } = plan
  const { run } = visit
  if (plan.answer === 'binding') return askResponder(visit, entries)
  const before = run.state.answered[slot] ?? 0
  run.state.answered[slot] = before + entries.length
  return entries.map((_, at) =>
    plan.answer === 'mock'
      ? { response: { statusCode: 200, errors: [], ignored: false, ...mock[(before + at) % mock.length] } }
      : placeholder(before + at + 1),
  )
}

/** Fails the record with a response's errors. A script sees them as they were given, with what they lacked. */
function failSent(visit: Visit, entry: Entry, errors: RecordError[], { response, location }: Answered): void {
  const sourced = errors.map(error => ({ ...error, source: error.source ?? visit.stage.errorSource! }))
  const listed = Array.isArray(response.errors) ? response.errors : []
  response.errors = sourced.map(({ code, message, source }, n) => ({
    ...(isObject(listed[n]) ? listed[n] : {}),
    code,
    message,
    source,
  }))
  visit.addErrors(
    entry,
    classified(sourced, response).map(error => ({ ...error, location })),
  )
}

/** What an import's `dataURITemplate` sees: each field from the response, else as it was sent, else as it came. */
function linkedRecord(entry: Entry, { _json, id }: JsonObject): Json {
  const layers = [entry.source.read(), entry.current.read(), _json, id === undefined ? null : { id }]
  return Object.fromEntries(layers.filter(isObject).flatMap(layer => Object.entries(layer)))
}

export function submit(plan: StagePlan<'submit'>, environment: Environment): Stage {
  const link = plan.dataUri === null ? null : compileLink(plan.dataUri, environment)
  return {
    run(visit) {
      const entries = withoutSkipped(visit, plan.skip, environment)
      const answers = answer(plan, visit, entries)
      entries.forEach((entry, at) => {
        const { response } = answers[at]
        const rules = plan.rules[entry.operation]
        const judgement = rules && judgeResponse(response, rules)
        const { errors, ignored } = outcomeOf(response, rules)
        const accepted = errors.length === 0 && !ignored
        visit.event(entry, entry.current, accepted ? entry.current : null, SENT)
        if (judgement) visit.run.recorder.judgement(entry, judgement)
        if (errors.length > 0) failSent(visit, entry, errors, answers[at])
        if (ignored) visit.addVerdict(entry, { outcome: 'ignored', record: entry.current, reason: 'response-ignored' })
        entry.importDataURI = response.dataURI ? asText(response.dataURI) : link?.(linkedRecord(entry, response), entry)
        if (entry.importDataURI) response.dataURI = entry.importDataURI
        // The destination said yes to a record whose id is missing, so a retry must not send it again unasked.
        const lacksId = judgement?.error.code === 'missing_id'
        if (lacksId) visit.finding('id-not-found', 1, judgement.rule.text)
        entry.response = answers[at].isOwn ? Snapshot.owning(response) : Snapshot.of(response)
        entry.submitted = true
        entry.written = accepted || lacksId
        entry.stopped = !accepted
      })
    },
  }
}
