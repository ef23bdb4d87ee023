/** A key handler that closes something on Escape. One press closes only the innermost thing that is open. */
export function onEscape(isOpen: boolean, close: () => void) {
  return (event: KeyboardEvent) => {
    if (event.key !== 'Escape' || !isOpen) return
    event.stopPropagation()
    close()
  }
}
