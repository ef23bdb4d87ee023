import { Compartment, EditorState, type Extension, Prec } from '@codemirror/state'
import { supportFor } from './magics'

const current = new Compartment()
const none: Extension = []

/** Keeps an editor's language in step with its first line. With no magic there, the kernel's language applies. */
export function followMagic(source: string): Extension {
  return [
    Prec.high(current.of(supportFor(source) ?? none)),
    EditorState.transactionExtender.of(({ docChanged, newDoc, startState }) => {
      if (!docChanged) return null
      const wanted = supportFor(newDoc.toString()) ?? none
      return wanted === current.get(startState) ? null : { effects: current.reconfigure(wanted) }
    }),
  ]
}
