import { Icon } from '../../shared/icon'
import { figure } from '../../shared/wording'

const TONES = { success: 'cx-good', ignored: '', errors: 'cx-error', dropped: 'cx-warning', logs: '' }

export type Outcome = keyof typeof TONES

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
