// A hook or an exercise that the learner can edit and run.
import { useRef, useState } from 'preact/hooks'
import type { LessonCell } from '../../generated/lesson'
import { Notice } from '../../widgets/shared/controls'
import { coloured } from '../../widgets/shared/debug/source'
import { Editor } from '../../widgets/shared/editor'
import { Icon } from '../../widgets/shared/icon'
import type { FinishedRun, Runner } from '../worker/client'
import { answerTo, keep, useAnswers } from './answers'
import { Details } from './details'
import { Verdict } from './verdict'

/** The latest run that has ended. `number` tells it from the one before. */
type Ended = { number: number; code: string; run?: FinishedRun; error?: string }

export function Cell({ cell: { id, name, line, start, live }, runner }: { cell: LessonCell; runner: Runner }) {
  useAnswers()
  const { code = start, solved } = answerTo(id)
  const [ended, setEnded] = useState<Ended | null>(null)
  const [running, setRunning] = useState(false)
  const [showsSolution, setShowsSolution] = useState(false)
  const latest = useRef(0)

  async function run() {
    // Read afresh, as a key pressed just now may not have been drawn yet.
    const asked = { number: ++latest.current, code: answerTo(id).code ?? start }
    setRunning(true)
    const outcome: Pick<Ended, 'run' | 'error'> = await runner.run(live, asked.code).then(
      run => ({ run }),
      (error: Error) => ({ error: error.message }),
    )
    if (asked.number !== latest.current) return
    setRunning(false)
    setEnded({ ...asked, ...outcome })
    if (live.exercise) keep(id, { solved: outcome.run?.marking?.passed === true })
  }

  function reset() {
    latest.current++
    setRunning(false)
    setEnded(null)
    keep(id, { code: undefined, solved: false })
  }

  function runOnShiftEnter(event: KeyboardEvent) {
    if (event.key !== 'Enter' || !event.shiftKey) return
    event.preventDefault()
    event.stopPropagation()
    if (!event.repeat) void run()
  }

  return (
    <section aria-label={`${live.exercise ? 'Exercise' : 'Hook'} ${name}`}>
      <div class="cx-bar cx-shaded lesson-bar">
        <b>{live.exercise ? `Exercise: ${name}` : `Try it: ${name}`}</b>
        <code class="cx-quiet">{live.exercise ? live.hook : line}</code>
        {solved && (
          <span class="cx-badge cx-good cx-end">
            <Icon name="success" /> done
          </span>
        )}
      </div>
      <div onKeyDownCapture={runOnShiftEnter}>
        <Editor text={code} invalid={false} label={name} onEdit={edited => keep(id, { code: edited })} />
      </div>
      <div class="cx-bar lesson-bar">
        <button class="cx-button lesson-run" aria-keyshortcuts="Shift+Enter" onClick={() => void run()}>
          Run
        </button>
        <span class="cx-quiet cx-small lesson-keys">Shift+Enter</span>
        <button class="cx-button cx-end" title="Bring back the starting code" onClick={reset}>
          Reset
        </button>
        {live.exercise && (
          <button class="cx-button" aria-expanded={showsSolution} onClick={() => setShowsSolution(!showsSolution)}>
            Show a solution
          </button>
        )}
      </div>
      {showsSolution && live.exercise && <Solution code={live.exercise.solution} />}
      <div role="status">
        {running ? (
          <p class="cx-section cx-quiet">Running…</p>
        ) : ended?.run ? (
          <Verdict run={ended.run} />
        ) : (
          ended && (
            <Notice tone="error" icon="errors">
              {ended.error}
            </Notice>
          )
        )}
      </div>
      {ended?.run && (
        <div aria-busy={running}>
          {!running && ended.code !== code && (
            <p class="cx-section cx-quiet">The code has changed since this result.</p>
          )}
          <Details run={ended.run} number={ended.number} />
        </div>
      )}
    </section>
  )
}

function Solution({ code }: { code: string }) {
  const lines = coloured(code.split('\n').map(text => ({ text })))
  return (
    <div class="cx-section cx-shaded" role="group" aria-label="A solution">
      <pre class="cx-text">{lines.map(pieces => [pieces, '\n'])}</pre>
    </div>
  )
}
