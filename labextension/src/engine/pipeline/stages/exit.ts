// The stages that end a step: `resume` and `exit`.
import { type Entry, errorsOf, isFailed } from '../entry'
import type { Environment } from '../environment'
import { forScript } from '../fault'
import { parse, valueAt } from '../json'
import type { StagePlan, Step } from '../plan'
import { isFailing } from '../responses'
import { Snapshot } from '../snapshot'
import { newWork } from '../state'
import type { Stage } from '../visit'

export const skippedResponse = (step: Step) =>
  new Snapshot(`{"statusCode":200,"errors":[],"ignored":true${step.kind === 'lookup' ? ',"data":[]' : ''}}`)

/** All that is known of a failed record's response. Its status is 422, unless the application gave a failing one. */
export function failedResponse(entry: Entry) {
  const errors = errorsOf(entry)
  const statuses = [valueAt(entry.response?.read(), ['statusCode']), ...errors.map(error => error.status)]
  return { statusCode: statuses.find(isFailing) ?? 422, errors: errors.map(forScript) }
}

/** Lets an ignored record, and a failed one that may proceed, into the step's last stages. */
export function resumeRecord(entry: Entry, step: Step, proceedOnFailure: boolean): void {
  entry.stopped = !proceedOnFailure && isFailed(entry)
  entry.response ??= skippedResponse(step)
}

/** Once the request is answered, each record is again what entered the step, whatever the hooks made of it. */
export function resume(plan: StagePlan<'resume'>, { run, step }: Environment): Stage {
  // No event holds the response of a record that `postSubmit` failed or ignored, and an exercise marks it.
  const keepsResponses = run.plan.showCalls && step.stages.some(stage => stage.kind === 'postSubmit')
  return {
    run({ entries }) {
      for (const entry of entries) {
        if (keepsResponses && entry.response) run.recorder.answer(entry, parse(entry.response.text))
        entry.current = entry.entered
        resumeRecord(entry, step, plan.proceedOnFailure)
      }
    },
  }
}

/** Counts the records of a step, and hands those that continue to the next. */
export function exit(plan: StagePlan<'exit'>, { run }: Environment): Stage {
  return {
    run(visit) {
      const { step, entries } = visit.work
      const { kind } = run.plan.steps[step]
      const onward: Entry[] = []
      for (const entry of entries) {
        run.settle(step, entry)
        if (kind === 'router') continue
        if (kind === 'source' ? entry.stopped : !plan.proceedOnFailure && isFailed(entry)) continue
        visit.event(entry, entry.current, entry.current)
        onward.push(entry.onward())
      }
      // A source saves no empty page, but a later step still counts one whose records have all failed.
      if (kind === 'source' && onward.length === 0) return
      run.state.totals[step].pages++
      const page = kind === 'source' ? run.state.pagesSaved++ : visit.work.page
      if (plan.next !== null) run.handOn([newWork(plan.next, page, onward)])
    },
  }
}
