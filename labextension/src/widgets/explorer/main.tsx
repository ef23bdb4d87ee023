// The explorer's anywidget module.
import { useState } from 'preact/hooks'
import type { Overview, Traits } from '../../generated/explorer'
import { Notice } from '../shared/controls'
import { Icon } from '../shared/icon'
import { type Model, useTrait } from '../shared/kernel'
import { defineWidget } from '../shared/widget'
import { listed } from '../shared/wording'
import { Diagram } from './diagram/diagram'
import { Findings } from './findings'
import { RerunContext } from './rerun'
import { RunView } from './run-view'

export default defineWidget(Explorer)

function Explorer({ model }: { model: Model<Traits> }) {
  const overview = useTrait(model, 'overview')
  const stale = useTrait(model, 'stale')
  const reruns = useTrait(model, 'reruns')
  return (
    <section aria-label={`${overview.status ? 'Run of' : 'Flow'} ${overview.flow}`}>
      <Header overview={overview} stale={stale} />
      <RerunContext.Provider value={reruns}>
        {overview.status ? <RunView overview={overview} /> : <FlowOutline overview={overview} />}
      </RerunContext.Provider>
    </section>
  )
}

const STATUS_BADGES = {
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
          <span class={`cx-badge ${STATUS_BADGES[status].tone}`}>
            <Icon name={STATUS_BADGES[status].icon} />
            {status}
          </span>
        )}
        <ul class="cx-bar cx-end cx-totals" aria-label="Totals">
          {totals.map(totalItem)}
        </ul>
      </div>
      <div role="status" aria-label="Staleness">
        {stale.length > 0 && (
          <Notice tone="info" icon="clock">
            <b>Stale:</b> {listed(stale)} changed after this run. Run it again to see the effect.
          </Notice>
        )}
      </div>
      {remarks.map(remark => (
        <p class="cx-quiet">{remark}</p>
      ))}
    </div>
  )
}

/** A total such as "120 read", with its count in bold unless that is 0. */
function totalItem(text: string) {
  const [count, ...words] = text.split(' ')
  return (
    <li class="cx-quiet">
      {count === '0' ? count : <b>{count}</b>} {words.join(' ')}
    </li>
  )
}

/** A flow that has not run: its diagram, and the stages of a chosen step. */
function FlowOutline({ overview }: { overview: Overview }) {
  const { steps } = overview
  const [chosen, setChosen] = useState<number | null>(null)
  return (
    <>
      <Findings overview={overview} onGo={place => setChosen(place.step)} />
      <Diagram steps={steps} hasRun={false} chosen={chosen} onChoose={setChosen} />
      <div role="status" aria-label="Stages">
        {chosen !== null && (
          <p class="cx-section">
            <b>{steps[chosen].name}:</b> {steps[chosen].stages.map(stage => stage.name).join(' › ')}
          </p>
        )}
      </div>
    </>
  )
}
