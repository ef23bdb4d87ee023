import type { JupyterFrontEndPlugin } from '@jupyterlab/application'
import type { IDocumentWidget } from '@jupyterlab/docregistry'
import { DisposableDelegate } from '@lumino/disposable'
import type { Widget } from '@lumino/widgets'

/** As in widgets/explorer/rerun.tsx, which is bundled apart. Canceling it tells the widget that the cell was made. */
const EVENT = 'celigo-nb:insert-cell'

interface Notebook extends Widget {
  widgets: readonly Widget[]
  activeCellIndex: number
  model: { sharedModel: { insertCell(index: number, cell: object): unknown } } | null
  deselectAll(): void
  scrollToItem(index: number): Promise<void>
}

export const insertCell: JupyterFrontEndPlugin<void> = {
  id: 'celigo-nb:insert-cell',
  description: 'Puts a cell that a widget has written below the cell that shows the widget. It does not run it.',
  autoStart: true,
  activate(app) {
    app.docRegistry.addWidgetExtension('Notebook', {
      createNew({ content: notebook }: IDocumentWidget<Notebook>) {
        const insert = (event: Event) => {
          const below = notebook.widgets.findIndex(cell => cell.node.contains(event.target as Node)) + 1
          if (below === 0 || !notebook.model) return
          const source = (event as CustomEvent<string>).detail
          notebook.model.sharedModel.insertCell(below, { cell_type: 'code', source, metadata: { trusted: true } })
          notebook.deselectAll()
          notebook.activeCellIndex = below
          void notebook.scrollToItem(below)
          event.preventDefault()
        }
        notebook.node.addEventListener(EVENT, insert)
        return new DisposableDelegate(() => notebook.node.removeEventListener(EVENT, insert))
      },
    })
  },
}
