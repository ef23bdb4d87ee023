// The explorer's anywidget module.
import { useState } from 'preact/hooks'
import { Icon } from '../shared/icon'
import { type Channel, type Model, useTrait } from '../shared/kernel'
import { mount } from '../shared/mount'
import { listed } from '../shared/wording'
import { Diagram } from './diagram/diagram'
import { Findings } from './findings'
import type { Overview, Questions, Traits } from './protocol'
import { RunView } from './run-view'

export default {
  render: ({ model, el }: { model: Model<Traits>; el: HTMLElement }) =>
    mount<Questions>(model, el, channel => <Explorer model={model} channel={channel} />),
}

function Explorer({ model, channel }: { model: Model<Traits>; channel: Channel<Questions> }) {
  const overview = useTrait(model, 'overview')
  const stale = useTrait(model, 'stale')
  return (
    <section aria-label={`${overview.status ? 'Run of' : 'Flow'} ${overview.flow}`}>
      <Header overview={overview} stale={stale} />
      {overview.status ? <RunView channel={channel} overview={overview} /> : <FlowOutline overview={overview} />}
    </section>
  )
}

const LOOKS = {
  completed: { icon: 'success', tone: 'cx-good' },
  failed: { icon: 'errors', tone: 'cx-error' },
  canceled: { icon: 'warning', tone: 'cx-warning' },
} as const

function Header({ overview: { flow, status, totals, remarks }, stale }: { overview: Overview; stale: string[] }) {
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

/** A flow that has not run: its diagram, and the stages of a chosen step. */
function FlowOutline({ overview }: { overview: Overview }) {
  const { steps, findings } = overview
  const [chosen, setChosen] = useState<number | null>(null)
  return (
    <>
      {findings.length > 0 && <Findings overview={overview} onGo={place => setChosen(place.step)} />}
      <Diagram steps={steps} hasRun={false} chosen={chosen} onChoose={setChosen} />
      <div role="status" aria-label="Stages">
        {chosen !== null && (
          <p class="cx-outline-stages">
            <b>{steps[chosen].name}:</b> {steps[chosen].stages.map(stage => stage.name).join(' › ')}
          </p>
        )}
      </div>
    </>
  )
}
