// What the diagram holds, and how much room each part needs.
import type { StepSummary } from '../../../generated/explorer'
import { formatCount } from '../../shared/wording'

export interface Box {
  /** A step's box has its position in `steps` as its id. */
  id: string
  step: number
  /** For a box that stands for dropped records: how many `step` dropped there. */
  exit?: { records: number; text: string }
  failing?: boolean
  width: number
  height: number
}

export interface Link {
  /** As in `PathSummary.links`. */
  id: string
  from: string
  to: string
  branch: string | null
  /** Null for a flow that has not run. */
  records: number | null
  /** It leads out of the flow. */
  losing: boolean
  labelWidth: number
}

// As in diagram.css.
const FONTS = { name: '600 13px', caption: '11px', count: '12px', branch: '11.5px', flow: '600 11.5px' }
const ICON_WIDTH = 20
const MAX_TEXT_WIDTH = 190
const MAX_BRANCH_WIDTH = 130

export function graphOf(steps: StepSummary[], hasRun: boolean): { boxes: Box[]; links: Link[] } {
  const boxes = steps.map((step, number) => stepBox(step, number, hasRun))
  const links: Link[] = []

  steps.forEach((step, number) => {
    const link = (edge: number | 'dropped', to: string, branch: string | null, count: number, losing: boolean) => {
      const records = hasRun ? count : null
      const countWidth = hasRun ? textWidth(formatCount(count), FONTS.flow) + 4 : 0
      const labelWidth = Math.min(textWidth(branch ?? '', FONTS.branch), MAX_BRANCH_WIDTH) + countWidth
      links.push({ id: `${number} ${edge}`, from: `${number}`, to, branch, records, losing, labelWidth })
    }
    const exit = (edge: number | 'dropped', branch: string | null, records: number) => {
      const id = `exit ${boxes.length}`
      const text = hasRun ? `${formatCount(records)} dropped` : 'dropped'
      boxes.push({ id, step: number, exit: { records, text }, width: textWidth(text, FONTS.count) + 36, height: 24 })
      link(edge, id, branch, records, true)
    }

    let unexplained = step.counts.dropped
    for (const [at, edge] of step.edges.entries()) {
      if (edge.to === null) {
        exit(at, edge.branch, edge.records)
        unexplained -= edge.records
      } else link(at, `${edge.to}`, edge.branch, edge.records, false)
    }
    if (hasRun && unexplained > 0) exit('dropped', step.kind === 'router' ? 'no branch' : null, unexplained)
  })
  return { boxes, links }
}

export function captionOf(step: StepSummary): string {
  if (step.kind === 'script') return step.remark
  return step.remark ? `${step.kind} · ${step.remark}` : step.kind
}

/** A router has no counts of its own on the platform, so it shows them only when it fails records. */
export function showsCounts(step: StepSummary, hasRun: boolean): boolean {
  return hasRun && (step.kind !== 'router' || step.counts.errors > 0)
}

function stepBox(step: StepSummary, number: number, hasRun: boolean): Box {
  const { success, ignored, errors } = step.counts
  const text = Math.max(textWidth(step.name, FONTS.name), textWidth(captionOf(step), FONTS.caption))
  const counts = hasRun
    ? textWidth([success, ignored, errors].map(formatCount).join(''), FONTS.count) + 3 * ICON_WIDTH
    : 0
  const width = Math.ceil(Math.max(Math.min(text, MAX_TEXT_WIDTH), counts, 60)) + 28
  return { id: `${number}`, step: number, failing: errors > 0, width, height: showsCounts(step, hasRun) ? 60 : 44 }
}

const context = document.createElement('canvas').getContext('2d')

/** How wide text is in the theme's font. `style` is as in CSS, such as `600 13px`. */
function textWidth(text: string, style: string): number {
  if (!context) return text.length * 8
  const family = getComputedStyle(document.body).getPropertyValue('--jp-ui-font-family') || 'system-ui, sans-serif'
  context.font = `${style} ${family}`
  // Digits are drawn equally wide, which a canvas cannot be told.
  return Math.ceil(context.measureText(text.replace(/\d/g, '0')).width) + 2
}
