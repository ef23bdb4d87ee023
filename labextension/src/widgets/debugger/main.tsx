// The anywidget module of `run.debug` and `run.coverage`.
import type { DebuggerTraits } from '../../generated/debugger'
import { DebugPanel, useDebugPanel } from '../shared/debug/panel'
import { Icon } from '../shared/icon'
import { type Model, useTrait } from '../shared/kernel'
import { defineWidget, KernelNotice } from '../shared/widget'
import { Coverage } from './coverage'

export default defineWidget(Debugger)

function Debugger({ model }: { model: Model<DebuggerTraits> }) {
  const shows = useTrait(model, 'shows')
  return (
    <>
      <KernelNotice />
      {shows === 'debug' && <DebugPanel opening={{}} />}
      {shows === 'coverage' && <Coverage />}
      {shows === 'offer' && <Offer />}
    </>
  )
}

/** The way in from a failed exercise. Nothing is replayed until it is taken. */
function Offer() {
  const { open, panel } = useDebugPanel()
  return (
    <>
      <p class="cx-debug-head">
        <button class="cx-link" onClick={() => open({})}>
          <Icon name="debug" /> Debug this record
        </button>{' '}
        <span class="cx-quiet">to see the values on each line of your function.</span>
      </p>
      {panel}
    </>
  )
}
