import { useLayoutEffect, useRef, useState } from 'preact/hooks'
import { Diagram } from '../diagram/diagram'
import type { Channel } from '../kernel/channel'
import { KernelNotice } from '../kernel/kernel-notice'
import type { Overview, Questions } from '../protocol'
import { ErrorGroups } from './error-groups'
import { Findings } from './findings'
import { HookCall } from './hook-call'
import { openingPlace, type Place, placeInStep } from './place'
import { StepPanel } from './step-panel'

/** Everything below a run's header, and which table all of it points at. */
export function RunView({ channel, overview }: { channel: Channel<Questions>; overview: Overview }) {
  const { steps, findings, call } = overview
  const [place, setPlace] = useState(() => openingPlace(overview))
  const [jumps, setJumps] = useState(0)
  const panel = useRef<HTMLDivElement>(null)

  function go(target: Place) {
    setPlace(target)
    setJumps(count => count + 1)
  }

  // The table can be out of sight of the link that led to it.
  useLayoutEffect(() => {
    if (!jumps) return
    panel.current
      ?.querySelector<HTMLElement>('[aria-label=Tables] [aria-selected=true]')
      ?.focus({ preventScroll: true })
    panel.current?.scrollIntoView({ block: 'nearest' })
  }, [jumps])

  return (
    <>
      {findings.length > 0 && <Findings overview={overview} onGo={go} />}
      {call && <HookCall call={call} />}
      <Diagram
        steps={steps}
        hasRun
        chosen={place?.step ?? null}
        onChoose={(step, byExit) => setPlace(placeInStep(steps, step, byExit))}
      />
      {steps.some(step => step.counts.errors || step.stages.some(stage => stage.errors)) && (
        <ErrorGroups channel={channel} steps={steps} onGo={go} />
      )}
      <div ref={panel}>
        <KernelNotice channel={channel} />
        {place && <StepPanel channel={channel} step={steps[place.step]} place={place} onMove={setPlace} onGo={go} />}
      </div>
    </>
  )
}
