// A run's scripts, with how often each line ran and the records that reached it.
import { useMemo, useRef, useState } from 'preact/hooks'
import type { CoverageLine, LineQuestion, Opening } from '../../generated/debugger'
import { Notice, Tabs } from '../shared/controls'
import { useAnswer } from '../shared/debug/ask'
import { useDebugPanel } from '../shared/debug/panel'
import { coloured } from '../shared/debug/source'
import { Expression } from '../shared/expression'
import { moveFocus } from '../shared/keys'
import { counted, formatCount } from '../shared/wording'

export function Coverage() {
  const { answer, error } = useAnswer('covered', {})
  const [script, setScript] = useState(0)
  const { open, panel } = useDebugPanel()
  if (!answer) return <p class="cx-debug-head cx-quiet">{error ?? 'Replaying the scripts…'}</p>
  const { scripts, remarks } = answer.model
  const tabs = scripts.map((each, value) => ({ value, content: scriptTab(each.script, each.lines) }))

  return (
    <>
      <section class="cx-debug" aria-label="Coverage">
        <div class="cx-bar cx-shaded cx-debug-head">
          <b>Coverage</b>
          {scripts.length > 0 && <span class="cx-quiet cx-small">Choose a line for the records that reached it.</span>}
        </div>
        {remarks.map(remark => (
          <Notice tone="warning">{remark}</Notice>
        ))}
        {scripts.length > 0 ? (
          <>
            <Tabs label="Scripts" look="underlined" tabs={tabs} chosen={script} onChoose={setScript} />
            <Script key={script} script={script} lines={scripts[script].lines} onOpen={open} />
          </>
        ) : (
          <p class="cx-debug-head">This run has no script.</p>
        )}
        <Expression python={answer.expression} />
      </section>
      {panel}
    </>
  )
}

function scriptTab(name: string, lines: CoverageLine[]) {
  const [reached, all] = [lines.filter(line => line.hits).length, lines.filter(line => line.hits !== null).length]
  return (
    <>
      {name}{' '}
      <span class={`cx-badge ${reached < all ? 'cx-warning' : 'cx-good'}`}>
        {`${formatCount(reached)} of ${counted(all, 'line')} reached`}
      </span>
    </>
  )
}

interface ScriptProps {
  script: number
  lines: CoverageLine[]
  onOpen: (opening: Opening) => void
}

function Script({ script, lines, onOpen }: ScriptProps) {
  const source = useMemo(() => coloured(lines), [lines])
  const reached = lines.filter(line => line.records > 0)
  const most = lines.reduce((largest, line) => Math.max(largest, line.records), 1)
  const [current, setCurrent] = useState(reached.at(0))
  const [chosen, setChosen] = useState<CoverageLine | null>(null)
  const list = useRef<HTMLUListElement>(null)
  const buttons = () => [...list.current!.querySelectorAll<HTMLElement>('.cx-reach')]

  function item(line: CoverageLine, index: number) {
    const { number, hits, records } = line
    // The whole row takes a click. The button is how the keyboard gets there.
    const choose = () => records > 0 && setChosen(line === chosen ? null : line)
    return (
      <li class={hits === 0 ? 'cx-unreached' : undefined} aria-label={`Line ${number}`} onClick={choose}>
        <span class="cx-line-number">{number}</span>
        <code>{source[index]}</code>
        <div class="cx-beside cx-small">
          {hits === 0 && <span class="cx-warning">not reached</span>}
          {records > 0 && (
            <button
              class="cx-reach"
              style={{ '--cx-share': records / most }}
              aria-expanded={line === chosen}
              tabIndex={line === current ? 0 : -1}
              onFocus={() => setCurrent(line)}
              onKeyDown={event => moveFocus(event, 'vertical', reached.indexOf(line), buttons())}
            >
              {counted(records, 'record')}
            </button>
          )}
          {!!hits && hits !== records && <span class="cx-quiet">{`ran ${counted(hits, 'time')}`}</span>}
        </div>
        {line === chosen && <Records line={{ script, line: number }} onOpen={onOpen} />}
      </li>
    )
  }
  return (
    <ul class="cx-listing cx-coverage" aria-label="Source" ref={list}>
      {lines.map(item)}
    </ul>
  )
}

function Records({ line, onOpen }: { line: LineQuestion; onOpen: (opening: Opening) => void }) {
  const { answer, error } = useAnswer('lineRecords', line)
  const [current, setCurrent] = useState(0)
  return (
    <div class="cx-reached cx-small" onClick={event => event.stopPropagation()}>
      <p class="cx-quiet">
        {!answer
          ? (error ?? 'Loading…')
          : answer.total > answer.records.length
            ? `The first ${answer.records.length} of ${counted(answer.total, 'record')}. Choose one to debug it.`
            : 'Choose a record to debug it.'}
      </p>
      <div class="cx-bar" role="toolbar" aria-label={`Records that reached line ${line.line}`}>
        {answer?.records.map(({ key, step, stage }, record) => (
          <button
            class="cx-link"
            title={`${step} › ${stage}`}
            tabIndex={record === current ? 0 : -1}
            onFocus={() => setCurrent(record)}
            onKeyDown={event => moveFocus(event, 'horizontal', record)}
            onClick={() => onOpen({ line, record })}
          >
            {key}
          </button>
        ))}
      </div>
    </div>
  )
}
