import type { Layout, PlacedBox } from './layout'

/** The box that a key leads to: left and right along the lines, up and down across them. */
export function neighbourOf({ boxes, links }: Layout, box: PlacedBox, key: string): PlacedBox | undefined {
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
