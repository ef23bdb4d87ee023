// Following one record through the flow.
import type { Ref } from 'preact'
import { useLayoutEffect, useRef, useState } from 'preact/hooks'
import type { Followed, VisitSummary, TimelineLine, PathSummary } from '../../generated/explorer'
import { Expression } from '../shared/expression'
import { Icon } from '../shared/icon'
import { moveFocus, onEscape } from '../shared/keys'
import { formatCount } from '../shared/wording'
import { useAnswer } from './ask'
import { OutcomeBadge, toneOf } from './controls'
import { DebugButton } from './debug-button'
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

interface PathPanelProps {
  followed: Followed
  /** Tells the diagram what to light up. */
  onPath: (path: PathSummary | undefined) => void
  onFollow: (record: Followed) => void
}

/** The record being followed: why it ended as it did, and each stage that it met. */
export function PathPanel({ followed, onPath, onFollow }: PathPanelProps) {
  const { answer, error, waiting } = useAnswer('path', followed)
  const path = answer && 'lines' in answer ? answer : undefined
  useLayoutEffect(() => {
    onPath(path)
    return () => onPath(undefined)
  }, [path])

  return (
    <section class="cx-path" aria-label="Path of the record" aria-busy={waiting}>
      {path ? (
        <>
          <Why followed={followed} />
          <Timeline lines={path.lines} />
          <Expression python={(path.expression.includes(MASK) && path.expressionByRow) || path.expression} />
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
  const visits = lines.flatMap(line => line.visit ?? [])
  const [current, setCurrent] = useState(visits[0])
  const [isOpen, setOpen] = useState(false)
  const buttons = () => [...list.current!.querySelectorAll<HTMLElement>('.cx-visit > button')]
  const move = (event: KeyboardEvent) => moveFocus(event, 'vertical', visits.indexOf(current), buttons())

  function close() {
    buttons()[visits.indexOf(current)].focus()
    setOpen(false)
  }

  function open(visit: VisitSummary) {
    setCurrent(visit)
    setOpen(true)
  }

  return (
    <div class="cx-split" onKeyDown={onEscape(isOpen, close)}>
      <ul class="cx-small cx-timeline" aria-label="Timeline" ref={list} onKeyDown={move}>
        {lines.map(({ depth, visit, title, note }) => (
          <li style={{ '--cx-depth': depth }}>
            {visit ? (
              <div class="cx-visit">
                <span class={`cx-dot ${toneOf(visit.outcome)}`} />
                <button
                  class="cx-row"
                  aria-expanded={isOpen && visit === current}
                  tabIndex={visit === current ? 0 : -1}
                  title={`${visit.step} › ${visit.stage}`}
                  onFocus={() => setCurrent(visit)}
                  onClick={() => open(visit)}
                >
                  <span class="cx-quiet cx-cut">{visit.step}</span> <b>{visit.stage}</b>{' '}
                  <OutcomeBadge outcome={visit.outcome} />
                </button>
                <Effect visit={visit} />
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
function Effect({ visit }: { visit: VisitSummary }) {
  const { step, stage, slot, row, attempt, branch, messages, value, changes, changeCount } = visit
  return (
    <div class="cx-effect">
      <DebugButton
        slot={slot}
        opening={{ row: { slot, tab: 'output', row, attempt } }}
        label={`Debug ${step} › ${stage}`}
      />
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
