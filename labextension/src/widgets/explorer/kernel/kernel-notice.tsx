import { useEffect, useState } from 'preact/hooks'
import { Icon } from '../controls/icon'
import type { Catalogue, Channel, Health } from './channel'

const NOTICES = {
  slow: 'The kernel has not answered yet. It may be busy; this view will catch up when it is free.',
  restarted: 'The kernel has restarted, and the records went with it. Run the cells again to explore them.',
  stopped: 'The kernel has stopped, and the records went with it. Run the cells again to explore them.',
}

export function KernelNotice<Q extends Catalogue<Q>>({ channel }: { channel: Channel<Q> }) {
  const [health, setHealth] = useState<Health>(channel.health)
  useEffect(() => channel.subscribe(setHealth), [channel])
  return (
    <div role="status" aria-label="Kernel">
      {health !== 'answering' && (
        <p class={`cx-notice ${health === 'slow' ? 'cx-warning' : 'cx-error'}`}>
          <Icon name={health === 'slow' ? 'clock' : 'warning'} />
          <span>{NOTICES[health]}</span>
        </p>
      )}
    </div>
  )
}
