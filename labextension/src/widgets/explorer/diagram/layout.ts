import { type EdgeLabel, Graph, type GraphLabel, layout, type NodeLabel, type Point } from '@dagrejs/dagre'
import type { Box, Link } from './graph'

/** `x` and `y` are its centre. */
export type PlacedBox = Box & Point

export interface PlacedLink extends Link {
  /** Level stretches from left to right, which the line joins with curves. */
  stretches: { left: number; right: number; y: number }[]
  label: Point
}

export interface Layout {
  width: number
  height: number
  boxes: PlacedBox[]
  links: PlacedLink[]
}

// The line runs through the middle of this, with the text above it.
const LABEL_HEIGHT = 34

export function layOut({ boxes, links }: { boxes: Box[]; links: Link[] }): Layout {
  const graph = new Graph<GraphLabel, NodeLabel, EdgeLabel>({ multigraph: true })
  graph.setGraph({ rankdir: 'LR', ranksep: 44, nodesep: 12, edgesep: 6, marginx: 12, marginy: 10 })
  for (const { id, width, height } of boxes) graph.setNode(id, { width, height })
  links.forEach(({ from, to, labelWidth }, index) => {
    // Only lines that meet again may stretch, so a branch's steps stay beside its router.
    const weight = links.some((other, position) => other.to === to && position !== index) ? 1 : 10
    graph.setEdge(from, to, { width: labelWidth, height: LABEL_HEIGHT, labelpos: 'c', weight }, `${index}`)
  })
  // Untangling would shuffle branches, whose order decides which one a record takes.
  if (boxes.length) layout(graph, { disableOptimalOrderHeuristic: true })

  const placed = new Map(boxes.map(box => [box.id, { ...box, ...centreOf(graph.node(box.id)) }]))
  const routes = links.map((link, index) => graph.edge(link.from, link.to, `${index}`))
  const columnWidths = widthsByColumn([...placed.values(), ...routes])
  for (const box of placed.values()) if (!box.exit) box.width = columnWidths.get(box.x) ?? box.width
  const across = ({ x, y }: Point) => {
    const half = (columnWidths.get(x) ?? 0) / 2
    return { left: x - half, right: x + half, y }
  }
  return {
    width: graph.graph().width ?? 0,
    height: graph.graph().height ?? 0,
    boxes: [...placed.values()],
    links: links.map((link, index) => {
      const [from, to] = [placed.get(link.from)!, placed.get(link.to)!]
      // A line stays level while it crosses a column, so that it cuts no box.
      const stretches = [
        { ...across(from), left: from.x + from.width / 2 },
        ...(routes[index].points ?? []).slice(1, -1).map(across),
        { ...across(to), right: to.x - to.width / 2 },
      ]
      return { ...link, stretches, label: centreOf(routes[index]) }
    }),
  }
}

function centreOf({ x = 0, y = 0 }: Partial<Point>): Point {
  return { x, y }
}

function widthsByColumn(parts: { x?: number; width?: number }[]): Map<number, number> {
  const widths = new Map<number, number>()
  for (const { x = 0, width = 0 } of parts) widths.set(x, Math.max(width, widths.get(x) ?? 0))
  return widths
}
