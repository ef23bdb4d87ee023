import { Tally } from '../controls/tally'
import type { StepSummary } from '../protocol'
import { type Box, captionOf, showsCounts } from './graph'

const OUTLINES: Record<StepSummary['kind'], (width: number, height: number) => string> = {
  source: (w, h) => `M18 0H${w}V${h}H18Q0 ${h} 0 ${h - 18}V18Q0 0 18 0z`,
  router: (w, h) => `M12 0H${w - 12}L${w} ${h / 2}L${w - 12} ${h}H12L0 ${h / 2}z`,
  script: (w, h) => `M0 0H${w - 9}L${w} 9V${h}H0zM${w - 9} 0V9H${w}`,
  lookup: (w, h) => `M0 0H${w}V${h}H0zM5 0V${h}M${w - 5} 0V${h}`,
  import: (w, h) => `M0 0H${w - 18}Q${w} 0 ${w} 18V${h - 18}Q${w} ${h} ${w - 18} ${h}H0z`,
}

export function StepFace({ step, box, hasRun }: { step: StepSummary; box: Box; hasRun: boolean }) {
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
