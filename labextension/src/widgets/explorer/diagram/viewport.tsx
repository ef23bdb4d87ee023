import type { ComponentChildren } from 'preact'
import { useLayoutEffect, useRef, useState } from 'preact/hooks'
import { IconButton } from '../../shared/icon'
import type { Layout, PlacedBox } from './layout'
import { Minimap } from './minimap'

// Below this the text cannot be read, so a larger flow scrolls.
const SMALLEST = 0.8
const LARGEST = 1.6
const ZOOM_STEP = 0.2
const TALLEST = 440

interface Props {
  layout: Layout
  /** Kept in sight. */
  watched?: PlacedBox
  legend: ComponentChildren
  children: ComponentChildren
}

/** Fits the diagram to the notebook's width while it stays legible, and scrolls and zooms it. */
export function Viewport({ layout, watched, legend, children }: Props) {
  const { width, height } = layout
  const scroller = useRef<HTMLDivElement>(null)
  const [room, setRoom] = useState(0)
  const [scroll, setScroll] = useState({ x: 0, y: 0 })
  const [zoom, setZoom] = useState<number | null>(null)
  const [tall, setTall] = useState(false)
  const scale = zoom ?? Math.max(SMALLEST, Math.min(1, (room - 1) / width))
  const zoomBy = (step: number) => setZoom(Math.max(SMALLEST, Math.min(LARGEST, scale + step)))
  const seen = {
    x: scroll.x / scale,
    y: scroll.y / scale,
    width: Math.min(width, room / scale),
    height: tall ? height : Math.min(height, TALLEST / scale),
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
    <div class="cx-diagram">
      <div
        class="cx-scroller"
        ref={scroller}
        tabIndex={-1}
        onScroll={({ currentTarget }) => setScroll({ x: currentTarget.scrollLeft, y: currentTarget.scrollTop })}
        style={{ maxHeight: tall ? 'none' : `${TALLEST}px` }}
      >
        <div class="cx-sheet" style={{ width: `${width * scale}px`, height: `${height * scale}px` }}>
          <div style={{ width: `${width}px`, height: `${height}px`, transform: `scale(${scale})` }}>{children}</div>
        </div>
      </div>
      <div class="cx-bar cx-legend">
        {legend}
        <span class="cx-bar cx-end">
          {height * scale > TALLEST && (
            <button class="cx-link" aria-pressed={tall} onClick={() => setTall(!tall)}>
              Full height
            </button>
          )}
          {room > 0 && (seen.width < width || seen.height < height) && (
            <Minimap layout={layout} seen={seen} onLook={lookAt} />
          )}
          <IconButton icon="minus" label="Zoom out" disabled={scale <= SMALLEST} onClick={() => zoomBy(-ZOOM_STEP)} />
          <IconButton icon="plus" label="Zoom in" disabled={scale >= LARGEST} onClick={() => zoomBy(ZOOM_STEP)} />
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
