// The inside of a run: its records, the hook's first call, the values on each line, and the logs.
import { useMemo, useRef, useState } from 'preact/hooks'
import type { Opened, Opening } from '../../generated/debugger'
import { ShortList, Tabs } from '../../widgets/shared/controls'
import { DebugPanel } from '../../widgets/shared/debug/panel'
import { ChannelContext } from '../../widgets/shared/kernel'
import { JsonTree } from '../../widgets/shared/record'
import type { FinishedRun, RunResult } from '../worker/client'
import { Fates } from './fates'

type Tab = 'Records' | 'Options and result' | 'Values on each line' | 'Logs'

/** The tab stays from run to run, and what is in it starts again with each `number`. */
export function Details({ run, number }: { run: FinishedRun; number: number }) {
  const [wanted, setTab] = useState<Tab>('Records')
  const [picked, setPicked] = useState<{ key: string | null; number: number } | null>(null)
  const panel = useRef<HTMLDivElement>(null)
  const called = run.fates.filter(fate => fate.called)
  const tabs: Tab[] = ['Records']
  if (run.call) tabs.push('Options and result')
  if (called.length > 0) tabs.push('Values on each line')
  if (run.logs.length > 0) tabs.push('Logs')
  const tab = tabs.includes(wanted) ? wanted : 'Records'

  const threw = called.filter(fate => fate.description.includes('script_error'))
  const likely = threw.length > 0 ? threw : called
  const telling = likely.find(fate => fate.key === run.marking?.key) ?? likely.find(fate => fate.outcome === 'failed')
  const chosen = picked?.number === number ? picked.key : null
  const choose = (key: string | null) => setPicked({ key, number })
  const key = (called.find(fate => fate.key === chosen) ?? telling ?? called[0])?.key

  function debug(key: string) {
    // The button goes, and would take the focus with it.
    panel.current!.focus({ preventScroll: true })
    choose(key)
    setTab('Values on each line')
  }

  return (
    <div class="cx-ruled">
      <Tabs
        label="Details"
        look="underlined"
        tabs={tabs.map(value => ({ value, content: value }))}
        chosen={tab}
        onChoose={setTab}
      />
      <div key={number} role="tabpanel" aria-label={tab} tabIndex={-1} ref={panel}>
        {tab === 'Records' && <Fates fates={run.fates} chosen={chosen} onChoose={choose} onDebug={debug} />}
        {tab === 'Options and result' && run.call && <Call call={run.call} />}
        {tab === 'Values on each line' && (
          <>
            <label class="cx-bar lesson-bar">
              Record
              <select value={key} onChange={event => choose(event.currentTarget.value)}>
                {called.map(fate => (
                  <option value={fate.key}>{`${fate.key}: ${fate.description}`}</option>
                ))}
              </select>
            </label>
            <Values key={key} run={run} record={key} isChosen={key === chosen} onCulprit={choose} />
          </>
        )}
        {tab === 'Logs' && <Logs logs={run.logs} />}
      </div>
    </div>
  )
}

function Call({ call: { options, returned } }: { call: NonNullable<RunResult['call']> }) {
  return (
    <div class="lesson-call">
      <div>
        <b>The options of the first call</b>
        <JsonTree value={options} />
      </div>
      <div>
        <b>What it returned</b>
        {returned === null && <p class="cx-error">Nothing: it threw.</p>}
        {typeof returned === 'string' ? (
          <pre class="cx-text">{returned}</pre>
        ) : (
          returned && <JsonTree value={returned} />
        )}
      </div>
    </div>
  )
}

interface ValuesProps {
  run: FinishedRun
  record: string
  /** If not, a page that threw opens on the record that caused it. */
  isChosen: boolean
  onCulprit: (key: string) => void
}

/** The notebook's debug view, whose questions go to the worker in place of a kernel. */
function Values({ run, record, isChosen, onCulprit }: ValuesProps) {
  async function ask(_name: string, { hook, culprit }: Opening): Promise<Opened> {
    const model = await run.debug(record, hook?.index)
    const inHand = model.error?.key
    if (inHand && inHand !== record && (culprit || !isChosen)) onCulprit(inHand)
    return { model, expression: '' }
  }
  const channel = useMemo(() => ({ ask, status: 'answering' as const }), [])
  return (
    <ChannelContext value={channel}>
      <DebugPanel opening={{}} />
    </ChannelContext>
  )
}

function Logs({ logs }: { logs: RunResult['logs'] }) {
  const items = logs.map(({ level, message, location }) => (
    <li class="cx-logged">
      <span class="cx-badge">{`${level}, line ${location.split(':').at(-1)}`}</span>
      <code class="cx-text">{message}</code>
    </li>
  ))
  return (
    <div class="lesson-logs">
      <ShortList label="Logs" items={items} shown={12} />
    </div>
  )
}
