import { useState } from 'preact/hooks'
import { Icon } from '../shared/icon'
import type { Channel } from '../shared/kernel'
import { counted, listed } from '../shared/wording'
import { Expression } from './controls'
import type { Questions, RetryPreview, RetryResult } from './protocol'

interface Shown {
  preview?: RetryPreview
  result?: RetryResult
  error?: string
  busy?: boolean
}

/** A retry calls the user's responders, so it first says what it will send. */
export function useRetry(channel: Channel<Questions>) {
  const [shown, setShown] = useState<Shown>({})
  const refuse = (error: Error) => setShown({ error: error.message })

  function open() {
    if (!shown.busy) channel.ask('retryPreview', {}).then(preview => setShown({ preview }), refuse)
  }

  function send(resend: boolean) {
    setShown({ busy: true })
    channel.ask('retry', { resend }).then(result => setShown({ result }), refuse)
  }

  const button = (
    <button class="cx-button" aria-disabled={shown.busy} onClick={open}>
      Retry…
    </button>
  )
  const panel = (
    <div class="cx-retry" role="status" aria-label="Retry">
      {shown.preview && <Preview preview={shown.preview} onSend={send} onCancel={() => setShown({})} />}
      {shown.busy && <p class="cx-notice cx-info">Retrying…</p>}
      {shown.result && <Result result={shown.result} />}
      {shown.error && <p class="cx-notice cx-warning">{shown.error}</p>}
    </div>
  )
  return { button, panel }
}

interface PreviewProps {
  preview: RetryPreview
  onSend: (resend: boolean) => void
  onCancel: () => void
}

function Preview({ preview: { steps, safe, records, withoutData, risks }, onSend, onCancel }: PreviewProps) {
  const risky = risks.length > 0
  return (
    <div class={`cx-notice ${risky ? 'cx-warning' : 'cx-info'}`}>
      <Icon name={risky ? 'warning' : 'clock'} />
      <div>
        {safe > 0 && <p>This sends {listed(steps)} onward again, with the current scripts and this run's bindings.</p>}
        {risky && (
          <p>
            <b>{safe > 0 ? 'Held back, so that nothing is written twice:' : 'May be written twice:'}</b>
          </p>
        )}
        {risks.map(risk => (
          <p>{risk}.</p>
        ))}
        {withoutData > 0 && <p>Left open for want of retry data: {counted(withoutData, 'record')}.</p>}
        <div class="cx-bar">
          {safe > 0 && (
            <button class="cx-button" onClick={() => onSend(false)}>
              Retry {counted(safe, risky ? 'safe record' : 'record')}
            </button>
          )}
          {risky && (
            <button class="cx-button" onClick={() => onSend(true)}>
              Resend {safe > 0 && 'all '}
              {counted(records, 'record')}
            </button>
          )}
          <button class="cx-button" onClick={onCancel}>
            Cancel
          </button>
        </div>
      </div>
    </div>
  )
}

function Result({ result: { status, totals, remarks, open, firstError, expression } }: { result: RetryResult }) {
  return (
    <div class={`cx-notice ${open ? 'cx-warning' : 'cx-good'}`}>
      <Icon name={open ? 'warning' : 'success'} />
      <div>
        <p>
          <b>Retry {status}:</b> {totals.join(', ')}.
        </p>
        <p>{open ? `${counted(open, 'error')} still open. The first: ${firstError}` : 'No error is left open.'}</p>
        {remarks.map(remark => (
          <p class="cx-quiet">{remark}</p>
        ))}
        <Expression python={expression} />
      </div>
    </div>
  )
}
