import type { ComponentChild } from 'preact'
import { useState } from 'preact/hooks'
import { figure } from './wording'

interface Props {
  label: string
  /** How many show at first. */
  most: number
  items: ComponentChild[]
}

export function ShortList({ label, most, items }: Props) {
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
