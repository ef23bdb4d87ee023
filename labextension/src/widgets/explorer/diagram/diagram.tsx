import { useMemo, useState } from 'preact/hooks'
import { Icon } from '../../shared/icon'
import { toneOf } from '../controls/tally'
import type { StepSummary, Way } from '../protocol'
import { graphOf } from './graph'
import { layOut, type PlacedBox } from './layout'
import { Links } from './links'
import { neighbourOf } from './neighbour'
import { StepFace } from './step-face'
import { Viewport } from './viewport'

interface Props {
  steps: StepSummary[]
  hasRun: boolean
  chosen: number | null
  /** The way of the record being followed. */
  way?: Pick<Way, 'steps' | 'links'>
  onChoose: (step: number, byExit: boolean) => void
}

export function Diagram({ steps, hasRun, chosen, way, onChoose }: Props) {
  const layout = useMemo(() => layOut(graphOf(steps, hasRun)), [steps, hasRun])
  const [focused, setFocused] = useState<PlacedBox | null>(null)
  const chosenBox = chosen === null ? undefined : layout.boxes[chosen]
  const tabStop = focused ?? chosenBox ?? layout.boxes[0]

  const isOnWay = (box: PlacedBox) =>
    box.exit
      ? layout.links.some(link => link.to === box.id && way?.links.includes(link.id))
      : way?.steps.includes(box.step)

  function move(event: KeyboardEvent, from: PlacedBox, parent: Element | null) {
    const to = event.altKey || event.metaKey ? undefined : neighbourOf(layout, from, event.key)
    if (!to) return
    event.preventDefault()
    parent?.querySelectorAll('button')[layout.boxes.indexOf(to)].focus()
  }

  return (
    <Viewport layout={layout} watched={chosenBox} legend={hasRun && <Legend />}>
      <Links layout={layout} taken={way?.links} />
      <div role="toolbar" aria-label="Steps">
        {layout.boxes.map(box => {
          const step = steps[box.step]
          return (
            <button
              key={box.id}
              class={box.exit ? `cx-exit ${box.exit.records ? 'cx-warning' : 'cx-quiet'}` : `cx-step cx-${step.kind}`}
              style={placeOf(box)}
              title={box.exit ? `Dropped at ${step.name}` : step.name}
              aria-pressed={box.exit ? undefined : box === chosenBox}
              aria-description={isOnWay(box) ? 'On the way of the followed record' : undefined}
              data-aside={way && !isOnWay(box)}
              tabIndex={box === tabStop ? 0 : -1}
              onClick={() => onChoose(box.step, Boolean(box.exit))}
              onFocus={() => setFocused(box)}
              onBlur={() => setFocused(null)}
              onKeyDown={event => move(event, box, event.currentTarget.parentElement)}
            >
              {isOnWay(box) && (
                <span class="cx-visited">
                  <Icon name="follow" />
                </span>
              )}
              {box.exit ? (
                <>
                  <Icon name="dropped" />
                  {box.exit.text}
                </>
              ) : (
                <StepFace step={step} box={box} hasRun={hasRun} />
              )}
            </button>
          )
        })}
      </div>
    </Viewport>
  )
}

function placeOf({ x, y, width, height }: PlacedBox) {
  return { left: `${x - width / 2}px`, top: `${y - height / 2}px`, width: `${width}px`, height: `${height}px` }
}

function Legend() {
  return (['success', 'ignored', 'errors', 'dropped'] as const).map(outcome => (
    <span class="cx-tally">
      <span class={toneOf(outcome)}>
        <Icon name={outcome} />
      </span>
      {outcome}
    </span>
  ))
}
