import type { RefObject } from 'preact'
import { useEffect, useState } from 'preact/hooks'

interface Props {
  text: string
  shownIn: RefObject<HTMLElement | null>
  title?: string
}

export function CopyButton({ text, shownIn, title }: Props) {
  const [label, setLabel] = useState('Copy')
  useEffect(() => setLabel('Copy'), [text])

  async function copy() {
    try {
      await navigator.clipboard.writeText(text)
      setLabel('Copied')
    } catch {
      // A page served over plain HTTP has no clipboard, so the user's own Ctrl+C must do.
      if (shownIn.current) getSelection()?.selectAllChildren(shownIn.current)
      setLabel('Selected')
    }
  }
  return (
    <button class="cx-button" title={title} aria-live="polite" onClick={() => void copy()}>
      {label}
    </button>
  )
}
