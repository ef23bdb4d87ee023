// Small parts that appear all over the explorer.
import { Icon } from '../shared/icon'
import { formatCount } from '../shared/wording'

export const TONES = { success: 'cx-good', ignored: '', errors: 'cx-error', dropped: 'cx-warning', logs: '' }

/** A count, with the symbol of what it counts. */
export function Tally({ outcome, count }: { outcome: keyof typeof TONES; count: number }) {
  const label = `${outcome}: ${formatCount(count)}`
  return (
    <span class={`cx-tally ${count ? TONES[outcome] : 'cx-quiet'}`} role="img" aria-label={label} title={label}>
      <Icon name={outcome} />
      {formatCount(count)}
    </span>
  )
}

const RECORD_TONES: Record<string, string> = { passed: TONES.success, failed: TONES.errors, dropped: TONES.dropped }

/** The class that colours what became of one record. */
export const toneOf = (outcome: string) => RECORD_TONES[outcome] ?? ''

export function OutcomeBadge({ outcome }: { outcome: string }) {
  return <span class={`cx-badge ${toneOf(outcome)}`}>{outcome}</span>
}
