import { Icon } from '../../shared/icon'
import { listed } from '../../shared/wording'
import type { Overview } from '../protocol'

const LOOKS = {
  completed: { icon: 'success', tone: 'cx-good' },
  failed: { icon: 'errors', tone: 'cx-error' },
  canceled: { icon: 'warning', tone: 'cx-warning' },
} as const

export function Header({
  overview: { flow, status, totals, remarks },
  stale,
}: {
  overview: Overview
  stale: string[]
}) {
  return (
    <div class="cx-header">
      <div class="cx-bar">
        <b class="cx-title">{flow}</b>
        {status && (
          <span class={`cx-badge ${LOOKS[status].tone}`}>
            <Icon name={LOOKS[status].icon} />
            {status}
          </span>
        )}
        <ul class="cx-bar cx-end cx-totals" aria-label="Totals">
          {totals.map(total => (
            <Total text={total} />
          ))}
        </ul>
      </div>
      <div role="status" aria-label="Staleness">
        {stale.length > 0 && (
          <p class="cx-notice cx-info">
            <Icon name="clock" />
            <span>
              <b>Stale:</b> {listed(stale)} changed after this run. Run it again to see the effect.
            </span>
          </p>
        )}
      </div>
      {remarks.map(remark => (
        <p class="cx-quiet">{remark}</p>
      ))}
    </div>
  )
}

function Total({ text }: { text: string }) {
  const [count, ...words] = text.split(' ')
  return (
    <li class="cx-quiet">
      {count === '0' ? count : <b>{count}</b>} {words.join(' ')}
    </li>
  )
}
