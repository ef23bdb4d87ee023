import type { ComponentChild, ComponentChildren, RefObject } from 'preact'
import { useEffect, useState } from 'preact/hooks'
import { Icon, type IconName } from './icon'
import { moveFocus } from './keys'
import { formatCount } from './wording'

interface NoticeProps {
  tone: 'info' | 'good' | 'warning' | 'error'
  icon?: IconName
  children: ComponentChildren
}

export function Notice({ tone, icon = 'warning', children }: NoticeProps) {
  return (
    <div class={`cx-notice cx-${tone}`}>
      <Icon name={icon} />
      <div>{children}</div>
    </div>
  )
}

interface FindingProps {
  finding: { code: string; message: string; fix: string }
  /** What stands beside its code. */
  children: ComponentChildren
}

export function FindingNotice({ finding: { code, message, fix }, children }: FindingProps) {
  return (
    <Notice tone="warning">
      <div class="cx-bar">
        <b>{code}</b>
        {children}
      </div>
      <p>
        {message} <span class="cx-quiet">Fix: {fix}</span>
      </p>
    </Notice>
  )
}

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
      if (shownIn.current instanceof HTMLInputElement) shownIn.current.select()
      else if (shownIn.current) getSelection()?.selectAllChildren(shownIn.current)
      setLabel('Selected')
    }
  }
  return (
    <button class="cx-button" title={title} aria-live="polite" onClick={() => void copy()}>
      {label}
    </button>
  )
}

/** A list that shows its first few items, with a button for the rest. */
export function ShortList({ label, items, shown = 3 }: { label: string; items: ComponentChild[]; shown?: number }) {
  const [whole, setWhole] = useState(false)
  return (
    <>
      <ul aria-label={label}>{whole ? items : items.slice(0, shown)}</ul>
      {items.length > shown && (
        <button class="cx-link cx-small cx-more" aria-expanded={whole} onClick={() => setWhole(!whole)}>
          {whole ? 'Show fewer' : `Show ${formatCount(items.length - shown)} more`}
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

export function Tabs<Value>({ label, look, tabs, chosen, onChoose }: TabsProps<Value>) {
  function move(event: KeyboardEvent, from: number) {
    const to = moveFocus(event, 'horizontal', from)
    if (to !== null) onChoose(tabs[to].value)
  }
  return (
    <div class={`cx-tabs cx-${look}`} role="tablist" aria-label={label}>
      {tabs.map(({ value, content }, index) => (
        <button
          role="tab"
          aria-selected={value === chosen}
          tabIndex={value === chosen ? 0 : -1}
          onClick={() => onChoose(value)}
          onKeyDown={event => move(event, index)}
        >
          {content}
        </button>
      ))}
    </div>
  )
}
