import type { ComponentChildren } from 'preact'
import { indexAfterKey } from './arrow-keys'

interface Props<Value> {
  label: string
  look: 'underlined' | 'chain'
  tabs: { value: Value; content: ComponentChildren }[]
  chosen: Value
  onChoose: (value: Value) => void
}

export function Tabs<Value extends string | number>({ label, look, tabs, chosen, onChoose }: Props<Value>) {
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
