const AXES = { horizontal: ['ArrowLeft', 'ArrowRight'], vertical: ['ArrowUp', 'ArrowDown'] }

/**
 * Moves the focus from `items[index]` as an arrow key, Home or End asks, and gives the new index; null for other keys.
 * The items are, unless given, the element that handles the key and its siblings.
 */
export function moveFocus(event: KeyboardEvent, axis: keyof typeof AXES, index: number, items = siblings(event)) {
  const [back, forward] = AXES[axis]
  const targets: Record<string, number> = { [back]: index - 1, [forward]: index + 1, Home: 0, End: items.length - 1 }
  if (!(event.key in targets) || event.altKey || event.ctrlKey || event.metaKey) return null
  event.preventDefault()
  const to = Math.max(0, Math.min(items.length - 1, targets[event.key]))
  items[to].focus()
  return to
}

export const siblings = (event: Event) => [...(event.currentTarget as Element).parentElement!.children] as HTMLElement[]

/** A key handler that closes something on Escape. One press closes only the innermost thing that is open. */
export function onEscape(isOpen: boolean, close: () => void) {
  return (event: KeyboardEvent) => {
    if (event.key !== 'Escape' || !isOpen) return
    event.stopPropagation()
    close()
  }
}
