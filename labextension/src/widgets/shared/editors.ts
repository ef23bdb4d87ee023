// The editors, on CodeMirror. For the lab they are a bundle of their own, which a notebook never saves: see editor.tsx.
import * as autocomplete from '@codemirror/autocomplete'
import { defaultKeymap, history, historyKeymap } from '@codemirror/commands'
import { javascriptLanguage } from '@codemirror/lang-javascript'
import { bracketMatching, indentOnInput, syntaxHighlighting } from '@codemirror/language'
import { type Extension, Transaction } from '@codemirror/state'
import { EditorView, keymap, lineNumbers, placeholder, tooltips } from '@codemirror/view'
import { classHighlighter } from '@lezer/highlight'
import type { Completion } from '../../generated/routing'

export type Complete = (before: string) => Promise<Completion>

export interface Purpose {
  /** Given for a condition, and not for a script. */
  complete?: Complete
  /** A script's name for a screen reader. */
  label?: string
  /** The number of a script's first line. */
  firstLine?: number
}

export function createEditor(parent: Element, doc: string, onEdit: (text: string) => void, purpose: Purpose) {
  const { complete, label = 'Script', firstLine = 1 } = purpose
  const view = new EditorView({
    parent,
    doc,
    extensions: [
      complete ? conditionSupport(complete) : scriptSupport(label, firstLine),
      history(),
      keymap.of([...defaultKeymap, ...historyKeymap]),
      EditorView.updateListener.of(({ docChanged, transactions, state }) => {
        if (docChanged && !transactions[0].annotation(Transaction.remote)) onEdit(state.sliceDoc())
      }),
    ],
  })
  /** Shows text that may have been changed outside the editor. */
  function show(text: string, invalid: boolean) {
    const { doc } = view.state
    const changes = { from: 0, to: doc.length, insert: view.state.toText(text) }
    if (!doc.eq(changes.insert)) view.dispatch({ changes, annotations: Transaction.remote.of(true) })
    view.contentDOM.setAttribute('aria-invalid', String(invalid))
  }
  return { show, destroy: () => view.destroy() }
}

// Tab is left unbound, so that the keyboard can leave the editor.
const scriptSupport = (label: string, firstLine: number) => [
  EditorView.contentAttributes.of({ 'aria-label': label }),
  javascriptLanguage,
  syntaxHighlighting(classHighlighter),
  lineNumbers({ formatNumber: number => String(number + firstLine - 1) }),
  indentOnInput(),
  bracketMatching(),
]

/** Offers the records' fields and values at the cursor. Only an offer that the user has chosen changes the text. */
function conditionSupport(complete: Complete): Extension {
  const { acceptCompletion, autocompletion, closeCompletion, startCompletion } = autocomplete
  async function offer({ state, pos }: autocomplete.CompletionContext) {
    // A kernel that has gone has its own notice.
    const { typed, options } = await complete(state.sliceDoc(0, pos)).catch(() => ({ typed: '', options: [] }))
    const restOfWord = /^["'`]/.test(typed) ? new RegExp(`^[^\\s${typed[0]}]*${typed[0]}`) : /^\w*/
    const to = pos + (restOfWord.exec(state.sliceDoc(pos))?.[0].length ?? 0)
    return {
      from: pos - typed.length,
      to,
      filter: false,
      options: options.map(([label, detail]) => ({ label, detail })),
    }
  }
  const addNoLine = (view: EditorView) => closeCompletion(view) || true
  return [
    EditorView.contentAttributes.of({ 'aria-label': 'Condition' }),
    EditorView.lineWrapping,
    placeholder('no condition: every record matches'),
    autocompletion({ override: [offer], selectOnOpen: false, interactionDelay: 0, icons: false }),
    // The widget clips whatever reaches beyond it.
    tooltips({ position: 'absolute', tooltipSpace: view => view.dom.closest('.cx')!.getBoundingClientRect() }),
    keymap.of([
      { key: 'Tab', run: acceptCompletion },
      { key: 'Enter', run: addNoLine, shift: addNoLine },
      { key: 'Mod-Enter', run: addNoLine },
    ]),
    // By itself CodeMirror offers completions only as characters are typed.
    EditorView.updateListener.of(({ view, transactions, focusChanged }) => {
      const enteredEmpty = focusChanged && view.hasFocus && !view.state.doc.length
      const edited = transactions.some(each => each.isUserEvent('delete') || each.isUserEvent('input.paste'))
      if (enteredEmpty || edited) startCompletion(view)
    }),
  ]
}
