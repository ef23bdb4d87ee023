import { createContext } from 'preact'
import { useContext, useRef, useState } from 'preact/hooks'
import type { RowQuestion } from '../../generated/explorer'
import { CopyButton } from '../shared/controls'
import { Icon } from '../shared/icon'
import { useAsk } from './ask'

/** plugins/insert-cell.ts cancels this event once it has made the cell. Outside JupyterLab, nothing does. */
const INSERT_CELL = 'celigo-nb:insert-cell'

/** Whether the run's records can run again. */
export const RerunContext = createContext(false)

/** Writes the cell that runs a row's record again: into the notebook if it can, or else as text to copy. */
export function Rerun({ row }: { row: RowQuestion }) {
  const ask = useAsk()
  const root = useRef<HTMLDivElement>(null)
  const code = useRef<HTMLPreElement>(null)
  const [{ note, cell }, setResult] = useState<{ note?: string; cell?: string }>({})
  if (!useContext(RerunContext)) return null

  function insert({ text }: { text: string }) {
    const event = new CustomEvent(INSERT_CELL, { detail: text, bubbles: true, cancelable: true })
    root.current?.dispatchEvent(event)
    setResult(event.defaultPrevented ? { note: 'The new cell is below.' } : { note: 'Run this in a cell:', cell: text })
  }
  const write = () => void ask('rerun', row).then(insert, (error: Error) => setResult({ note: error.message }))

  return (
    <div class="cx-rerun" ref={root}>
      <button class="cx-link" title="Write a cell that runs it from this step. It sends nothing" onClick={write}>
        <Icon name="again" /> Run this record again
      </button>
      <span class="cx-quiet" role="status">
        {note}
      </span>
      {cell && (
        <>
          <pre class="cx-shaded" ref={code}>
            {cell}
          </pre>
          <CopyButton text={cell} shownIn={code} title="Copy this cell" />
        </>
      )}
    </div>
  )
}
