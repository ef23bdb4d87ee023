import type { JupyterFrontEndPlugin } from '@jupyterlab/application'
import { EditorExtensionRegistry, IEditorExtensionRegistry } from '@jupyterlab/codemirror'
import { followMagic } from './follow-magic'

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
