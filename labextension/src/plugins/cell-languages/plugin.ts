import { Compartment, EditorState, type Extension, Prec } from '@codemirror/state'
import type { JupyterFrontEndPlugin } from '@jupyterlab/application'
import { EditorExtensionRegistry, IEditorExtensionRegistry } from '@jupyterlab/codemirror'
import { supportFor } from './magics'

const id = 'celigo-nb:cell-languages'

export const cellLanguages: JupyterFrontEndPlugin<void> = {
  id,
  description: "Highlights, comments and indents the body of a cell magic in the magic's own language.",
  autoStart: true,
  requires: [IEditorExtensionRegistry],
  activate(_app, registry: IEditorExtensionRegistry) {
    registry.addExtension({
      name: id,
      factory({ model: { sharedModel } }) {
        const isCodeCell = 'cell_type' in sharedModel && sharedModel.cell_type === 'code'
        return isCodeCell ? EditorExtensionRegistry.createImmutableExtension(followMagic(sharedModel.source)) : null
      },
    })
  },
}

const current = new Compartment()
const none: Extension = []

/** Keeps an editor's language in step with its first line. With no magic there, the kernel's language applies. */
function followMagic(source: string): Extension {
  return [
    Prec.high(current.of(supportFor(source) ?? none)),
    EditorState.transactionExtender.of(({ docChanged, newDoc, startState }) => {
      if (!docChanged) return null
      const wanted = supportFor(newDoc.toString()) ?? none
      return wanted === current.get(startState) ? null : { effects: current.reconfigure(wanted) }
    }),
  ]
}
