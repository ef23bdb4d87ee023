import type { ISharedNotebook } from '@jupyter/ydoc'
import type { JupyterFrontEndPlugin } from '@jupyterlab/application'
import { ICommandPalette } from '@jupyterlab/apputils'
import type { IDocumentWidget } from '@jupyterlab/docregistry'
import { ILauncher } from '@jupyterlab/launcher'
import { EXAMPLE_CELLS } from './example'

const SVG = `<svg xmlns="http://www.w3.org/2000/svg" width="64" height="64" viewBox="-1 -1 26 26">
  <path d="M8 12c5 0 3-6.5 8-6.5M8 12c5 0 3 6.5 8 6.5" fill="none" stroke="#8a8a8a" stroke-width="1.5"/>
  <rect x="1" y="8.5" width="7" height="7" rx="1.5" fill="#f37726"/>
  <rect x="16" y="2" width="7" height="7" rx="1.5" fill="#2196f3"/>
  <rect x="16" y="15" width="7" height="7" rx="1.5" fill="#2196f3"/>
</svg>`

/** A source that branches to two steps. Notebook cards take an image, so its colours must suit both themes. */
const FLOW_ICON_URL = `data:image/svg+xml,${encodeURIComponent(SVG)}`

const command = 'celigo-nb:new-notebook'

export const newNotebook: JupyterFrontEndPlugin<void> = {
  id: command,
  description: 'Adds a launcher card and a command that start a notebook from a small working flow.',
  autoStart: true,
  optional: [ILauncher, ICommandPalette],
  activate({ commands, shell }, launcher: ILauncher | null, palette: ICommandPalette | null) {
    commands.addCommand(command, {
      label: ({ isPalette }) => (isPalette ? 'New Celigo Notebook' : 'Celigo Flow'),
      caption: 'Start a notebook from a small working Celigo flow',
      async execute({ cwd }) {
        const panel = (await commands.execute('notebook:create-new', { cwd, kernelName: 'python3' })) as IDocumentWidget
        const { context } = panel
        await context.ready
        const notebook = context.model.sharedModel as ISharedNotebook
        notebook.insertCells(0, EXAMPLE_CELLS)
        notebook.deleteCellRange(EXAMPLE_CELLS.length, notebook.cells.length)
        notebook.clearUndoHistory()
        await context.save()
        void context.sessionContext.ready.then(async () => {
          // The command runs whichever notebook is in front.
          if (shell.currentWidget === panel) await commands.execute('notebook:run-all-cells')
        })
        // The launcher gives its place to the widget that it gets back.
        return panel
      },
    })
    launcher?.add({ command, category: 'Notebook', rank: 10, kernelIconUrl: FLOW_ICON_URL })
    palette?.addItem({ command, category: 'Celigo', args: { isPalette: true } })
  },
}
