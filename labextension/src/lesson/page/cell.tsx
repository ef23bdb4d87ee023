// A hook or an exercise that the learner can edit and run.
import { useEffect, useRef, useState } from 'preact/hooks'
import type { LessonCell } from '../../generated/lesson'
import { Notice } from '../../widgets/shared/controls'
import { coloured } from '../../widgets/shared/debug/source'
import { Editor } from '../../widgets/shared/editor'
import { Icon } from '../../widgets/shared/icon'
import type { FinishedRun, RunError, Runner } from '../worker/client'
import { answerTo, keep, useAnswers } from './answers'
import { Details } from './details'
import { Verdict } from './verdict'

/** The latest run that has ended. `number` tells it from the one before. */
type Ended = { number: number; code: string; run?: FinishedRun; error?: RunError }

export function Cell({ cell, runner }: { cell: LessonCell; runner: Runner }) {
  const { id, name, line, start, linesAbove, task, runsAtOnce, live } = cell
  useAnswers()
  const { code = start, solved } = answerTo(id)
  const [ended, setEnded] = useState<Ended | null>(null)
  const [running, setRunning] = useState(false)
  const [showsSolution, setShowsSolution] = useState(false)
  const latest = useRef(0)
  const stopper = useRef<AbortController>(null)
  const runButton = useRef<HTMLButtonElement>(null)

  // Only the author's code: a learner's could hang the page at every visit.
  useEffect(() => void (runsAtOnce && code === start && run()), [])

  async function run() {
    // Read afresh, as a key pressed just now may not have been drawn yet.
    const asked = { number: ++latest.current, code: answerTo(id).code ?? start }
    stopper.current?.abort()
    stopper.current = new AbortController()
    setRunning(true)
    const source = '\n'.repeat(linesAbove) + asked.code
    const outcome: Pick<Ended, 'run' | 'error'> = await runner.run(live, source, stopper.current.signal).then(
      run => ({ run }),
      (error: RunError) => ({ error }),
    )
    if (asked.number !== latest.current) return
    setRunning(false)
    setEnded({ ...asked, ...outcome })
    if (outcome.run?.marking?.passed) keep(id, { solved: true })
  }

  function stop() {
    // The button goes, and would take the focus with it.
    runButton.current!.focus()
    stopper.current!.abort()
  }

  function reset() {
    latest.current++
    stopper.current?.abort()
    setRunning(false)
    setEnded(null)
    keep(id, { code: undefined })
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
      {task && <p class="lesson-task">{task}</p>}
      <div onKeyDownCapture={runOnShiftEnter}>
        <Editor
          text={code}
          invalid={false}
          label={name}
          firstLine={linesAbove + 1}
          onEdit={edited => keep(id, { code: edited })}
        />
      </div>
      <div class="cx-bar lesson-bar">
        <button class="cx-button lesson-run" aria-keyshortcuts="Shift+Enter" ref={runButton} onClick={() => void run()}>
          Run
        </button>
        {running ? (
          <button class="cx-button" onClick={stop}>
            Stop
          </button>
        ) : (
          <span class="cx-quiet cx-small lesson-keys">Shift+Enter</span>
        )}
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
          ended?.error && <Refusal error={ended.error} lines={ended.code.split('\n')} linesAbove={linesAbove} />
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

function Refusal({ error, lines, linesAbove }: { error: RunError; lines: string[]; linesAbove: number }) {
  const text = error.line ? lines[error.line - linesAbove - 1] : undefined
  const column = error.column ?? Infinity
  return (
    <>
      <Notice tone="error" icon="errors">
        {error.message}
      </Notice>
      {text && (
        <pre class="cx-section cx-text lesson-faulty">
          <span class="cx-quiet">{`${error.line} | `}</span>
          {text.slice(0, column)}
          {error.column !== null && <mark>{text[column] ?? ' '}</mark>}
          {text.slice(column + 1)}
        </pre>
      )}
    </>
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
