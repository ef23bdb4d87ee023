// The `preSavePage` hook: on a source, and as `preSaveResults` on a lookup.
import { Entry } from '../entry'
import type { Environment } from '../environment'
import { errorOf, forScript, invalidResponse, type RecordError, shortened } from '../fault'
import { copy, kindOf } from '../json'
import { follow, type Lineage } from '../lineage'
import type { StagePlan } from '../plan'
import { display } from '../scripts/display'
import type { Options } from '../scripts/hook'
import { notARecord, recordSnapshot, returnedErrors } from '../scripts/results'
import { pageHook, StandIn } from '../scripts/stand-in'
import { Snapshot } from '../snapshot'
import type { Work } from '../state'
import { firstKeyOf, traceKeyOf, UNKNOWN_KEY } from '../trace-key'
import type { Stage, Visit } from '../visit'

interface Returned {
  object: unknown
  record: Snapshot | undefined
  /** Set for an element of `newErrorsAndRetryData`, and for one of `data` that is no record. */
  errors?: RecordError[]
}

/** What `preSavePage` returned, copied out of the script's objects. */
interface PreSaveResult {
  /** What was returned in place of an object with `data`, which makes the platform drop the page. */
  misshapen?: 'page-as-array' | 'page-without-data'
  records: Returned[]
  /** Undefined if the script did not return `errors` at all. */
  errors?: (RecordError & { retryDataKey: unknown })[]
  abort: boolean
}

type Fields = Record<string, unknown> | null | undefined

function listed(value: unknown, name: string): unknown[] {
  if (value === undefined || value === null) return []
  if (!Array.isArray(value)) throw invalidResponse(`Expected ${name} to be an array, got ${kindOf(value)}.`)
  return [...(value as unknown[])]
}

function readPreSaveResult(result: unknown, visit: Visit): PreSaveResult {
  if (Array.isArray(result)) return { misshapen: 'page-as-array', records: [], abort: false }
  if (typeof result !== 'object' || result === null) {
    throw invalidResponse(`Expected an object such as { data, errors }, got ${kindOf(result)}.`)
  }
  const { data, errors, abort, newErrorsAndRetryData } = result as NonNullable<Fields>
  const records = listed(data, 'data').map((object): Returned => {
    const record = recordSnapshot(object)
    return { object, record, errors: record ? undefined : [notARecord(object).error] }
  })
  for (const failure of listed(newErrorsAndRetryData, 'newErrorsAndRetryData') as Fields[]) {
    const reported = returnedErrors(failure?.errors, visit)
    const object = failure?.retryData
    if (reported.length > 0) records.push({ object, record: recordSnapshot(object), errors: reported })
    // The error itself stands where `{ retryData, errors }` belongs, and would vanish.
    else if (failure && failure.errors === undefined)
      visit.finding('new-error-without-errors', 1, shortened(display(failure)))
  }
  return {
    misshapen: data === undefined || data === null ? 'page-without-data' : undefined,
    records,
    errors: errors
      ? (listed(errors, 'errors') as Fields[]).flatMap(error =>
          returnedErrors([error], visit).map(each => ({ ...each, retryDataKey: error?.retryDataKey })),
        )
      : undefined,
    abort: abort === true || abort === 'true',
  }
}

const retryDataKey = (position: number) => `retry-${position}`

/** The options that show the script the errors that earlier stages raised on this page. */
function errorOptions(failed: Entry[], { run, work }: Visit): Options {
  const stageName = (entry: Entry) =>
    run.plan.steps[work.step].stages.find(stage => stage.slot === entry.verdicts[0].slot)!.name
  const errors = failed.flatMap((entry, at) =>
    entry.verdicts[0].errors!.map(error => ({ ...forScript(error), retryDataKey: retryDataKey(at) })),
  )
  const retryData = Object.fromEntries(
    failed.map((entry, at) => [
      retryDataKey(at),
      { data: entry.entered.take(), stage: stageName(entry), traceKey: entry.key },
    ]),
  )
  return { errors, retryData }
}

/** The script may reword those errors or leave them out. Gives back the errors that it made up itself. */
function reviseErrors(failed: Entry[], returned: PreSaveResult['errors']): RecordError[] {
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
  return [...byKey.values()].flat().map(forScript)
}

