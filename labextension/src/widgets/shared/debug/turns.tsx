// Which turn of each loop is on show.
import { useState } from 'preact/hooks'
import type { DebugModel, Loop, Turn } from '../../../generated/debugger'
import { IconButton } from '../icon'
import { formatCount } from '../wording'

export type Turns = ReturnType<typeof useTurns>

/** Each loop opens at the turn that threw, or else at its first. */
export function useTurns({ loops, error }: DebugModel) {
  const [chosen, setChosen] = useState(() => {
    const turns = loops.map(loop => loop.kept[0])
    for (let at = error?.within; at; at = loops[at[0]].within) turns[at[0]] = at[1]
    return turns
  })

  function isShown({ within }: { within: Turn | null }): boolean {
    return within === null || (chosen[within[0]] === within[1] && isShown(loops[within[0]]))
  }
  return {
    isShown,
    /** The loops that start at a line in the turns on show. */
    controlsAt: (line: number) =>
      loops.map(
        (loop, index) =>
          loop.line === line &&
          isShown(loop) && (
            <TurnControl loop={loop} turn={chosen[index]} onTurn={turn => setChosen(chosen.with(index, turn))} />
          ),
      ),
  }
}

function TurnControl({ loop, turn, onTurn }: { loop: Loop; turn: number; onTurn: (turn: number) => void }) {
  const { kept, turns, line } = loop
  if (turns < 2 || !kept.length) return <span class="cx-badge">{turns === 1 ? '1 turn' : `${turns} turns`}</span>
  const [at, last] = [kept.indexOf(turn), kept.length - 1]
  const label = `turn ${formatCount(turn + 1)} of ${formatCount(turns)}`
  return (
    <span class="cx-turns" role="group" aria-label={`Loop at line ${line}`}>
      <IconButton icon="previous" label="Previous turn" disabled={at <= 0} onClick={() => onTurn(kept[at - 1])} />
      <input
        type="range"
        aria-label="Turn"
        aria-valuetext={label}
        max={last}
        value={at}
        onInput={event => onTurn(kept[event.currentTarget.valueAsNumber])}
      />
      <IconButton icon="next" label="Next turn" disabled={at >= last} onClick={() => onTurn(kept[at + 1])} />
      <span aria-live="polite">{label}</span>
      {kept.length < turns && <span class="cx-quiet">{`(${formatCount(kept.length)} kept)`}</span>}
    </span>
  )
}
