// Renders what a step would send. It is shown, and never sent.
import { Entry } from '../entry'
import type { Environment } from '../environment'
import { Fault } from '../fault'
import type { StagePlan } from '../plan'
import { compileOperation } from '../requests'
import { Snapshot } from '../snapshot'
import type { Stage } from '../visit'
import { withoutSkipped } from './existence'
import { eachUnsent, failUnsent } from './unsent'

export function request(plan: StagePlan<'request'>, environment: Environment): Stage {
  const operations = plan.operations.map(operation => compileOperation(operation, plan, environment))
  const { answered } = environment.run.state
  const choose = (entry: Entry) =>
    operations.length === 1 ? 0 : plan.operations.findIndex(each => each.updates === environment.exists(entry))
  return {
    run(visit) {
      const batches: { operation: number; entries: Entry[] }[] = []
      const filling: Entry[][] = []
      eachUnsent(visit, withoutSkipped(visit, plan.skip, environment), entry => {
        const operation = Math.max(0, choose(entry))
        if (!filling[operation] || filling[operation].length === plan.batchSize) {
          batches.push({ operation, entries: (filling[operation] = []) })
        }
        filling[operation].push(entry)
      })
      for (const { operation, entries } of batches) {
        let rendered: Snapshot | null = null
        try {
          if (!plan.once || !answered[plan.slot]) rendered = Snapshot.of(operations[operation](entries))
          answered[plan.slot] = 1
        } catch (thrown) {
          if (!(thrown instanceof Fault)) throw thrown
          for (const entry of entries) failUnsent(visit, entry, thrown.error)
          continue
        }
        entries.forEach((entry, at) => {
          if (at === 0 && rendered) visit.event(entry, entry.current, rendered)
          else visit.absorb(entry)
        })
      }
    },
  }
}

/** A source's first request. Its data is bound whatever this says, so a failure is a finding. */
export function sourceRequest(plan: StagePlan<'sourceRequest'>, environment: Environment): Stage {
  const render = compileOperation(plan.operations[0], plan, environment)
  return {
    runsEmpty: true,
    run(visit) {
      let rendered: Snapshot
      try {
        rendered = Snapshot.of(render([]))
      } catch (thrown) {
        if (!(thrown instanceof Fault)) throw thrown
        rendered = Snapshot.of({ error: thrown.error.message })
        visit.finding('source-request-fails', 0)
      }
      visit.added()
      visit.event(new Entry(-1, '', rendered), null, rendered)
    },
  }
}