/** Records what became of every record given and returned. Gives back the page's entries from here on. */
function recordResults(
  visit: Visit,
  records: Returned[],
  lineage: Lineage,
  misshapen: PreSaveResult['misshapen'],
): Entry[] {
  const { run, entries: given } = visit
  const inputs = given.map(entry => entry.current)
  const arrivals = given.map(entry => entry.latest)
  const continued = new Set<number>()
  let untraced = 0

  const results = records.map(({ record: returned, errors }, at) => {
    const origin = lineage.origins[at]
    const record = returned ? (origin === undefined ? returned : inputs[origin].revised(returned)) : null
    const isFirst = origin !== undefined && !continued.has(origin)
    let entry: Entry
    if (origin === undefined) {
      const key = record ? firstKeyOf(record.read(), run.plan.keyField) : undefined
      entry = run.admit(key ?? UNKNOWN_KEY, record ?? new Snapshot('null'))
      untraced++
    } else if (isFirst) {
      entry = given[origin]
      continued.add(origin)
    } else {
      entry = new Entry(given[origin].id, given[origin].key, inputs[origin], arrivals[origin])
      visit.added()
    }
    const input = isFirst ? inputs[origin] : null
    if (errors) {
      visit.event(entry, input, null)
      visit.addErrors(entry, errors, record)
      entry.stopped = true
    } else {
      visit.pass(entry, record!, input)
    }
    return entry
  })

  const gone = [...lineage.removed, ...lineage.uncertain].map(at => given[at])
  for (const at of lineage.removed) visit.stop(given[at], 'dropped', misshapen ?? 'removed')
  for (const at of lineage.uncertain) visit.stop(given[at], 'unknown', 'unfollowed')
  // Which uncertain record became which untraced one is unknown, but the difference in their numbers is not.
  visit.added(Math.max(0, untraced - lineage.uncertain.length))
  for (let lost = untraced; lost < lineage.uncertain.length; lost++) {
    const entry = run.admit(UNKNOWN_KEY, new Snapshot('null'))
    const reason = misshapen ? 'page-without-data-unidentified' : 'removed-unidentified'
    visit.addVerdict(entry, { outcome: 'dropped', record: null, reason })
    entry.stopped = true
    gone.push(entry)
  }
  return results.concat(gone)
}

export function preSavePage(plan: StagePlan<'preSavePage'>, { run, step }: Environment): Stage {
  const hook = pageHook(run, plan)
  const keyOf = (record: Snapshot | undefined) => record && traceKeyOf(record.read(), run.plan.keyField)
  const files = (count: number) => {
    const { fileMeta } = step.variables
    return fileMeta ? Array.from({ length: count }, () => ({ fileMeta: copy(fileMeta) })) : undefined
  }
  return {
    optionsAlone: (entry, { page }) => ({
      data: [entry.current.take()],
      errors: [],
      files: files(1),
      retryData: {},
      pageIndex: page,
    }),
    run(visit) {
      const { work, entries } = visit
      const { reading } = run.state
      if (reading.aborted) {
        for (const entry of entries) visit.stop(entry, 'dropped', 'paging-ended')
        return
      }
      const failed = work.entries.filter(entry => entry.stopped)
      const objects = entries.map(entry => entry.current.take())
      const page = { data: objects.slice(), files: files(objects.length), pageIndex: work.page }
      const options = { ...page, ...errorOptions(failed, visit) }
      const { records, errors, abort, misshapen } = hook.call(options, result => readPreSaveResult(result, visit))

      const lineage =
        hook instanceof StandIn
          ? hook.lineage
          : follow(
              entries.map((entry, at) => ({ object: objects[at], key: () => keyOf(entry.current) })),
              records.map(({ object, record }) => ({ object, key: () => keyOf(record) })),
            )
      work.entries = failed.concat(recordResults(visit, records, lineage, misshapen))
      for (const error of reviseErrors(failed, errors)) {
        const entry = run.admit(UNKNOWN_KEY, new Snapshot('null'))
        visit.added()
        visit.addErrors(entry, [error], null)
        entry.stopped = true
        work.entries.push(entry)
      }
      if (misshapen === 'page-as-array') visit.finding('presavepage-returned-array', entries.length)
      // A retry has no paging to end.
      reading.aborted = abort && !run.plan.retry
    },
  }
}

const ownersOf = (work: Work) => work.outer.at(-1)!

function failOwner(visit: Visit, owner: Entry, errors: RecordError[]): void {
  visit.added()
  visit.fail(owner, errors, null)
}

/** `preSavePage` on a lookup: once for each incoming record, over its results, even when there are none. */
export function preSaveResults(plan: StagePlan<'preSaveResults'>, { run }: Environment): Stage {
  const hook = pageHook(run, plan)

  /** Gives the results that the script returned in place of those that it was given. */
  function call(visit: Visit, owner: Entry, position: number, results: Entry[]): Entry[] {
    const failed = results.filter(result => result.verdicts[0]?.outcome === 'failed')
    const given = results.filter(result => !result.stopped)
    const options = { data: given.map(result => result.current.take()), pageIndex: 0, ...errorOptions(failed, visit) }
    for (const result of given) visit.absorb(result)
    const { records, errors, misshapen } = hook.call(options, result => readPreSaveResult(result, visit), owner.key)
    if (misshapen === 'page-as-array') visit.finding('presavepage-returned-array')
    const reported = [...records.flatMap(record => record.errors ?? []), ...reviseErrors(failed, errors)]
    if (reported.length > 0) {
      failOwner(visit, owner, reported)
      return []
    }
    visit.added(records.length)
    return records.map(({ record }) => {
      const result = owner.derive(record!, position, owner.entered)
      visit.pass(result, result.current, null)
      return result
    })
  }

  return {
    select: work => ownersOf(work).filter(owner => !owner.stopped),
    run(visit) {
      const { work } = visit
      const byOwner = Map.groupBy(work.entries, result => result.parent)
      const returned = ownersOf(work).flatMap((owner, at) => {
        try {
          return owner.stopped ? [] : call(visit, owner, at, byOwner.get(at) ?? [])
        } catch (thrown) {
          failOwner(visit, owner, [errorOf(thrown)])
          return []
        }
      })
      work.entries = work.entries.filter(result => result.stopped).concat(returned)
    },
    failPage(visit, error) {
      for (const owner of visit.entries) failOwner(visit, owner, [error])
    },
  }
}
