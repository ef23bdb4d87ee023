import { Entry } from '../entry'
import type { Environment } from '../environment'
import { copy } from '../json'
import { follow, type Lineage } from '../lineage'
import type { StagePlan } from '../plan'
import { Hook } from '../scripts/hook'
import { Snapshot } from '../snapshot'
import { firstKeyOf, traceKeyOf, UNKNOWN_KEY } from '../trace-key'
import type { Stage, Visit } from '../visit'
import { addErrors, reviseErrors } from './page-errors'
import { type PreSaveResult, readPreSaveResult, type Returned } from './pre-save-returned'

/** Records the fate of every record given and returned. Gives back the page's entries from here on. */
function account(visit: Visit, records: Returned[], lineage: Lineage, misshapen: PreSaveResult['misshapen']): Entry[] {
  const { run, entries: given } = visit
  const inputs = given.map(entry => entry.current)
  const arrivals = given.map(entry => entry.latest)
  const continued = new Set<number>()
  let strays = 0

  const results = records.map(({ record: returned, errors }, at) => {
    const origin = lineage.origins[at]
    const record = returned ? (origin === undefined ? returned : inputs[origin].revised(returned)) : null
    const isFirst = origin !== undefined && !continued.has(origin)
    let entry: Entry
    if (origin === undefined) {
      const key = record ? firstKeyOf(record.read(), run.plan.keyField) : undefined
      entry = run.admit(key ?? UNKNOWN_KEY, record ?? new Snapshot('null'))
      strays++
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
      visit.charge(entry, errors, record)
      entry.stopped = true
    } else {
      visit.pass(entry, record!, input)
    }
    return entry
  })

  const gone = [...lineage.removed, ...lineage.uncertain].map(at => given[at])
  for (const at of lineage.removed) visit.stop(given[at], 'dropped', misshapen ?? 'removed')
  for (const at of lineage.uncertain) visit.stop(given[at], 'unknown', 'unfollowed')
  // Which uncertain record became which stray is unknown, but the difference in their numbers is not.
  visit.added(Math.max(0, strays - lineage.uncertain.length))
  for (let lost = strays; lost < lineage.uncertain.length; lost++) {
    const entry = run.admit(UNKNOWN_KEY, new Snapshot('null'))
    const reason = misshapen ? 'page-without-data-unidentified' : 'removed-unidentified'
    visit.judge(entry, { outcome: 'dropped', record: null, reason })
    entry.stopped = true
    gone.push(entry)
  }
  return results.concat(gone)
}

export function preSavePage(plan: StagePlan<'preSavePage'>, { run, step }: Environment): Stage {
  const hook = new Hook(run, plan.script, plan.slot)
  const keyOf = (record: Snapshot | undefined) => record && traceKeyOf(record.read(), run.plan.keyField)
  const files = (count: number) => {
    const { fileMeta } = step.variables
    return fileMeta ? Array.from({ length: count }, () => ({ fileMeta: copy(fileMeta) })) : undefined
  }
  return {
    alone: (entry, work) => ({
      data: [entry.current.take()],
      errors: [],
      files: files(1),
      retryData: {},
      pageIndex: work.page,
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
      const options = hook.options()
      options.data = objects.slice()
      options.files = files(objects.length)
      options.pageIndex = work.page
      addErrors(options, failed, visit)
      const { records, errors, abort, misshapen } = hook.call(options, result => readPreSaveResult(result, visit))

      const lineage = follow(
        entries.map((entry, at) => ({ object: objects[at], key: () => keyOf(entry.current) })),
        records.map(({ object, record }) => ({ object, key: () => keyOf(record) })),
      )
      work.entries = failed.concat(account(visit, records, lineage, misshapen))
      for (const error of reviseErrors(failed, errors)) {
        const entry = run.admit(UNKNOWN_KEY, new Snapshot('null'))
        visit.added()
        visit.charge(entry, [error], null)
        entry.stopped = true
        work.entries.push(entry)
      }
      if (misshapen === 'page-as-array') visit.finding('presavepage-returned-array', entries.length)
      // A retry has no paging to end.
      reading.aborted = abort && !run.plan.retry
    },
  }
}
