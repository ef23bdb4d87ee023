import type { JupyterFrontEndPlugin } from '@jupyterlab/application'
import { ICommandPalette } from '@jupyterlab/apputils'
import { STUBS } from './stubs'

const INSERT_CELL = 'notebook:insert-cell-below'

export const insertStub: JupyterFrontEndPlugin<void> = {
  id: 'celigo-nb:insert-stub',
  description: "Adds a command for each hook, which inserts the hook's stub as a cell.",
  autoStart: true,
  optional: [ICommandPalette],
  activate({ commands }, palette: ICommandPalette | null) {
    for (const [hook, text] of Object.entries(STUBS)) {
      const command = `celigo-nb:insert-${hook}`
      commands.addCommand(command, {
        label: `Insert ${hook} Hook`,
        caption: `Insert a working ${hook} function below, with its contract in a comment`,
        isEnabled: () => commands.isEnabled(INSERT_CELL),
        async execute() {
          if (!commands.isEnabled(INSERT_CELL)) return
          await commands.execute(INSERT_CELL)
          // A setting can make new cells Markdown.
          await commands.execute('notebook:change-cell-to-code')
          await commands.execute('notebook:replace-selection', { text })
          await commands.execute('notebook:enter-edit-mode')
        },
      })
      palette?.addItem({ command, category: 'Celigo' })
    }
  },
}
