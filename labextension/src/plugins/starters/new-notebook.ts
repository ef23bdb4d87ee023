import type { ISharedNotebook } from '@jupyter/ydoc'
import type { JupyterFrontEndPlugin } from '@jupyterlab/application'
import { ICommandPalette } from '@jupyterlab/apputils'
import type { IDocumentWidget } from '@jupyterlab/docregistry'
import { ILauncher } from '@jupyterlab/launcher'
import { EXAMPLE_CELLS } from './example'
import { FLOW_ICON_URL } from './icon'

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
