const AXES = { horizontal: ['ArrowLeft', 'ArrowRight'], vertical: ['ArrowUp', 'ArrowDown'] }

/** Where an arrow key, Home or End leads from one of `count` items; null for any other key. */
export function indexAfterKey(event: KeyboardEvent, axis: keyof typeof AXES, index: number, count: number) {
  if (event.altKey || event.ctrlKey || event.metaKey) return null
  const [back, forward] = AXES[axis]
  const targets: Record<string, number> = { [back]: index - 1, [forward]: index + 1, Home: 0, End: count - 1 }
  if (!(event.key in targets)) return null
  event.preventDefault()
  return Math.max(0, Math.min(count - 1, targets[event.key]))
}

/** A key handler that closes something on Escape. One press closes only the innermost thing that is open. */
export function onEscape(isOpen: boolean, close: () => void) {
  return (event: KeyboardEvent) => {
    if (event.key !== 'Escape' || !isOpen) return
    event.stopPropagation()
    close()
  }
}
