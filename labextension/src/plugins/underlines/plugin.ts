import { type EditorView, type PluginValue, ViewPlugin, type ViewUpdate } from '@codemirror/view'
import type { JupyterFrontEnd, JupyterFrontEndPlugin } from '@jupyterlab/application'
import type { ISessionContext } from '@jupyterlab/apputils'
import { EditorExtensionRegistry, IEditorExtensionRegistry } from '@jupyterlab/codemirror'
import type { Kernel, KernelMessage } from '@jupyterlab/services'
import { mistakesIn } from './kernel'
import { marks, type Mistake, setMistakes, underlines } from './marks'

const id = 'celigo-nb:underlines'
const PAUSE_MS = 500

export const underlineMistakes: JupyterFrontEndPlugin<void> = {
  id,
  description: 'Underlines the mistakes that the kernel finds in a cell as it is typed.',
  autoStart: true,
  requires: [IEditorExtensionRegistry],
  activate(app, registry: IEditorExtensionRegistry) {
    const extension = [marks, ViewPlugin.define(view => new Checker(view, app.shell))]
    registry.addExtension({
      name: id,
      factory({ model: { sharedModel } }) {
        const isCodeCell = 'cell_type' in sharedModel && sharedModel.cell_type === 'code'
        return isCodeCell ? EditorExtensionRegistry.createImmutableExtension(extension) : null
      },
    })
  },
}

/** Decides when an editor's text is checked: after a pause in typing, and only while the kernel is idle. */
class Checker implements PluginValue {
  private session?: ISessionContext
  private timer?: number
  private isDue = false

  constructor(
    private readonly view: EditorView,
    private readonly shell: JupyterFrontEnd.IShell,
  ) {}

  update({ docChanged, focusChanged }: ViewUpdate) {
    if (docChanged || focusChanged) this.checkSoon()
  }

  destroy() {
    clearTimeout(this.timer)
    this.follow(undefined)
  }

  private get isOurs(): boolean {
    return /^\s*%%celigo_/.test(this.view.state.sliceDoc(0, 200))
  }

  private get isMarked(): boolean {
    return this.view.state.field(underlines).size > 0
  }

  /** Cells that nobody is editing are left alone, so that a long notebook costs the kernel nothing. */
  private checkSoon() {
    if (!this.isMarked && !(this.view.hasFocus && this.isOurs)) return
    clearTimeout(this.timer)
    this.timer = window.setTimeout(() => void this.check(), PAUSE_MS)
  }

  private async check() {
    const panel = [...this.shell.widgets('main')].find(widget => widget.node.contains(this.view.dom))
    this.follow((panel as { sessionContext?: ISessionContext } | undefined)?.sessionContext)
    const kernel = this.session?.session?.kernel
    const { doc } = this.view.state
    this.isDue = kernel?.status !== 'idle'
    if (!kernel || this.isDue || !this.isOurs) return this.show([])
    // A kernel that stops before it answers has nothing to say.
    const mistakes = await mistakesIn(doc.toString(), kernel).catch(() => [])
    if (this.view.state.doc === doc) this.show(mistakes)
  }

  private show(mistakes: Mistake[]) {
    if (mistakes.length || this.isMarked) this.view.dispatch({ effects: setMistakes.of(mistakes) })
  }

  private follow(session: ISessionContext | undefined) {
    if (session === this.session) return
    this.session?.statusChanged.disconnect(this.onStatus)
    this.session?.iopubMessage.disconnect(this.onMessage)
    this.session = session
    session?.statusChanged.connect(this.onStatus)
    session?.iopubMessage.connect(this.onMessage)
  }

  private readonly onStatus = (_: unknown, status: Kernel.Status) => {
    if (status === 'idle' ? this.isDue : status !== 'busy') this.checkSoon()
  }

  /** A cell that runs may define what this one lacks. */
  private readonly onMessage = (_: unknown, { header }: KernelMessage.IMessage) => {
    if (header.msg_type === 'execute_input') this.isDue = true
  }
}
