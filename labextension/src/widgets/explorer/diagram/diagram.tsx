import { useMemo, useState } from 'preact/hooks'
import type { StepSummary, PathSummary } from '../../../generated/explorer'
import { Icon } from '../../shared/icon'
import { siblings } from '../../shared/keys'
import { Tally, TONES } from '../controls'
import { type Box, captionOf, graphOf, showsCounts } from './graph'
import { layOut, type Layout, type PlacedBox } from './layout'
import { Links } from './links'
import { Viewport } from './viewport'

interface DiagramProps {
  steps: StepSummary[]
  hasRun: boolean
  chosen: number | null
  /** The path of the record being followed. */
  path?: Pick<PathSummary, 'steps' | 'links'>
  onChoose: (step: number, byExit: boolean) => void
}

/** The flow's steps as boxes that can be chosen, joined by lines. */
export function Diagram({ steps, hasRun, chosen, path, onChoose }: DiagramProps) {
  const layout = useMemo(() => layOut(graphOf(steps, hasRun)), [steps, hasRun])
  const [focused, setFocused] = useState<PlacedBox | null>(null)
  const chosenBox = chosen === null ? undefined : layout.boxes[chosen]
  const tabStop = focused ?? chosenBox ?? layout.boxes[0]

  const isOnPath = (box: PlacedBox) =>
    box.exit
      ? layout.links.some(link => link.to === box.id && path?.links.includes(link.id))
      : path?.steps.includes(box.step)

  function move(event: KeyboardEvent, from: PlacedBox) {
    const to = event.altKey || event.metaKey ? undefined : neighbourOf(layout, from, event.key)
    if (!to) return
    event.preventDefault()
    siblings(event)[layout.boxes.indexOf(to)].focus()
  }

  return (
    <Viewport layout={layout} watched={chosenBox} legend={hasRun && <Legend />}>
      <Links layout={layout} taken={path?.links} />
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
              aria-description={isOnPath(box) ? 'On the path of the followed record' : undefined}
              data-aside={path && !isOnPath(box)}
              tabIndex={box === tabStop ? 0 : -1}
              onClick={() => onChoose(box.step, Boolean(box.exit))}
              onFocus={() => setFocused(box)}
              onBlur={() => setFocused(null)}
              onKeyDown={event => move(event, box)}
            >
              {isOnPath(box) && (
                <span class="cx-visited">
                  <Icon name="follow" />
                </span>
              )}
              {box.exit && <Icon name="dropped" />}
              {box.exit?.text ?? <StepFace step={step} box={box} hasRun={hasRun} />}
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
      <span class={TONES[outcome]}>
        <Icon name={outcome} />
      </span>
      {outcome}
    </span>
  ))
}

const OUTLINES: Record<StepSummary['kind'], (width: number, height: number) => string> = {
  source: (w, h) => `M18 0H${w}V${h}H18Q0 ${h} 0 ${h - 18}V18Q0 0 18 0z`,
  router: (w, h) => `M12 0H${w - 12}L${w} ${h / 2}L${w - 12} ${h}H12L0 ${h / 2}z`,
  script: (w, h) => `M0 0H${w - 9}L${w} 9V${h}H0zM${w - 9} 0V9H${w}`,
  lookup: (w, h) => `M0 0H${w}V${h}H0zM5 0V${h}M${w - 5} 0V${h}`,
  import: (w, h) => `M0 0H${w - 18}Q${w} 0 ${w} 18V${h - 18}Q${w} ${h} ${w - 18} ${h}H0z`,
}

function StepFace({ step, box, hasRun }: { step: StepSummary; box: Box; hasRun: boolean }) {
  return (
    <>
      <svg class="cx-outline" width={box.width} height={box.height} aria-hidden="true">
        <path d={OUTLINES[step.kind](box.width, box.height)} />
      </svg>
      <span class="cx-caption cx-cut">{captionOf(step)}</span>
      <b class="cx-cut">{step.name}</b>
      {showsCounts(step, hasRun) && (
        <span class="cx-tallies">
          {step.kind !== 'router' && <Tally outcome="success" count={step.counts.success} />}
          {step.kind !== 'router' && <Tally outcome="ignored" count={step.counts.ignored} />}
          <Tally outcome="errors" count={step.counts.errors} />
        </span>
      )}
    </>
  )
}

/** The box that a key leads to: left and right along the lines, up and down across them. */
function neighbourOf({ boxes, links }: Layout, box: PlacedBox, key: string): PlacedBox | undefined {
  const nearest = (candidates: PlacedBox[]) => {
    const distance = (other: PlacedBox) => Math.abs(other.x - box.x) * 4 + Math.abs(other.y - box.y)
    return candidates.sort((a, b) => distance(a) - distance(b))[0] ?? box
  }
  const linked = (from: PlacedBox, to: PlacedBox) => links.some(link => link.from === from.id && link.to === to.id)
  switch (key) {
    case 'ArrowLeft':
      return nearest(boxes.filter(other => linked(other, box)))
    case 'ArrowRight':
      return nearest(boxes.filter(other => linked(box, other)))
    case 'ArrowUp':
      return nearest(boxes.filter(other => other.y < box.y))
    case 'ArrowDown':
      return nearest(boxes.filter(other => other.y > box.y))
    case 'Home':
      return boxes[0]
    case 'End':
      return boxes.findLast(other => !other.exit)
  }
}
