// `preMap` and `postMap`, which share one contract: a wrapper for each record.
import type { Entry } from '../entry'
import type { Environment } from '../environment'
import type { RecordError } from '../fault'
import { kindOf } from '../json'
import type { StagePlan } from '../plan'
import { Hook, lazyOption, type Options } from '../scripts/hook'
import { notARecord, onePerRecord, recordSnapshot, returnedErrors } from '../scripts/results'
import type { Snapshot } from '../snapshot'
import type { Stage, Visit } from '../visit'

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

function callOnPage(hook: Hook, options: Options, visit: Visit): void {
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
      visit.charge(entry, errors)
      visit.finding('data-and-errors')
    }
  })
}

export const takeCurrent = (entries: Entry[]) => entries.map(entry => entry.current.take())
export const takeUnmapped = (entries: Entry[]) => entries.map(entry => entry.source.take())

export const mappedAlone = (entry: Entry) => ({ preMapData: takeUnmapped([entry]), postMapData: takeCurrent([entry]) })

export function preMap(plan: StagePlan<'preMap'>, { run }: Environment): Stage {
  const hook = new Hook(run, plan.script, plan.slot)
  return {
    alone: entry => ({ data: takeCurrent([entry]) }),
    run(visit) {
      const options = hook.options()
      options.data = takeCurrent(visit.entries)
      callOnPage(hook, options, visit)
      for (const entry of visit.entries) entry.unmapped = entry.current
    },
  }
}

export function postMap(plan: StagePlan<'postMap'>, { run }: Environment): Stage {
  const hook = new Hook(run, plan.script, plan.slot)
  return {
    alone: mappedAlone,
    run(visit) {
      const options = hook.options()
      lazyOption(options, 'preMapData', () => takeUnmapped(visit.entries))
      options.postMapData = takeCurrent(visit.entries)
      callOnPage(hook, options, visit)
    },
  }
}
