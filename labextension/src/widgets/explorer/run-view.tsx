import { useLayoutEffect, useRef, useState } from 'preact/hooks'
import type { Followed, Overview, PathSummary } from '../../generated/explorer'
import { useDebugPanel } from '../shared/debug/panel'
import { onEscape } from '../shared/keys'
import { KernelNotice } from '../shared/widget'
import { DebugButton, DebugContext } from './debug-button'
import { Diagram } from './diagram/diagram'
import { ErrorGroups } from './error-groups'
import { Findings } from './findings'
import { FindRecord, PathPanel } from './follow'
import { Results } from './pairs'
import { openingPlace, type Place, placeInStep } from './place'
import { StepPanel } from './step-panel'

/** Everything below a run's header, and which table all of it points at. */
export function RunView({ overview }: { overview: Overview }) {
  const { steps, call, pairs } = overview
  const [place, setPlace] = useState(() => openingPlace(overview))
  const [jumps, setJumps] = useState(0)
  const panel = useRef<HTMLDivElement>(null)

  const [followed, setFollowed] = useState<Followed | null>(null)
  const [path, setPath] = useState<PathSummary>()
  const finder = useRef<HTMLInputElement>(null)

  const debug = useDebugPanel()
  const slots = steps.flatMap(step => step.stages.filter(stage => stage.hasScript).map(stage => stage.slot))

  // The focus goes to the box, which brings the diagram and the timeline into sight of a row far below them.
  function follow(record: Followed | null) {
    setFollowed(record)
    finder.current?.focus()
  }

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
    <DebugContext value={{ slots, open: debug.open }}>
      <div onKeyDown={onEscape(followed !== null, () => follow(null))}>
        <Findings overview={overview} onGo={go} />
        {call && <HookCall call={call} />}
        {pairs && <Results pairs={pairs} />}
        <Diagram
          steps={steps}
          hasRun
          chosen={place?.step ?? null}
          path={path}
          onChoose={(step, byExit) => setPlace(placeInStep(steps, step, byExit))}
        />
        <FindRecord input={finder} followed={followed} shownKey={path?.key} onFollow={follow} />
        {followed && (
          <PathPanel key={JSON.stringify(followed)} followed={followed} onPath={setPath} onFollow={follow} />
        )}
        {steps.some(step => step.counts.errors || step.stages.some(stage => stage.errors)) && (
          <ErrorGroups steps={steps} onGo={go} />
        )}
        {debug.panel}
        <div ref={panel}>
          <KernelNotice />
          {place && <StepPanel steps={steps} place={place} onMove={setPlace} onGo={go} onFollow={follow} />}
        </div>
      </div>
    </DebugContext>
  )
}

/** What a single hook was given and what it gave back, side by side. */
function HookCall({ call }: { call: NonNullable<Overview['call']> }) {
  const halves = [
    { title: 'options', note: 'of the first call', text: call.options },
    {
      title: 'Returned',
      note: <DebugButton slot={call.slot} opening={{ slot: call.slot, culprit: true }} />,
      text: call.returned,
    },
  ]
  return (
    <div class="cx-section cx-call">
      {halves.map(({ title, note, text }) => (
        <div>
          <p>
            <b>{title}</b> <span class="cx-quiet">{note}</span>
          </p>
          <pre class="cx-shaded" role="region" aria-label={title} tabIndex={0}>
            {text.split('\n').map(line => (
              <span>{line}</span>
            ))}
          </pre>
        </div>
      ))}
    </div>
  )
}
