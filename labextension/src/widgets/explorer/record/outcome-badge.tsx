const TONES: Record<string, string | undefined> = { passed: 'cx-good', failed: 'cx-error', dropped: 'cx-warning' }

export function OutcomeBadge({ outcome }: { outcome: string }) {
  return <span class={`cx-badge ${TONES[outcome] ?? ''}`}>{outcome}</span>
}
