// A lookup's results stand in for their record through group, transform and filter, and are then collected
// as its response.
import { errorsOf, isFailed } from '../entry'
import { type Environment, failureOf, type Found } from '../environment'
import type { RecordError } from '../fault'
import type { Json } from '../json'
import type { ResponseRules, StagePlan } from '../plan'
import { isBody, judgeBody, type Judgement, recordsIn } from '../responses'
import { MAX_BYTES, Snapshot } from '../snapshot'
import { ascend, descend, positionsIn } from '../state'
import { type Stage, tooLargeError, type Visit } from '../visit'

function find(plan: StagePlan<'findResults'>, visit: Visit, environment: Environment): Found[] {
  const { step } = environment
  if (step.answer === 'binding') return environment.lookUp(null, visit.entries)
  visit.finding(step.answer === 'mock' ? 'mock-used' : 'lookup-unbound', visit.entries.length)
  return visit.entries.map(() => ({ results: plan.mock }))
}

interface Reading {
  records: Json[]
  error?: RecordError
  judgement?: Judgement
}

/** A body is put to the step's rules. Of records, those can only ask that there be some. */
function readAnswer(found: Found, rules: ResponseRules | null): Reading {
  const { results: records = [], lone, status } = found
  const error = failureOf(found, rules)
  if (error || !rules) return { records, error }
  if (lone && (status !== undefined || isBody(records[0], rules))) {
    const judgement = judgeBody(records[0], status ?? 200, rules)
    return { records: recordsIn(records[0], rules), error: judgement?.error, judgement }
  }
  if (records.length > 0 || rules.success?.values.length !== 0) return { records }
  const message = `The lookup found nothing at its successPath, ${rules.success.text}.`
  return { records, error: { code: 'response_failure', message } }
}

function oversize(results: Snapshot[]): RecordError | undefined {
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
        const { records, error: refusal, judgement } = readAnswer(answers[at], plan.rules)
        const results = records.map(record => Snapshot.of(record))
        const error = refusal ?? oversize(results)
        if (error) visit.fail(owner, [error])
        else if (results.length === 0) visit.absorb(owner)
        if (judgement) visit.run.recorder.judgement(owner, judgement)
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
