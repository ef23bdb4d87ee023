import { type EditorState, type Extension, StateEffect, StateField } from '@codemirror/state'
import {
  Decoration,
  type DecorationSet,
  EditorView,
  hoverTooltip,
  keymap,
  showTooltip,
  type Tooltip,
} from '@codemirror/view'

/** As `Mistake` in celigo_nb/commands/magics/editor/mistakes.py. */
export interface Mistake {
  line: number
  severity: 'error' | 'warning'
  message: string
}

export const setMistakes = StateEffect.define<Mistake[]>()
const explain = StateEffect.define<Tooltip | null>()

function underlinesOf(mistakes: Mistake[], { doc }: EditorState): DecorationSet {
  const ranges = mistakes.flatMap(mistake => {
    let line = doc.line(Math.max(1, Math.min(mistake.line, doc.lines)))
    // A blank line has nothing to underline.
    while (line.number > 1 && !line.text.trim()) line = doc.line(line.number - 1)
    const mark = Decoration.mark({ class: `celigo-nb-${mistake.severity}`, mistake })
    const [from, to] = [line.to - line.text.trimStart().length, line.from + line.text.trimEnd().length]
    return from < to ? [mark.range(from, to)] : []
  })
  return Decoration.set(ranges, true)
}

export const underlines = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(marks, { changes, effects, state }) {
    const fresh = effects.find(effect => effect.is(setMistakes))
    return fresh ? underlinesOf(fresh.value, state) : marks.map(changes)
  },
  provide: field => EditorView.decorations.from(field),
})

/** The messages of the underlines at a position, if it has any. */
function tooltipAt(state: EditorState, position: number): Tooltip | null {
  const dom = document.createElement('div')
  dom.className = 'celigo-nb-mistakes'
  dom.role = 'alert'
  let [pos, end] = [position, position]
  state.field(underlines).between(position, position, (from, to, { spec }) => {
    const { severity, message } = (spec as { mistake: Mistake }).mistake
    const row = dom.appendChild(document.createElement('div'))
    row.textContent = `${severity === 'error' ? 'Error' : 'Warning'}: ${message}`
    row.dataset.severity = severity
    pos = from
    end = to
  })
  // Above the line, where it does not hide the underline.
  return dom.childElementCount ? { pos, end, above: true, create: () => ({ dom }) } : null
}

/** The tooltip that the keyboard has opened. It goes at the next move or edit. */
const explained = StateField.define<Tooltip | null>({
  create: () => null,
  update(tooltip, { docChanged, effects, selection }) {
    const asked = effects.find(effect => effect.is(explain))
    return asked ? asked.value : docChanged || selection ? null : tooltip
  },
  provide: field => showTooltip.from(field),
})

function goToNext(view: EditorView): boolean {
  const { state } = view
  const starts: number[] = []
  state.field(underlines).between(0, state.doc.length, from => void starts.push(from))
  if (!starts.length) return false
  const anchor = starts.find(start => start > state.selection.main.head) ?? starts[0]
  view.dispatch({ selection: { anchor }, effects: explain.of(tooltipAt(state, anchor)), scrollIntoView: true })
  return true
}

/** Draws the mistakes that `setMistakes` gives, with their messages on hover and on F8. */
export const marks: Extension = [
  underlines,
  explained,
  hoverTooltip((view, position) => (view.state.field(explained) ? null : tooltipAt(view.state, position)), {
    hideOnChange: true,
  }),
  keymap.of([{ key: 'F8', run: goToNext }]),
  EditorView.focusChangeEffect.of((_state, focusing) => (focusing ? null : explain.of(null))),
]
