// The stages of a file import. `nameFile` gives each record a file before it is submitted, and `writeFile` puts it
// there if it is accepted. Python makes the bytes from the trace.
import { type Environment, rootOf } from '../environment'
import type { StagePlan } from '../plan'
import { Hook } from '../scripts/hook'
import { Snapshot } from '../snapshot'
import type { Stage } from '../visit'
import { eachUnsent } from './submit'

export function nameFile(plan: StagePlan<'nameFile'>, environment: Environment): Stage {
  const { run, number } = environment
  const render = environment.template(plan.template, 'text')
  return {
    run(visit) {
      const file = (run.state.files[number] ??= { number: -1, name: '', records: 0, written: false })
      let isOpen = !plan.byPage && file.number >= 0
      eachUnsent(visit, visit.entries, entry => {
        if (!isOpen || file.records === plan.batchSize) {
          const name = render(rootOf(entry.current.read()), entry).toWellFormed()
          Object.assign(file, { number: file.number + 1, name, records: 0 })
          run.recorder.file(file.number, plan.slot, name)
          isOpen = true
        }
        file.records++
        entry.file = file.number
        visit.pass(entry)
      })
    },
  }
}

export function writeFile(_: StagePlan<'writeFile'>, { run, number }: Environment): Stage {
  return {
    run(visit) {
      for (const entry of visit.entries) {
        if (!entry.written) continue
        visit.event(entry, entry.current, entry.current, entry.file)
        run.state.files[number].written = true
      }
    },
  }
}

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
      hook.call({ postAggregateData: upload.current.take() }, () => undefined)
      visit.pass(upload)
    },
    failPage: (visit, error) => visit.halt(error),
  }
}
