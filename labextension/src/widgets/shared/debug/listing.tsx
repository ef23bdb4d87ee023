// A hook's source, with what happened on each line beside it.
import type { ComponentChild } from 'preact'
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks'
import type { DebugLine, DebugModel, LineValue, Throw } from '../../../generated/debugger'
import { Icon } from '../icon'
import { JsonTree } from '../record'
import { coloured } from './source'
import { type Turns, useTurns } from './turns'

export function Listing({ model }: { model: DebugModel }) {
  const { lines, error } = model
  const turns = useTurns(model)
  const source = useMemo(() => coloured(lines), [lines])
  const list = useRef<HTMLUListElement>(null)

  // In a long script, the hook may be far down.
  useLayoutEffect(() => {
    const box = list.current!
    const line = box.querySelector<HTMLElement>('.cx-threw') ?? box.querySelector('.cx-value')?.closest('li')
    if (line) box.scrollTop = line.offsetTop - box.clientHeight / 3
  }, [])

  return (
    <ul class="cx-listing cx-values" aria-label="Source" tabIndex={0} ref={list}>
      {lines.map((line, index) => (
        <Line
          line={line}
          source={source[index]}
          turns={turns}
          thrown={error?.line === line.number && turns.isShown(error) ? error : null}
        />
      ))}
    </ul>
  )
}

interface LineProps {
  line: DebugLine
  source: ComponentChild[]
  turns: Turns
  thrown: Throw | null
}

function Line({ line, source, turns: { isShown, controlsAt }, thrown }: LineProps) {
  // By position, so that an object stays unfolded from turn to turn.
  const [unfolded, setUnfolded] = useState<number | null>(null)
  const values = line.values.filter(isShown)
  const opened = unfolded === null ? undefined : values[unfolded]
  const controls = controlsAt(line.number)
  const events = [...line.values, ...line.branches, ...line.logs]
  const onlyInOtherTurns = events.length > 0 && !events.some(isShown) && !controls.some(Boolean)
  const missed = !thrown && (line.reached === false || onlyInOtherTurns)

  return (
    <li class={thrown ? 'cx-threw' : missed ? 'cx-missed' : undefined} aria-label={`Line ${line.number}`}>
      <span class="cx-line-number">{line.number}</span>
      <code>{source}</code>
      <div class="cx-beside">
        {missed && <span class="cx-caption">{onlyInOtherTurns ? 'not in this turn' : 'not reached'}</span>}
        {controls}
        {line.branches.filter(isShown).map(({ taken }) => (
          <span class={`cx-badge ${taken ? 'cx-good' : 'cx-warning'}`} title="The condition">
            <Icon name={taken ? 'success' : 'errors'} />
            {String(taken)}
          </span>
        ))}
        {values.map((value, index) => (
          <Chip value={value} open={value === opened} onToggle={() => setUnfolded(value === opened ? null : index)} />
        ))}
        {line.logs.filter(isShown).map(({ level, message }) => (
          <p class="cx-logged">
            <span class="cx-badge">
              <Icon name="logs" />
              {level}
            </span>{' '}
            <code class="cx-text">{message}</code>
          </p>
        ))}
        {opened?.tree && <JsonTree key={line.values.indexOf(opened)} value={opened.tree} />}
      </div>
      {thrown && (
        <p class="cx-thrown">
          <Thrown error={thrown} />
        </p>
      )}
    </li>
  )
}

export function Thrown({ error: { message, cause } }: { error: Throw }) {
  return (
    <>
      {cause && <b>{cause}. </b>}
      {message}
    </>
  )
}

function Chip({ value, open, onToggle }: { value: LineValue; open: boolean; onToggle: () => void }) {
  const { name, text, tree, own } = value
  const look = {
    class: `cx-value ${own ? '' : 'cx-shared'}`,
    title: `${name}: ${text}${own ? '' : '\nThe whole page shares this value.'}`,
  }
  const content = (
    <code class="cx-cut">
      <span class="cx-quiet">{name}</span> <span class={text === 'undefined' ? 'cx-warning' : undefined}>{text}</span>
    </code>
  )
  if (!tree) return <span {...look}>{content}</span>
  return (
    <button {...look} aria-expanded={open} onClick={onToggle}>
      <Icon name={open ? 'open' : 'next'} />
      {content}
    </button>
  )
}
