import { useState } from 'preact/hooks'
import type { RetryPreview, RetryResult } from '../../generated/explorer'
import { Notice } from '../shared/controls'
import { Expression } from '../shared/expression'
import { counted, listed } from '../shared/wording'
import { useAsk } from './ask'

type RetryState = { preview?: RetryPreview; result?: RetryResult; error?: string; busy?: boolean }

/** The Retry button and its panel. A retry calls the user's responders, so the panel first says what it will send. */
export function useRetry() {
  const ask = useAsk()
  const [shown, setShown] = useState<RetryState>({})
  const refuse = (error: Error) => setShown({ error: error.message })

  function open() {
    if (!shown.busy) ask('retryPreview', {}).then(preview => setShown({ preview }), refuse)
  }

  function send(resend: boolean) {
    setShown({ busy: true })
    ask('retry', { resend }).then(result => setShown({ result }), refuse)
  }

  const button = (
    <button class="cx-button" aria-disabled={shown.busy} onClick={open}>
      Retry…
    </button>
  )
  const panel = (
    <div class="cx-retry" role="status" aria-label="Retry">
      {shown.preview && <Preview preview={shown.preview} onSend={send} onCancel={() => setShown({})} />}
      {shown.busy && (
        <Notice tone="info" icon="clock">
          Retrying…
        </Notice>
      )}
      {shown.result && <Result result={shown.result} />}
      {shown.error && <Notice tone="warning">{shown.error}</Notice>}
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
    <Notice tone={risky ? 'warning' : 'info'} icon={risky ? 'warning' : 'clock'}>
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
    </Notice>
  )
}

function Result({ result: { status, totals, remarks, open, firstError, expression } }: { result: RetryResult }) {
  return (
    <Notice tone={open ? 'warning' : 'good'} icon={open ? 'warning' : 'success'}>
      <p>
        <b>Retry {status}:</b> {totals.join(', ')}.
      </p>
      <p>{open ? `${counted(open, 'error')} still open, such as: ${firstError}` : 'No error is left open.'}</p>
      {remarks.map(remark => (
        <p class="cx-quiet">{remark}</p>
      ))}
      <Expression python={expression} />
    </Notice>
  )
}
