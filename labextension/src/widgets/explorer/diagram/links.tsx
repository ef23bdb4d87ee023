import { figure } from '../../shared/wording'
import type { Layout, PlacedLink } from './layout'

const THINNEST = 1.5
const THICKEST = 10

/** The lines between boxes, each as thick as its share of the records, with their labels. */
export function Links({ layout: { links, width, height }, taken }: { layout: Layout; taken?: string[] }) {
  const isAside = (link: PlacedLink) => taken && !taken.includes(link.id)
  const most = Math.max(1, ...links.map(link => link.records ?? 0))
  const thickness = (link: PlacedLink) => THINNEST + ((THICKEST - THINNEST) * (link.records ?? 0)) / most
  return (
    <>
      <svg class="cx-lines" width={width} height={height} aria-hidden="true">
        {links.map(link => (
          <g
            class={link.records === 0 ? 'cx-unused' : link.losing ? 'cx-losing' : undefined}
            data-aside={isAside(link)}
          >
            <path class="cx-line" d={lineOf(link)} stroke-width={thickness(link)} />
            <path class="cx-arrow" d={arrowOf(link, thickness(link))} />
          </g>
        ))}
        {links
          .filter(link => taken?.includes(link.id))
          .map(link => (
            <g class="cx-taken">
              <path class="cx-line" d={lineOf(link)} />
              <path class="cx-arrow" d={arrowOf(link, thickness(link))} />
            </g>
          ))}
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
          {link.records !== null && <b>{figure(link.records)}</b>}
        </span>
      ))}
    </>
  )
}

const ARROW_LENGTH = 7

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
