// `preSavePage` on a lookup: once for each incoming record, over its results, even when there are none.
import type { Entry } from '../entry'
import type { Environment } from '../environment'
import { Fault, type RecordError } from '../fault'
import type { StagePlan } from '../plan'
import { Hook } from '../scripts/hook'
import type { Work } from '../state'
import type { Stage, Visit } from '../visit'
import { addErrors, reviseErrors } from './page-errors'
import { readPreSaveResult } from './pre-save-returned'

const ownersOf = (work: Work) => work.outer.at(-1)!

function failOwner(visit: Visit, owner: Entry, errors: RecordError[]): void {
  visit.added()
  visit.fail(owner, errors, null)
}

export function preSaveResults(plan: StagePlan<'preSaveResults'>, { run }: Environment): Stage {
  const hook = new Hook(run, plan.script, plan.slot)

  /** Gives the results that the script returned in place of those that it was given. */
  function call(visit: Visit, owner: Entry, position: number, results: Entry[]): Entry[] {
    const failed = results.filter(result => result.verdicts[0]?.outcome === 'failed')
    const given = results.filter(result => !result.stopped)
    const options = hook.options()
    options.data = given.map(result => result.current.take())
    options.pageIndex = 0
    addErrors(options, failed, visit)
    for (const result of given) visit.absorb(result)
    const { records, errors, misshapen } = hook.call(options, result => readPreSaveResult(result, visit))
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
          if (!(thrown instanceof Fault)) throw thrown
          failOwner(visit, owner, [thrown.error])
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
