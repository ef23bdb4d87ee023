import type { ISessionContext } from '@jupyterlab/apputils'
import type { IRenderMime, IRenderMimeRegistry } from '@jupyterlab/rendermime'
import { MessageLoop } from '@lumino/messaging'
import { Panel } from '@lumino/widgets'
import { whenLive } from './liveness'

export const MARKER = 'application/vnd.celigo-nb.view+json'
const WIDGET_VIEW = 'application/vnd.jupyter.widget-view+json'

/** Shows an output's HTML, and its widget instead from the moment that the widget has a view. */
export class ViewRenderer extends Panel implements IRenderMime.IRenderer {
  private rendering = new AbortController()

  constructor(
    private readonly rendermime: IRenderMimeRegistry,
    private readonly session: ISessionContext,
  ) {
    super()
    this.addClass('celigo-nb-view')
  }

  async renderModel(model: IRenderMime.IMimeModel): Promise<void> {
    this.rendering.abort()
    const { signal } = (this.rendering = new AbortController())
    const type = 'text/html' in model.data ? 'text/html' : 'text/plain'
    const still = this.createRenderer(type, signal)
    this.addWidget(still)
    const modelId = (model.data[MARKER] as { model_id?: unknown } | null)?.model_id
    if (typeof modelId === 'string') {
      void whenLive(this.session, modelId, signal).then(() => this.showWidget(modelId, still, signal))
    }
    if (type in model.data) await still.renderModel(model)
  }

  dispose(): void {
    this.rendering.abort()
    super.dispose()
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
