import { type Entry, errorsOf, isFailed } from '../entry'
import type { Environment } from '../environment'
import { type JsonObject, keys } from '../json'
import type { StagePlan, Step } from '../plan'
import { Hook, lazyOption } from '../scripts/hook'
import { notARecord, onePerRecord, recordText } from '../scripts/results'
import { Snapshot } from '../snapshot'
import type { Stage } from '../visit'
import { takeCurrent } from './map-hooks'

/** Here an import's success has no `errors` at all, and a failure's are an object keyed "0", "1", not an array. */
function responseOf(entry: Entry, step: Step): object {
  const response = entry.response!.take() as JsonObject
  if (step.kind === 'import') delete response.errors
  if (!isFailed(entry)) return response
  const errors = errorsOf(entry).map(({ code, message, source }) => ({ code, message, source }))
  return { ...response, statusCode: 422, ignored: false, errors: { ...errors } }
}

const isWrapper = (record: Snapshot) => record.text.startsWith('{"data":{') && keys(record.read()!).length === 1

export function postResponseMap(plan: StagePlan<'postResponseMap'>, { run, step }: Environment): Stage {
  const hook = new Hook(run, plan.script, plan.slot)
  return {
    alone: entry => ({ postResponseMapData: takeCurrent([entry]), responseData: [responseOf(entry, step)] }),
    run(visit) {
      const { entries } = visit
      const options = hook.options()
      options.postResponseMapData = takeCurrent(entries)
      lazyOption(options, 'responseData', () => entries.map(entry => responseOf(entry, step)))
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
