// A lookup's results stand in for their record through group, transform and filter, and are then collected
// as its response.
import { errorsOf, isFailed } from '../entry'
import type { Environment, Found } from '../environment'
import type { RecordError } from '../fault'
import type { Json } from '../json'
import type { StagePlan } from '../plan'
import { MAX_BYTES, Snapshot } from '../snapshot'
import { ascend, descend, positionsIn } from '../state'
import { type Stage, tooLargeError, type Visit } from '../visit'

function find(plan: StagePlan<'findResults'>, visit: Visit, environment: Environment): Found[] {
  const { step } = environment
  if (step.answer === 'binding') return environment.lookUp(null, visit.entries)
  visit.finding(step.answer === 'mock' ? 'mock-used' : 'lookup-unbound', visit.entries.length)
  return visit.entries.map(() => ({ results: plan.mock }))
}

function refusal(plan: StagePlan<'findResults'>, results: Snapshot[]): RecordError | undefined {
  if (results.length === 0 && plan.successPath !== null) {
    return { code: 'response_failure', message: `The lookup found nothing at its successPath, ${plan.successPath}.` }
  }
  const size = (of: 'bytes' | 'maxBytes') => results.reduce((sum, result) => sum + result[of], 0)
  if (size('maxBytes') > MAX_BYTES && size('bytes') > MAX_BYTES) return tooLargeError(size('bytes'))
}

export function findResults(plan: StagePlan<'findResults'>, environment: Environment): Stage {
  return {
    runsEmpty: true,
    run(visit) {
      const answers = visit.entries.length > 0 ? find(plan, visit, environment) : []
      const positions = positionsIn(visit.work)
      const found = visit.entries.flatMap((owner, at) => {
        const results = (answers[at].results ?? []).map((result: Json) => Snapshot.of(result))
        const error = answers[at].error ?? refusal(plan, results)
        if (error) visit.fail(owner, [error])
        else if (results.length === 0) visit.absorb(owner)
        if (error || results.length === 0) return []
        visit.added(results.length - 1)
        return results.map((result, number) => {
          const entry = owner.derive(result, positions.get(owner)!, owner.entered)
          visit.event(entry, number === 0 ? owner.current : null, result)
          return entry
        })
      })
      descend(visit.work, found)
    },
    failPage(visit, error) {
      visit.failAll(error)
      descend(visit.work, [])
    },
  }
}

export function collectResults(_: StagePlan<'collectResults'>, { run }: Environment): Stage {
  return {
    run({ work }) {
      const byOwner = ascend(work)
      work.entries.forEach((owner, at) => {
        const results = byOwner.get(at) ?? []
        // The step counts incoming records, so a result's verdict is listed and not counted.
        for (const result of results) run.recorder.settle(result)
        const failed = results.filter(isFailed)
        if (failed.length > 0) owner.childErrors = failed.flatMap(errorsOf)
        if (owner.filtered) return
        const data = results.flatMap(result => (result.stopped ? [] : result.current.text))
        owner.response = new Snapshot(`{"statusCode":200,"data":[${data.join()}],"errors":[]}`)
      })
    },
  }
}
