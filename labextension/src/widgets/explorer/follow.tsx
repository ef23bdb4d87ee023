// Following one record through the flow.
import type { Ref } from 'preact'
import { useLayoutEffect, useRef, useState } from 'preact/hooks'
import { Icon } from '../shared/icon'
import { moveFocus, onEscape } from '../shared/keys'
import { formatCount } from '../shared/wording'
import { useAnswer } from './ask'
import { Expression, OutcomeBadge, toneOf } from './controls'
import type { Followed, Stop, TimelineLine, Way } from './protocol'
import { changeItem, RecordPanel } from './record-panel'

interface FindRecordProps {
  input: Ref<HTMLInputElement>
  followed: Followed | null
  /** The followed record's key, once the kernel has given it. */
  shownKey: string | undefined
  onFollow: (record: Followed | null) => void
}

/** The box in which a trace key is typed. */
export function FindRecord({ input, followed, shownKey, onFollow }: FindRecordProps) {
  const [typed, setTyped] = useState('')
  const asked = followed && 'key' in followed && followed.near === undefined ? followed.key : undefined
  const label = followed ? (asked ?? shownKey ?? '') : ''
  useLayoutEffect(() => setTyped(label), [followed, label])

  // The box may hold a masked key that the user never typed.
  const find = (key: string) => onFollow(!key ? null : key === label ? followed : { key })

  return (
    <div class="cx-section cx-bar cx-small cx-find" role="search" aria-label="Follow a record">
      <span>
        <Icon name="follow" /> Follow a record
      </span>
      <input
        ref={input}
        type="text"
        aria-label="Trace key"
        placeholder="Trace key"
        spellcheck={false}
        value={typed}
        onKeyDown={event => event.key === 'Enter' && find(event.currentTarget.value)}
        onInput={event => setTyped(event.currentTarget.value)}
      />
      <button class="cx-button" onClick={() => find(typed)}>
        Find
      </button>
      {followed !== null && (
        <button class="cx-button cx-end" onClick={() => onFollow(null)}>
          Stop following
        </button>
      )}
    </div>
  )
}

/** As in celigo_nb/redactor.py. */
const MASK = '******'

interface WayPanelProps {
  followed: Followed
  /** Tells the diagram what to light up. */
  onWay: (way: Way | undefined) => void
  onFollow: (record: Followed) => void
}

/** The record being followed: why it ended as it did, and each stage that it met. */
export function WayPanel({ followed, onWay, onFollow }: WayPanelProps) {
  const { answer, error, waiting } = useAnswer('way', followed)
  const way = answer && 'lines' in answer ? answer : undefined
  useLayoutEffect(() => {
    onWay(way)
    return () => onWay(undefined)
  }, [way])

  return (
    <section class="cx-way" aria-label="Way of the record" aria-busy={waiting}>
      {way ? (
        <>
          <Why followed={followed} />
          <Timeline lines={way.lines} />
          <Expression python={(way.expression.includes(MASK) && way.expressionByRow) || way.expression} />
        </>
      ) : answer && 'near' in answer && 'key' in followed ? (
        <p class="cx-bar" role="alert">
          <span>{`No record has the trace key "${followed.key}".${answer.near.length ? ' Near it:' : ''}`}</span>
          {answer.near.map((key, near) => (
            <button class="cx-link" onClick={() => onFollow({ key: followed.key, near })}>
              {key}
            </button>
          ))}
        </p>
      ) : (
        <p class="cx-quiet">{error ?? 'Loading…'}</p>
      )}
    </section>
  )
}

function Why({ followed }: { followed: Followed }) {
  const { answer, error } = useAnswer('why', followed)
  return (
    <p class={`cx-shaded cx-why ${answer ? '' : 'cx-quiet'}`} role="status" aria-label="Why" tabIndex={0}>
      {answer?.text ?? error ?? 'Working out why…'}
    </p>
  )
}

/** A record's stages in order, beside the detail of the chosen one. */
function Timeline({ lines }: { lines: TimelineLine[] }) {
  const list = useRef<HTMLUListElement>(null)
  const stops = lines.flatMap(line => line.stop ?? [])
  const [current, setCurrent] = useState(stops[0])
  const [isOpen, setOpen] = useState(false)
  const buttons = () => [...list.current!.querySelectorAll('button')]
  const move = (event: KeyboardEvent) => moveFocus(event, 'vertical', stops.indexOf(current), buttons())

  function close() {
    buttons()[stops.indexOf(current)].focus()
    setOpen(false)
  }

  function open(stop: Stop) {
    setCurrent(stop)
    setOpen(true)
  }

  return (
    <div class="cx-split" onKeyDown={onEscape(isOpen, close)}>
      <ul class="cx-small cx-timeline" aria-label="Timeline" ref={list} onKeyDown={move}>
        {lines.map(({ depth, stop, title, note }) => (
          <li style={{ '--cx-depth': depth }}>
            {stop ? (
              <div class="cx-stop">
                <span class={`cx-dot ${toneOf(stop.outcome)}`} />
                <button
                  class="cx-row"
                  aria-expanded={isOpen && stop === current}
                  tabIndex={stop === current ? 0 : -1}
                  title={`${stop.step} › ${stop.stage}`}
                  onFocus={() => setCurrent(stop)}
                  onClick={() => open(stop)}
                >
                  <span class="cx-quiet cx-cut">{stop.step}</span> <b>{stop.stage}</b>{' '}
                  <OutcomeBadge outcome={stop.outcome} />
                </button>
                <Effect stop={stop} />
              </div>
            ) : (
              <p class={title ? 'cx-info cx-fork' : 'cx-quiet'}>{title || note}</p>
            )}
          </li>
        ))}
      </ul>
      {isOpen && (
        <RecordPanel
          question={{ slot: current.slot, tab: 'output', row: current.row, attempt: current.attempt }}
          onClose={close}
        />
      )}
    </div>
  )
}

/** What one stage did to the record. */
function Effect({ stop: { branch, messages, value, changes, changeCount } }: { stop: Stop }) {
  return (
    <div class="cx-effect">
      {branch !== null && (
        <p>
          <span class="cx-quiet">took</span> <b>{branch}</b>
        </p>
      )}
      {messages.map(message => (
        <p>{message}</p>
      ))}
      {value && (
        <p class="cx-cut">
          <span class="cx-quiet">{value[0]}</span> <code>{value[1]}</code>
        </p>
      )}
      {changeCount > 0 && <ul>{changes.map(changeItem)}</ul>}
      {changeCount > changes.length && (
        <p class="cx-quiet">{`Showing ${changes.length} of ${formatCount(changeCount)} changes.`}</p>
      )}
    </div>
  )
}
