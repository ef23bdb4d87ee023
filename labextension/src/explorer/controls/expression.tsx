import { useEffect, useRef, useState } from 'preact/hooks'

/** Python for what is shown, ready to copy. */
export function Expression({ python }: { python: string }) {
  const code = useRef<HTMLElement>(null)
  const [label, setLabel] = useState('Copy')
  useEffect(() => setLabel('Copy'), [python])

  async function copy() {
    try {
      await navigator.clipboard.writeText(python)
      setLabel('Copied')
    } catch {
      // A page served over plain HTTP has no clipboard, so the user's own Ctrl+C must do.
      if (code.current) getSelection()?.selectAllChildren(code.current)
      setLabel('Selected')
    }
  }
  return (
    <div class="cx-expression">
      <code ref={code}>{python}</code>
      <button class="cx-button" title="Copy this Python" aria-live="polite" onClick={() => void copy()}>
        {label}
      </button>
    </div>
  )
}
