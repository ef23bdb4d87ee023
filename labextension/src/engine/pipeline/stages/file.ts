// A file import: each record is given a file before it is submitted, and is in that file if it is accepted.
// Python makes the bytes from the trace.
import { type Environment, rootOf } from '../environment'
import type { StagePlan } from '../plan'
import type { Stage } from '../visit'
import { eachUnsent } from './unsent'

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
