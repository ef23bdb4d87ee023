import type { ComponentChildren } from 'preact'
import { IconButton } from '../controls/icon-button'

interface Props {
  name?: string | null
  badge?: ComponentChildren
  /** Beside the button that closes it. */
  action?: ComponentChildren
  busy?: boolean
  onClose: () => void
  children: ComponentChildren
}

/** The pane in which one record is shown, beside a table or a timeline. */
export function RecordFrame({ name, badge, action, busy, onClose, children }: Props) {
  return (
    <section class="cx-record" aria-label="Record" aria-busy={busy}>
      <div class="cx-record-head">
        <b class="cx-cut">{name}</b>
        {badge}
        <span class="cx-end cx-record-actions">
          {action}
          <IconButton icon="close" label="Close the record" onClick={onClose} />
        </span>
      </div>
      <div class="cx-record-body">{children}</div>
    </section>
  )
}
