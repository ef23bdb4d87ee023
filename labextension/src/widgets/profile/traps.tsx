// What would trip a flow, each with records that show it.
import { useRef, useState } from 'preact/hooks'
import type { ExampleQuestion, TrapRow } from '../../generated/profile'
import { Notice, ShortList } from '../shared/controls'
import { Expression } from '../shared/expression'
import { onEscape } from '../shared/keys'
import { JsonTree, RecordFrame } from '../shared/record'
import { useAnswer } from './ask'

const SHOWN = 5

export function Traps({ traps }: { traps: TrapRow[] }) {
  const items = traps.map((trap, position) => <Trap trap={trap} position={position} />)
  return (
    <div class="cx-traps">
      <ShortList label="Traps" items={items} shown={SHOWN} />
    </div>
  )
}

function Trap({ trap, position }: { trap: TrapRow; position: number }) {
  const [open, setOpen] = useState<number | null>(null)
  const examples = useRef<HTMLDivElement>(null)

  function close() {
    examples.current?.querySelector<HTMLElement>('[aria-expanded="true"]')?.focus()
    setOpen(null)
  }
  return (
    <li class="cx-ruled" onKeyDown={onEscape(open !== null, close)}>
      <Notice tone="warning">
        <p class="cx-bar">
          <b>{trap.path}</b>
          <span class="cx-badge cx-warning">{trap.code}</span>
          <span class="cx-quiet">{trap.records}</span>
        </p>
        <p>{trap.message}</p>
        <div class="cx-bar cx-examples" ref={examples}>
          {trap.examples.map(({ name, value }, at) => (
            <button class="cx-button" aria-expanded={at === open} onClick={() => setOpen(at === open ? null : at)}>
              <code>{value}</code> <span class="cx-quiet">in {name}</span>
            </button>
          ))}
        </div>
      </Notice>
      {open !== null && (
        <Example key={open} name={trap.examples[open].name} trap={position} example={open} onClose={close} />
      )}
    </li>
  )
}

function Example({ name, onClose, ...question }: ExampleQuestion & { name: string; onClose: () => void }) {
  const { answer, error, waiting } = useAnswer('example', question)
  return (
    <RecordFrame name={name} busy={waiting} onClose={onClose}>
      {error}
      {answer && <JsonTree value={answer.record} />}
      {answer && <Expression python={answer.expression} />}
    </RecordFrame>
  )
}
