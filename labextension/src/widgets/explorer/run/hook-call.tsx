import type { Overview } from '../protocol'

/** What a single hook was given and what it gave back, side by side. */
export function HookCall({ call }: { call: NonNullable<Overview['call']> }) {
  const halves = [
    { title: 'options', note: 'of the first call', text: call.options },
    { title: 'Returned', note: '', text: call.returned },
  ]
  return (
    <div class="cx-call">
      {halves.map(({ title, note, text }) => (
        <div>
          <p>
            <b>{title}</b> <span class="cx-quiet">{note}</span>
          </p>
          <pre role="region" aria-label={title} tabIndex={0}>
            {text.split('\n').map(line => (
              <span>{line}</span>
            ))}
          </pre>
        </div>
      ))}
    </div>
  )
}
