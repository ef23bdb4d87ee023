import { useRef, useState } from 'preact/hooks'
import type { Channel } from '../../shared/kernel'
import { indexAfterKey, onEscape } from '../../shared/keys'
import { figure } from '../../shared/wording'
import type { Questions, Stop, TimelineLine } from '../protocol'
import { ChangeItem } from '../record/changes'
import { OutcomeBadge } from '../record/outcome-badge'
import { RecordPanel } from '../record/record-panel'

/** A record's stages in order, beside the detail of the chosen one. */
export function Timeline({ channel, lines }: { channel: Channel<Questions>; lines: TimelineLine[] }) {
  const list = useRef<HTMLUListElement>(null)
  const stops = lines.flatMap(line => line.stop ?? [])
  const [current, setCurrent] = useState(stops[0])
  const [isOpen, setOpen] = useState(false)
  const focus = (position: number) => list.current?.querySelectorAll('button')[position].focus()

  function close() {
    focus(stops.indexOf(current))
    setOpen(false)
  }

  function move(event: KeyboardEvent) {
    const to = indexAfterKey(event, 'vertical', stops.indexOf(current), stops.length)
    if (to !== null) focus(to)
  }

  return (
    <div class="cx-split" onKeyDown={onEscape(isOpen, close)}>
      <ul class="cx-timeline" aria-label="Timeline" ref={list} onKeyDown={move}>
        {lines.map(({ depth, stop, title, note }) => (
          <li style={{ '--cx-depth': depth }}>
            {stop ? (
              <div class="cx-stop" data-outcome={stop.outcome}>
                <button
                  aria-expanded={isOpen && stop === current}
                  tabIndex={stop === current ? 0 : -1}
                  title={`${stop.step} › ${stop.stage}`}
                  onFocus={() => setCurrent(stop)}
                  onClick={() => {
                    setCurrent(stop)
                    setOpen(true)
                  }}
                >
                  <span class="cx-quiet cx-cut">{stop.step}</span> <b>{stop.stage}</b>{' '}
                  <OutcomeBadge outcome={stop.outcome} />
                </button>
                <Effect stop={stop} />
              </div>
            ) : (
              <p class={title ? 'cx-strand' : 'cx-quiet'}>{title || note}</p>
            )}
          </li>
        ))}
      </ul>
      {isOpen && (
        <RecordPanel
          channel={channel}
          question={{ slot: current.slot, tab: 'output', row: current.row, attempt: current.attempt }}
          onClose={close}
        />
      )}
    </div>
  )
}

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
      {changeCount > 0 && (
        <ul>
          {changes.map(change => (
            <ChangeItem change={change} />
          ))}
        </ul>
      )}
      {changeCount > changes.length && (
        <p class="cx-quiet">{`Showing ${changes.length} of ${figure(changeCount)} changes.`}</p>
      )}
    </div>
  )
}
