import { useRef } from 'preact/hooks'
import { CopyButton } from './controls'

/** Python for what is shown, ready to copy. */
export function Expression({ python }: { python: string }) {
  const code = useRef<HTMLElement>(null)
  return (
    <div class="cx-row cx-expression">
      <code class="cx-quiet" ref={code}>
        {python}
      </code>
      <CopyButton text={python} shownIn={code} title="Copy this Python" />
    </div>
  )
}
