import type { StagePlan } from '../plan'
import type { Run } from '../run'
import { Hook } from '../scripts/hook'
import { notARecord, recordText } from '../scripts/results'
import { traceKeyOf } from '../trace-key'
import type { Stage } from '../visit'

function readRecord(result: unknown): string {
  const text = recordText(result)
  if (text === undefined) throw notARecord(result)
  return text
}

export function transform(plan: StagePlan<'transform'>, run: Run): Stage {
  const hook = new Hook(run, plan.script, plan.slot)
  return {
    run: visit =>
      visit.each(entry => {
        const options = hook.options()
        options.record = entry.current.take()
        visit.pass(entry, entry.current.revised(hook.call(options, readRecord)))
        // The platform reads the key after the transform, so the transform can supply one.
        const key = traceKeyOf(entry.current.read(), run.plan.keyField)
        if (key !== undefined && key !== entry.key) {
          entry.key = key
          run.recorder.key(entry)
        }
      }),
  }
}
