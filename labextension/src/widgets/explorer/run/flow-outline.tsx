import { useState } from 'preact/hooks'
import { Diagram } from '../diagram/diagram'
import type { Overview } from '../protocol'
import { Findings } from './findings'

/** A flow that has not run: its diagram, and the stages of a chosen step. */
export function FlowOutline({ overview }: { overview: Overview }) {
  const { steps, findings } = overview
  const [chosen, setChosen] = useState<number | null>(null)
  return (
    <>
      {findings.length > 0 && <Findings overview={overview} onGo={place => setChosen(place.step)} />}
      <Diagram steps={steps} hasRun={false} chosen={chosen} onChoose={setChosen} />
      <div role="status" aria-label="Stages">
        {chosen !== null && (
          <p class="cx-outline-stages">
            <b>{steps[chosen].name}:</b> {steps[chosen].stages.map(stage => stage.name).join(' › ')}
          </p>
        )}
      </div>
    </>
  )
}
