// Small parts that appear all over the explorer.
import { useRef } from 'preact/hooks'
import { CopyButton } from '../shared/controls'
import { Icon } from '../shared/icon'
import { figure } from '../shared/wording'

const TONES = { success: 'cx-good', ignored: '', errors: 'cx-error', dropped: 'cx-warning', logs: '' }

type Outcome = keyof typeof TONES

export function toneOf(outcome: Outcome): string {
  return TONES[outcome]
}

/** A count, with the symbol of what it counts. */
export function Tally({ outcome, count }: { outcome: Outcome; count: number }) {
  const label = `${outcome}: ${figure(count)}`
  return (
    <span class={`cx-tally ${count ? TONES[outcome] : 'cx-quiet'}`} role="img" aria-label={label} title={label}>
      <Icon name={outcome} />
      {figure(count)}
    </span>
  )
}

const BADGE_TONES: Record<string, string | undefined> = { passed: 'cx-good', failed: 'cx-error', dropped: 'cx-warning' }

export function OutcomeBadge({ outcome }: { outcome: string }) {
  return <span class={`cx-badge ${BADGE_TONES[outcome] ?? ''}`}>{outcome}</span>
}

/** Python for what is shown, ready to copy. */
export function Expression({ python }: { python: string }) {
  const code = useRef<HTMLElement>(null)

  return (
    <div class="cx-expression">
      <code ref={code}>{python}</code>
      <CopyButton text={python} shownIn={code} title="Copy this Python" />
    </div>
  )
}
