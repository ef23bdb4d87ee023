// The page hooks round an import's request: `preMap`, `postMap`, `postSubmit` and `postResponseMap`.
import { type Entry, isFailed } from '../entry'
import type { Environment } from '../environment'
import { invalidResponse, type RecordError } from '../fault'
import { isEmpty, type JsonObject, keys, kindOf } from '../json'
import type { StagePlan, Step } from '../plan'
import { outcomeOf } from '../responses'
import { Hook, type Options } from '../scripts/hook'
import { notARecord, onePerRecord, recordSnapshot, recordText, returnedErrors } from '../scripts/results'
import { pageHook, type StandIn } from '../scripts/stand-in'
import { Snapshot } from '../snapshot'
import type { Stage, Visit } from '../visit'
import { failedResponse } from './exit'

/** `preMap` and `postMap` share one contract: they return a wrapper for each record. */
interface Wrapper {
  record?: Snapshot
  errors?: RecordError[]
  /** For an element with neither: what it was. */
  skip?: string
}

const BARE_RECORD = 'bare-record'

function unwrap(element: unknown, visit: Visit): Wrapper {
  if (typeof element !== 'object' || element === null) return { skip: kindOf(element) }
  const { data, errors: reported } = element as Record<string, unknown>
  const errors = returnedErrors(reported, visit)
  if (data !== undefined && data !== null) {
    const record = recordSnapshot(data)
    if (record === undefined) errors.push(notARecord(data).error)
    return { record, errors: errors.length > 0 ? errors : undefined }
  }
  if (errors.length > 0) return { errors }
  return { skip: Object.keys(element).some(key => key !== 'data' && key !== 'errors') ? BARE_RECORD : '{}' }
}

function callOnPage(hook: Hook | StandIn, options: Options, visit: Visit): void {
  const wrappers = hook.call(options, result => onePerRecord(result, visit, unwrap))
  visit.entries.forEach((entry, at) => {
    const { record, errors, skip } = wrappers[at]
    if (skip !== undefined) {
      if (skip === BARE_RECORD) visit.finding('bare-record-returned')
      return visit.stop(entry, 'ignored', skip === BARE_RECORD ? skip : 'hook-skipped', [visit.stage.name, skip])
    }
    if (record === undefined) return visit.fail(entry, errors!)
    visit.pass(entry, entry.current.revised(record))
    if (errors) {
      // The record is both sent and failed, so the failure is a second copy in the stage's account.
      visit.added()
      visit.event(entry, null, null)
      visit.addErrors(entry, errors)
      visit.finding('data-and-errors')
    }
  })
}

const takeCurrent = (entries: Entry[]) => entries.map(entry => entry.current.take())
const takeUnmapped = (entries: Entry[]) => entries.map(entry => entry.source.take())

const mappedOptions = (entry: Entry) => ({ preMapData: takeUnmapped([entry]), postMapData: takeCurrent([entry]) })

export function preMap(plan: StagePlan<'preMap'>, { run }: Environment): Stage {
  const hook = pageHook(run, plan)
  return {
    optionsAlone: entry => ({ data: takeCurrent([entry]) }),
    run(visit) {
      // Response mapping, and the next step, start again from the record as it entered.
      callOnPage(hook, { data: visit.entries.map(entry => entry.current.copy()) }, visit)
      for (const entry of visit.entries) entry.unmapped = entry.current
    },
  }
}

export function postMap(plan: StagePlan<'postMap'>, { run }: Environment): Stage {
  const hook = pageHook(run, plan)
  return {
    optionsAlone: mappedOptions,
    run(visit) {
      const { entries } = visit
      callOnPage(hook, { preMapData: () => takeUnmapped(entries), postMapData: takeCurrent(entries) }, visit)
    },
  }
}

function readResponse(element: unknown, visit: Visit): Snapshot {
  const response = recordSnapshot(element)
  if (response?.text[0] !== '{')
    throw invalidResponse(`Expected each response to be an object, got ${kindOf(element)}.`)
  returnedErrors((element as JsonObject).errors, visit)
  return response
}

function overrule(visit: Visit, entry: Entry, given: Snapshot, returned: Snapshot): void {
  const { errors, ignored } = outcomeOf(returned.read() as JsonObject)
  // Only what the destination said is open to review, not an error that `preMap` or `postMap` attached.
  const earlier = entry.stopped ? entry.verdicts.at(-1) : undefined
  if (earlier?.errors && errors.length > 0) {
    const [{ source, location, stack, status, classification }] = earlier.errors
    earlier.errors = errors.map(error => ({
      ...error,
      source: error.source ?? source,
      location,
      stack,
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
  if (!earlier && Number(statusCode) >= 400 && isEmpty(id)) entry.written = false
  visit.event(entry, given, errors.length > 0 || ignored ? null : returned)
  if (errors.length > 0) visit.addErrors(entry, errors)
  if (ignored) visit.addVerdict(entry, { outcome: 'ignored', record: entry.current, reason: 'post-submit-ignored' })
}

/** The one hook that can overrule a destination: turn its error into an ignore, reword it, or add one. */
export function postSubmit(plan: StagePlan<'postSubmit'>, { run }: Environment): Stage {
  const hook = new Hook(run, plan.script, plan.slot)
  return {
    takes: entry => entry.response !== null,
    optionsAlone: entry => ({ ...mappedOptions(entry), responseData: [entry.response!.take()] }),
    run(visit) {
      const { entries } = visit
      const sent = entries.map(entry => entry.current)
      const options = {
        preMapData: () => takeUnmapped(entries),
        postMapData: () => sent.map(record => record.take()),
        responseData: entries.map(entry => entry.response!.take()),
      }
      const responses = hook.call(options, result => onePerRecord(result, visit, readResponse))
      entries.forEach((entry, at) => {
        const given = entry.response!
        entry.response = given.revised(responses[at])
        if (entry.response === given) visit.event(entry, given, given)
        else overrule(visit, entry, given, entry.response)
      })
    },
    failPage(visit, error) {
      for (const entry of visit.entries) visit.fail(entry, [error], entry.response)
    },
  }
}

/** Here an import's success has no `errors` at all, and a failure's are an object keyed "0", "1", not an array. */
function responseOf(entry: Entry, step: Step): object {
  const response = entry.response!.take() as JsonObject
  if (step.kind === 'import') delete response.errors
  if (!isFailed(entry)) return response
  const { statusCode, errors } = failedResponse(entry)
  return { ...response, statusCode, ignored: false, errors: { ...errors } }
}

const isWrapper = (record: Snapshot) => record.text.startsWith('{"data":{') && keys(record.read()!).length === 1

export function postResponseMap(plan: StagePlan<'postResponseMap'>, { run, step }: Environment): Stage {
  const hook = pageHook(run, plan)
  return {
    optionsAlone: entry => ({ postResponseMapData: takeCurrent([entry]), responseData: [responseOf(entry, step)] }),
    run(visit) {
      const { entries } = visit
      const responseData = () => entries.map(entry => responseOf(entry, step))
      const options = { postResponseMapData: takeCurrent(entries), responseData }
      const records = hook.call(options, result =>
        onePerRecord(result, visit, element => recordText(element) ?? notARecord(element).error),
      )
      entries.forEach((entry, at) => {
        const record = records[at]
        if (typeof record !== 'string') return visit.fail(entry, [record])
        const returned = new Snapshot(record)
        if (isWrapper(returned) && !isWrapper(entry.current)) visit.finding('wrapper-returned')
        visit.pass(entry, entry.current.revised(returned))
      })
    },
  }
}
