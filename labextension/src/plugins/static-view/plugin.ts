import type { JupyterFrontEndPlugin } from '@jupyterlab/application'
import type { IDocumentWidget } from '@jupyterlab/docregistry'
import type { IRenderMimeRegistry } from '@jupyterlab/rendermime'
import { DisposableDelegate } from '@lumino/disposable'
import type { Widget } from '@lumino/widgets'
import { MARKER, ViewRenderer } from './renderer'

type NotebookPanel = IDocumentWidget<Widget & { rendermime: IRenderMimeRegistry }>

// The lowest rank is chosen, and ipywidgets takes -10.
const RANK = -20

export const staticView: JupyterFrontEndPlugin<void> = {
  id: 'celigo-nb:static-view',
  description: "Shows a run's or a flow's static view wherever its widget is not live.",
  autoStart: true,
  activate(app) {
    // Each notebook has a registry of its own, and only that one can make the widgets of its kernel.
    app.docRegistry.addWidgetExtension('Notebook', {
      createNew({ content: { rendermime } }: NotebookPanel, { sessionContext }) {
        const createRenderer = () => new ViewRenderer(rendermime, sessionContext)
        // Safe, because untrusted HTML is sanitised, and a widget shows only if this kernel made it.
        rendermime.addFactory({ safe: true, mimeTypes: [MARKER], createRenderer }, RANK)
        return new DisposableDelegate(() => rendermime.removeMimeType(MARKER))
      },
    })
  },
}
