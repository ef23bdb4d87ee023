// Once the request is answered, each record is again what entered the step, whatever the hooks made of it.
import { type Entry, isFailed } from '../entry'
import type { Environment } from '../environment'
import { parse } from '../json'
import type { StagePlan, Step } from '../plan'
import { Snapshot } from '../snapshot'
import type { Stage } from '../visit'

export const skippedResponse = (step: Step) =>
  new Snapshot(`{"statusCode":200,"errors":[],"ignored":true${step.kind === 'lookup' ? ',"data":[]' : ''}}`)

/** Lets an ignored record, and a failed one that may proceed, into the step's last stages. */
export function carryOn(entry: Entry, step: Step, proceedOnFailure: boolean): void {
  entry.stopped = !proceedOnFailure && isFailed(entry)
  entry.response ??= skippedResponse(step)
}

export function resume(plan: StagePlan<'resume'>, { run, step }: Environment): Stage {
  // No event holds the response of a record that `postSubmit` failed or ignored, and an exercise marks it.
  const keepsResponses = run.plan.showCalls && step.stages.some(stage => stage.kind === 'postSubmit')
  return {
    run({ entries }) {
      for (const entry of entries) {
        if (keepsResponses && entry.response) run.recorder.answer(entry, parse(entry.response.text))
        entry.current = entry.entered
        carryOn(entry, step, plan.proceedOnFailure)
      }
    },
  }
}
