import type { ComponentChild, ComponentChildren, RefObject } from 'preact'
import { useEffect, useState } from 'preact/hooks'
import { indexAfterKey } from './keys'
import { figure } from './wording'

interface CopyButtonProps {
  text: string
  shownIn: RefObject<HTMLElement | null>
  title?: string
}

export function CopyButton({ text, shownIn, title }: CopyButtonProps) {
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

interface ShortListProps {
  label: string
  /** How many show at first. */
  most: number
  items: ComponentChild[]
}

export function ShortList({ label, most, items }: ShortListProps) {
  const [whole, setWhole] = useState(false)
  return (
    <>
      <ul aria-label={label}>{whole ? items : items.slice(0, most)}</ul>
      {items.length > most && (
        <button class="cx-link cx-more" aria-expanded={whole} onClick={() => setWhole(!whole)}>
          {whole ? 'Show fewer' : `Show ${figure(items.length - most)} more`}
        </button>
      )}
    </>
  )
}

interface TabsProps<Value> {
  label: string
  look: 'underlined' | 'chain'
  tabs: { value: Value; content: ComponentChildren }[]
  chosen: Value
  onChoose: (value: Value) => void
}

export function Tabs<Value extends string | number>({ label, look, tabs, chosen, onChoose }: TabsProps<Value>) {
  function move(event: KeyboardEvent, from: number, list: Element | null) {
    const to = indexAfterKey(event, 'horizontal', from, tabs.length)
    if (to === null) return
    list?.querySelectorAll('button')[to].focus()
    onChoose(tabs[to].value)
  }
  return (
    <div class={`cx-tabs cx-${look}`} role="tablist" aria-label={label}>
      {tabs.map(({ value, content }, index) => (
        <button
          key={value}
          role="tab"
          aria-selected={value === chosen}
          tabIndex={value === chosen ? 0 : -1}
          onClick={() => onChoose(value)}
          onKeyDown={event => move(event, index, event.currentTarget.parentElement)}
        >
          {content}
        </button>
      ))}
    </div>
  )
}
