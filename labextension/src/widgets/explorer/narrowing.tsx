// What narrows a table: its condition, and the summaries whose bars write that.
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks'
import type { Bar, RowsRead, Summaries, SummarizedColumn, TableQuestion } from '../../generated/explorer'
import { CopyButton } from '../shared/controls'
import { IconButton } from '../shared/icon'
import { useAnswer, useAsk } from './ask'

interface SummariesState {
  summaries?: Summaries
  /** The question that `summaries` answers. */
  answered?: TableQuestion
  progress?: RowsRead
  error?: string
  key?: string
}

/** A page of rows and, once that is there, the summaries. */
export function useTable(question: TableQuestion, hasSummaries: boolean) {
  const [columnsFound, setColumnsFound] = useState<number>()
  const asked = { ...question, columnsFound }
  const { error, waiting, ...reply } = useAnswer('table', asked)
  const last = useRef(reply)
  // A condition that cannot be read leaves the rows as they were.
  if (reply.answer || !(question.where || question.elementWhere)) last.current = reply
  const { answer: table, answered } = last.current
  const summarized = useSummaries(hasSummaries && table ? { ...question, sort: null, offset: 0, limit: 0 } : null)
  // Reading every row for the summaries can find more columns, and the page is then asked for again.
  const found = summarized.summaries?.columnCount
  useEffect(() => {
    if (found !== table?.columnCount) setColumnsFound(found)
  }, [found])
  return { table, answered, error, waiting, summarized }
}

/** Asks until the kernel has read every row. The earlier summaries stay meanwhile, so that a bar keeps the focus. */
function useSummaries(question: TableQuestion | null) {
  const ask = useAsk()
  const [state, setState] = useState<SummariesState>({})
  const key = question ? JSON.stringify(question) : undefined
  useEffect(() => {
    let current = true
    async function askUntilDone(asked: TableQuestion) {
      while (current) {
        const answer = await ask('summaries', asked)
        if (!current) return
        if (answer.type === 'Summaries') return setState({ summaries: answer, answered: asked, key })
        setState(old => ({ ...old, progress: answer }))
      }
    }
    const fail = ({ message }: Error) =>
      current && setState(old => ({ ...old, progress: undefined, error: message, key }))
    if (question) askUntilDone(question).catch(fail)
    return () => void (current = false)
  }, [key])
  return { ...state, waiting: key !== undefined && state.key !== key }
}

/** The condition after a click on a bar, which takes the place of its column's chosen bar, or undoes that. */
export function afterClick(condition: string, { needsParentheses }: Summaries, column: SummarizedColumn, bar: Bar) {
  const { chosen } = column
  // Python counts characters, and not UTF-16 units.
  const letters = [...condition]
  const rest = chosen ? [...letters.slice(0, chosen.start), ...letters.slice(chosen.end)].join('') : condition
  if (chosen && column.summary.bars[chosen.bar] === bar) return rest.trim()
  return [needsParentheses ? `(${rest})` : rest.trim(), bar.condition].filter(Boolean).join(' and ')
}

interface ConditionProps {
  label: string
  text: string
  /** The text as a flow cell takes it. */
  forCell: string
  invalid: boolean
  onEdit: (text: string) => void
}

/** A condition as a filter or a branch takes it. An edit counts from Enter, or from leaving the box. */
export function Condition({ label, text, forCell, invalid, onEdit }: ConditionProps) {
  const box = useRef<HTMLInputElement>(null)
  const [draft, setDraft] = useState(text)
  useLayoutEffect(() => setDraft(text), [text])
  function commit() {
    const typed = box.current?.value.trim() ?? text
    // What was copied for a flow cell may be in YAML's quotes.
    const unquoted = /^'((?:[^']|'')*)'$/.exec(typed)?.[1].replaceAll("''", "'") ?? typed
    if (unquoted !== text) onEdit(unquoted)
  }
  function clear() {
    onEdit('')
    box.current?.focus()
  }
  return (
    <div class="cx-row cx-condition">
      <span class="cx-quiet">{label}</span>
      <input
        ref={box}
        type="text"
        aria-label={label}
        aria-invalid={invalid}
        placeholder="Click a bar, or type a condition and press Enter"
        spellcheck={false}
        value={draft}
        onInput={event => setDraft(event.currentTarget.value)}
        onKeyDown={event => event.key === 'Enter' && !event.isComposing && commit()}
        onBlur={commit}
      />
      {text && (
        <CopyButton text={forCell} shownIn={box} title="Copy this condition, for a filter or a branch in a flow cell" />
      )}
      {text && <IconButton icon="close" label={`Clear ${label}`} onClick={clear} />}
    </div>
  )
}
