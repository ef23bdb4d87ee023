import type { ComponentChildren } from 'preact'
import { useLayoutEffect, useRef, useState } from 'preact/hooks'
import { IconButton } from '../../shared/icon'
import type { Layout, PlacedBox } from './layout'

// Below this the text cannot be read, so a larger flow scrolls.
const MIN_SCALE = 0.8
const MAX_SCALE = 1.6
const ZOOM_STEP = 0.2
const MAX_HEIGHT = 440
const MAX_MINIMAP = { width: 220, height: 40 }

interface ViewportProps {
  layout: Layout
  /** Kept in sight. */
  watched?: PlacedBox
  legend: ComponentChildren
  children: ComponentChildren
}

/** Fits the diagram to the notebook's width while it stays legible, and scrolls and zooms it. */
export function Viewport({ layout, watched, legend, children }: ViewportProps) {
  const { width, height } = layout
  const scroller = useRef<HTMLDivElement>(null)
  const [room, setRoom] = useState(0)
  const [scroll, setScroll] = useState({ x: 0, y: 0 })
  const [zoom, setZoom] = useState<number | null>(null)
  const [tall, setTall] = useState(false)
  const scale = zoom ?? Math.max(MIN_SCALE, Math.min(1, (room - 1) / width))
  const zoomBy = (step: number) => setZoom(Math.max(MIN_SCALE, Math.min(MAX_SCALE, scale + step)))
  const seen = {
    x: scroll.x / scale,
    y: scroll.y / scale,
    width: Math.min(width, room / scale),
    height: tall ? height : Math.min(height, MAX_HEIGHT / scale),
  }
  const lookAt = (x: number, y: number) =>
    scroller.current?.scrollTo((x - seen.width / 2) * scale, (y - seen.height / 2) * scale)

  useLayoutEffect(() => {
    const element = scroller.current!
    const observer = new ResizeObserver(() => setRoom(element.offsetWidth))
    observer.observe(element)
    return () => observer.disconnect()
  }, [])

  useLayoutEffect(() => {
    if (!watched) return
    // `scrollIntoView` would move the notebook too.
    const element = scroller.current!
    element.scrollLeft = showing(watched.x * scale, watched.width * scale, element.scrollLeft, element.clientWidth)
    element.scrollTop = showing(watched.y * scale, watched.height * scale, element.scrollTop, element.clientHeight)
  }, [watched, scale, room])

  return (
    <div class="cx-ruled cx-shaded cx-diagram">
      <div
        class="cx-scroller"
        ref={scroller}
        tabIndex={-1}
        onScroll={({ currentTarget }) => setScroll({ x: currentTarget.scrollLeft, y: currentTarget.scrollTop })}
        style={{ maxHeight: tall ? 'none' : `${MAX_HEIGHT}px` }}
      >
        <div class="cx-sheet" style={{ width: `${width * scale}px`, height: `${height * scale}px` }}>
          <div style={{ width: `${width}px`, height: `${height}px`, transform: `scale(${scale})` }}>{children}</div>
        </div>
      </div>
      <div class="cx-bar cx-caption cx-legend">
        {legend}
        <span class="cx-bar cx-end">
          {height * scale > MAX_HEIGHT && (
            <button class="cx-link" aria-pressed={tall} onClick={() => setTall(!tall)}>
              Full height
            </button>
          )}
          {room > 0 && (seen.width < width || seen.height < height) && (
            <Minimap layout={layout} seen={seen} onLook={lookAt} />
          )}
          <IconButton icon="minus" label="Zoom out" disabled={scale <= MIN_SCALE} onClick={() => zoomBy(-ZOOM_STEP)} />
          <IconButton icon="plus" label="Zoom in" disabled={scale >= MAX_SCALE} onClick={() => zoomBy(ZOOM_STEP)} />
        </span>
      </div>
    </div>
  )
}

/** A scroll position from which something is wholly seen: the present one if it will do. */
function showing(centre: number, size: number, position: number, extent: number): number {
  const seen = centre - size / 2 >= position && centre + size / 2 <= position + extent
  return seen ? position : centre - extent / 2
}

interface MinimapProps {
  layout: Layout
  /** The part that is in sight, in the layout's own coordinates. */
  seen: { x: number; y: number; width: number; height: number }
  onLook: (x: number, y: number) => void
}

/** The whole of a diagram that does not fit, for the pointer. The keyboard has the arrow keys. */
function Minimap({ layout: { width, height, boxes, links }, seen, onLook }: MinimapProps) {
  const scale = Math.min(MAX_MINIMAP.width / width, MAX_MINIMAP.height / height)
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
