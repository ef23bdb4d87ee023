import type { Environment } from '../environment'
import type { StagePlan } from '../plan'
import { Hook } from '../scripts/hook'
import { Snapshot } from '../snapshot'
import type { Stage } from '../visit'

/** Runs once, after the last page, on a record that stands for the upload. A throw fails the run. */
export function postAggregate(plan: StagePlan<'postAggregate'>, { run, step, number }: Environment): Stage {
  const hook = new Hook(run, plan.script, plan.slot)
  return {
    select(work) {
      if (!work.last) return []
      // The upload is no record of the step, so it does not go on to the exit.
      work.stage = step.stages.length - 1
      const { name } = run.state.files[number]
      return [run.admit(name, Snapshot.of({ success: true, _json: { name } }))]
    },
    run(visit) {
      const [upload] = visit.entries
      hook.call({ ...hook.options(), postAggregateData: upload.current.take() }, () => undefined)
      visit.pass(upload)
    },
    failPage: (visit, error) => visit.halt(error),
  }
}
