import type { JupyterFrontEndPlugin } from '@jupyterlab/application'
import type { DocumentRegistry, IDocumentWidget } from '@jupyterlab/docregistry'
import { DisposableDelegate } from '@lumino/disposable'
import type { Widget } from '@lumino/widgets'

/** As in widgets/explorer/rerun.tsx, which is bundled apart. Canceling it tells the widget that the cell was made. */
const INSERT_CELL = 'celigo-nb:insert-cell'
/** As in widgets/routing/notebook.ts. Its `detail` is a function, which is given the cells and a way to edit them. */
const OPEN_CELLS = 'celigo-nb:open-cells'

interface Cell {
  cell_type: string
  source: string
  undoManager: { stopCapturing(): void } | null
  toJSON(): object
  getMetadata(key: string): unknown
  updateSource(start: number, end: number, text: string): void
}

interface Cells {
  cells: Cell[]
  undoManager: { stopCapturing(): void }
  insertCell(index: number, cell: object): unknown
  deleteCell(index: number): void
  transact(changes: () => void): void
}

interface Signal {
  connect(slot: () => void): unknown
  disconnect(slot: () => void): unknown
}

interface Notebook extends Widget {
  widgets: readonly Widget[]
  activeCellIndex: number
  model: { sharedModel: Cells; readOnly: boolean; contentChanged: Signal } | null
  deselectAll(): void
  scrollToItem(index: number): Promise<void>
}

interface CellEdit {
  position: number
  source: string
  isNew: boolean
}

export const insertCell: JupyterFrontEndPlugin<void> = {
  id: 'celigo-nb:insert-cell',
  description: 'Puts the cells that a widget has written into the notebook that shows the widget. It runs none.',
  autoStart: true,
  activate(app) {
    app.docRegistry.addWidgetExtension('Notebook', {
      createNew({ content: notebook }: IDocumentWidget<Notebook>, context: DocumentRegistry.Context) {
        const positionOf = (event: Event) =>
          notebook.widgets.findIndex(cell => cell.node.contains(event.target as Node))

        const insert = (event: Event) => {
          const below = positionOf(event) + 1
          if (below === 0 || !notebook.model) return
          addCell(notebook.model.sharedModel, below, (event as CustomEvent<string>).detail)
          notebook.deselectAll()
          notebook.activeCellIndex = below
          void notebook.scrollToItem(below)
          event.preventDefault()
        }

        // The model has every cell, whereas a windowed notebook has editors only for those in view.
        const open = (event: Event) => {
          const labPosition = positionOf(event)
          if (labPosition < 0 || !notebook.model) return
          const model = notebook.model.sharedModel
          const readOnly = notebook.model.readOnly || context.contentsModel?.writable === false
          const cells = snapshot(model)
          const write = (edits: CellEdit[]) => {
            const unchanged = JSON.stringify(snapshot(model)) === JSON.stringify(cells)
            if (unchanged) edit(model, edits)
            return unchanged
          }
          const { contentChanged } = notebook.model
          const watch = (onChange: () => void) => {
            contentChanged.connect(onChange)
            return () => void contentChanged.disconnect(onChange)
          }
          ;(event as CustomEvent<(opened: object) => void>).detail({
            notebook: { cells, labPosition, readOnly },
            write,
            watch,
          })
        }

        notebook.node.addEventListener(INSERT_CELL, insert)
        notebook.node.addEventListener(OPEN_CELLS, open)
        return new DisposableDelegate(() => {
          notebook.node.removeEventListener(INSERT_CELL, insert)
          notebook.node.removeEventListener(OPEN_CELLS, open)
        })
      },
    })
  },
}

function snapshot({ cells }: Cells) {
  return cells.map(cell => ({
    source: cell.cell_type === 'code' ? cell.source : '',
    editable: cell.getMetadata('editable') !== false,
  }))
}

function addCell(model: Cells, position: number, source: string) {
  model.undoManager.stopCapturing()
  model.insertCell(position, { cell_type: 'code', source, metadata: { trusted: true } })
}

/** New cells go in last, because they move the others. */
function edit(model: Cells, edits: CellEdit[]) {
  for (const { position, source } of edits.filter(each => !each.isNew)) replaceText(model, position, source)
  for (const { position, source } of edits.filter(each => each.isNew)) addCell(model, position, source)
}

/** One step of the undo history, apart from any typing just before or after. */
function replaceText(model: Cells, position: number, source: string) {
  const cell = model.cells[position]
  // JupyterLab's editor counts a Windows line end as one character and its model as two, so an edit would garble it.
  if (cell.source.includes('\r\n')) {
    const copy = { ...cell.toJSON(), id: undefined, source }
    model.undoManager.stopCapturing()
    model.transact(() => {
      model.deleteCell(position)
      model.insertCell(position, copy)
    })
    return
  }
  cell.undoManager?.stopCapturing()
  cell.updateSource(0, cell.source.length, source)
  cell.undoManager?.stopCapturing()
}
