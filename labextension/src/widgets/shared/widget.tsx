import { type ComponentType, render } from 'preact'
import { useContext, useLayoutEffect, useState } from 'preact/hooks'
import { Notice } from './controls'
import { Channel, ChannelContext, type Model } from './kernel'

const SUPPRESS = 'data-lm-suppress-shortcuts'
const KERNEL_NOTICES = {
  slow: 'The kernel has not answered yet. It may be busy; this view will catch up when it is free.',
  restarted: 'The kernel has restarted, and the records went with it. Run the cells again to explore them.',
  stopped: 'The kernel has stopped, and the records went with it. Run the cells again to explore them.',
}

/** The module that anywidget loads. Each view of the widget is a `View` with its own channel to the kernel. */
export function defineWidget<Traits>(View: ComponentType<{ model: Model<Traits> }>) {
  function renderView({ model, el }: { model: Model<Traits>; el: HTMLElement }) {
    const root = el.appendChild(document.createElement('div'))
    // MathJax would read the text between two `$.id` as a formula.
    root.className = 'cx mathjax_ignore tex2jax_ignore'
    suppressShortcuts(root)

    const channel = new Channel(model)
    render(
      <ChannelContext value={channel}>
        <View model={model} />
      </ChannelContext>,
      root,
    )
    return () => {
      render(null, root)
      root.remove()
      channel.close()
    }
  }
  return { render: renderView }
}

/** Keeps keys pressed inside `root` from JupyterLab, where a letter can cut or delete the cell. Saving still works. */
function suppressShortcuts(root: HTMLElement): void {
  // The notebook binds its keys to `:focus`, which matches before the attribute of any ancestor is seen.
  const mark = ({ target }: Event, suppress: boolean) => {
    for (const element of [root, target as Element]) element.toggleAttribute(SUPPRESS, suppress)
  }
  root.addEventListener('focusin', event => mark(event, true))
  root.addEventListener('keydown', event => mark(event, !((event.ctrlKey || event.metaKey) && event.key === 's')))
  // A click on plain text then leaves the focus here too.
  root.tabIndex = -1
}

/** Says when the kernel is slow to answer, or has gone. A view has one. */
export function KernelNotice() {
  const channel = useContext(ChannelContext)
  const [status, setStatus] = useState(channel.status)
  useLayoutEffect(() => void (channel.onStatus = setStatus), [])
  return (
    <div role="status" aria-label="Kernel">
      {status !== 'answering' && (
        <Notice tone={status === 'slow' ? 'warning' : 'error'} icon={status === 'slow' ? 'clock' : 'warning'}>
          {KERNEL_NOTICES[status]}
        </Notice>
      )}
    </div>
  )
}
