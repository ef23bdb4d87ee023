import type { JupyterFrontEndPlugin } from '@jupyterlab/application'
import type { ISessionContext } from '@jupyterlab/apputils'
import type { IDocumentWidget } from '@jupyterlab/docregistry'
import type { IRenderMime, IRenderMimeRegistry } from '@jupyterlab/rendermime'
import { DisposableDelegate } from '@lumino/disposable'
import { MessageLoop } from '@lumino/messaging'
import { Panel, type Widget } from '@lumino/widgets'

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

const MARKER = 'application/vnd.celigo-nb.view+json'
const WIDGET_VIEW = 'application/vnd.jupyter.widget-view+json'

function modelIdIn(data: IRenderMime.IMimeModel['data']): string | undefined {
  const modelId = (data[MARKER] as { model_id?: unknown } | null)?.model_id
  return typeof modelId === 'string' ? modelId : undefined
}

/** Shows an output's HTML, and its widget instead from the moment that the widget has a view. */
class ViewRenderer extends Panel implements IRenderMime.IRenderer {
  private rendering = new AbortController()
  private shown?: { model: IRenderMime.IMimeModel; modelId: string; still: IRenderMime.IRenderer }

  constructor(
    private readonly rendermime: IRenderMimeRegistry,
    private readonly session: ISessionContext,
  ) {
    super()
    this.addClass('celigo-nb-view')
    session.iopubMessage.connect(this.saveUpdate)
  }

  async renderModel(model: IRenderMime.IMimeModel): Promise<void> {
    const type = 'text/html' in model.data ? 'text/html' : 'text/plain'
    const modelId = modelIdIn(model.data)
    // A run that goes stale gets new HTML, and its widget keeps the user's place.
    let still = this.shown && this.shown.modelId === modelId ? this.shown.still : undefined
    if (!still) {
      this.rendering.abort()
      const { signal } = (this.rendering = new AbortController())
      const made = (still = this.createRenderer(type, signal))
      this.addWidget(made)
      if (modelId) void whenLive(this.session, modelId, signal).then(() => this.showWidget(modelId, made, signal))
    }
    this.shown = modelId ? { model, modelId, still } : undefined
    if (type in model.data) await still.renderModel(model)
  }

  dispose(): void {
    this.session.iopubMessage.disconnect(this.saveUpdate)
    this.rendering.abort()
    super.dispose()
  }

  /** After a reload JupyterLab no longer knows which output an update is for, and would save the old HTML. */
  private readonly saveUpdate = (
    _: unknown,
    { header, content }: { header: { msg_type: string }; content: object },
  ) => {
    if (header.msg_type !== 'update_display_data' || !this.shown) return
    const { data } = content as Pick<IRenderMime.IMimeModel, 'data'>
    if (modelIdIn(data) === this.shown.modelId) this.shown.model.setData({ data })
  }

  private async showWidget(modelId: string, still: IRenderMime.IRenderer, signal: AbortSignal): Promise<void> {
    if (signal.aborted || !this.rendermime.getFactory(WIDGET_VIEW)) return
    const live = this.createRenderer(WIDGET_VIEW, signal)
    live.hide()
    this.addWidget(live)
    // ipywidgets writes its waits and failures as text. It has a child only while it has a view.
    MessageLoop.installMessageHook(live, (_, { type }) => {
      if (type === 'child-added') {
        live.show()
        still.parent = null
      } else if (type === 'child-removed' && !signal.aborted) {
        live.hide()
        this.addWidget(still)
      }
      return true
    })
    await live.renderModel(this.rendermime.createModel({ data: { [WIDGET_VIEW]: { model_id: modelId } } }))
  }

  private createRenderer(type: string, until: AbortSignal): IRenderMime.IRenderer {
    const renderer = this.rendermime.createRenderer(type)
    until.addEventListener('abort', () => renderer.dispose())
    return renderer
  }
}

/** Settles once the session's kernel is known to hold the widget. State saved in a notebook does not count. */
function whenLive(session: ISessionContext, modelId: string, canceled: AbortSignal): Promise<void> {
  return new Promise(resolve => {
    const stop = () => {
      session.iopubMessage.disconnect(look)
      session.connectionStatusChanged.disconnect(ask)
    }
    const settle = (live: boolean) => {
      if (!live || canceled.aborted) return
      stop()
      resolve()
    }
    // A busy kernel answers no questions, so the connection's own list of comms comes first.
    const look = () => settle(session.session?.kernel?.hasComm(modelId) ?? false)
    // Of notebooks that share a kernel, only the first keeps that list.
    const ask = () => {
      const kernel = session.session?.kernel
      if (!kernel || kernel.handleComms) return
      kernel.requestCommInfo({ target_name: 'jupyter.widget' }).then(
        ({ content }) => settle(content.status === 'ok' && modelId in content.comms),
        () => settle(false),
      )
    }
    session.iopubMessage.connect(look)
    session.connectionStatusChanged.connect(ask)
    canceled.addEventListener('abort', stop)
    look()
    ask()
  })
}
