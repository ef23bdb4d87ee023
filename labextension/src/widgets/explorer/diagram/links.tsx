import { formatCount } from '../../shared/wording'
import type { Layout, PlacedLink } from './layout'

const MIN_THICKNESS = 1.5
const MAX_THICKNESS = 10
const ARROW_LENGTH = 7

/** The lines between boxes, each as thick as its share of the records, with their labels. */
export function Links({ layout: { links, width, height }, taken }: { layout: Layout; taken?: string[] }) {
  const isAside = (link: PlacedLink) => taken && !taken.includes(link.id)
  const most = Math.max(1, ...links.map(link => link.records ?? 0))
  const thickness = (link: PlacedLink) => MIN_THICKNESS + ((MAX_THICKNESS - MIN_THICKNESS) * (link.records ?? 0)) / most
  const toneOf = (link: PlacedLink) => (link.records === 0 ? 'cx-unused' : link.losing ? 'cx-losing' : undefined)
  const draw = (link: PlacedLink, tone?: string) => (
    <g class={tone} data-aside={isAside(link)}>
      <path class="cx-line" d={lineOf(link)} stroke-width={thickness(link)} />
      <path class="cx-arrow" d={arrowOf(link, thickness(link))} />
    </g>
  )
  return (
    <>
      <svg class="cx-lines" width={width} height={height} aria-hidden="true">
        {links.map(link => draw(link, toneOf(link)))}
        {links.map(link => taken?.includes(link.id) && draw(link, 'cx-taken'))}
      </svg>
      {links.map(link => (
        <span
          class="cx-link-label"
          data-aside={isAside(link)}
          title={link.branch ?? undefined}
          style={{
            left: `${link.label.x - link.labelWidth / 2}px`,
            top: `${link.label.y - thickness(link) / 2 - 16}px`,
            width: `${link.labelWidth}px`,
          }}
        >
          {link.branch && <span class="cx-cut">{link.branch}</span>}{' '}
          {link.records !== null && <b>{formatCount(link.records)}</b>}
        </span>
      ))}
    </>
  )
}

function lineOf({ stretches }: PlacedLink): string {
  const parts = stretches.map((stretch, index) => {
    if (index === 0) return `M${stretch.left} ${stretch.y}H${stretch.right}`
    const before = stretches[index - 1]
    const right = stretch.right - (index === stretches.length - 1 ? ARROW_LENGTH : 0)
    const left = Math.min(stretch.left, right)
    const middle = (before.right + left) / 2
    return `C${middle} ${before.y} ${middle} ${stretch.y} ${left} ${stretch.y}H${right}`
  })
  return parts.join('')
}

function arrowOf({ stretches }: PlacedLink, thickness: number): string {
  const { right, y } = stretches[stretches.length - 1]
  const half = thickness / 2 + 3
  return `M${right} ${y}l${-ARROW_LENGTH - 0.5} ${-half}v${2 * half}z`
}
