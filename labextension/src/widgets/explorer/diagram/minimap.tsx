import type { Layout } from './layout'

const [WIDEST, TALLEST] = [220, 40]

/** A rectangle in the layout's own coordinates. */
export interface Area {
  x: number
  y: number
  width: number
  height: number
}

interface Props {
  layout: Layout
  seen: Area
  onLook: (x: number, y: number) => void
}

/** The whole of a diagram that does not fit, for the pointer. The keyboard has the arrow keys. */
export function Minimap({ layout: { width, height, boxes, links }, seen, onLook }: Props) {
  const scale = Math.min(WIDEST / width, TALLEST / height)
  function look(event: PointerEvent & { currentTarget: Element }) {
    if (event.buttons !== 1) return
    event.currentTarget.setPointerCapture(event.pointerId)
    const { left, top } = event.currentTarget.getBoundingClientRect()
    onLook((event.clientX - left) / scale, (event.clientY - top) / scale)
  }
  return (
    <svg
      class="cx-minimap"
      width={width * scale}
      height={height * scale}
      viewBox={`0 0 ${width} ${height}`}
      aria-hidden="true"
      onPointerDown={look}
      onPointerMove={look}
    >
      <rect class="cx-seen" {...seen} />
      {links.map(({ stretches }) => (
        <polyline points={stretches.map(({ left, right, y }) => `${left},${y} ${right},${y}`).join(' ')} />
      ))}
      {boxes.map(box => (
        <rect
          class={box.exit ? 'cx-warning' : box.failing ? 'cx-error' : undefined}
          x={box.x - box.width / 2}
          y={box.y - box.height / 2}
          width={box.width}
          height={box.height}
        />
      ))}
    </svg>
  )
}
