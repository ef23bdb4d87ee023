// Puts a widget into the page.
import { type ComponentChild, render } from 'preact'
import { useEffect, useState } from 'preact/hooks'
import { Icon } from './icon'
import { type Catalogue, Channel, type Health, type Messenger } from './kernel'

/** Draws one view of a widget, with a channel of its own, and returns what removes it. */
export function mount<Q extends Catalogue<Q>>(
  model: Messenger,
  host: HTMLElement,
  view: (channel: Channel<Q>) => ComponentChild,
): () => void {
  const root = host.appendChild(document.createElement('div'))
  // MathJax would read the text between two `$.id` as a formula.
  root.className = 'cx mathjax_ignore tex2jax_ignore'
  suppressShortcuts(root)

  const channel = new Channel<Q>(model)
  render(view(channel), root)
  return () => {
    render(null, root)
    root.remove()
    channel.close()
  }
}

const SUPPRESS = 'data-lm-suppress-shortcuts'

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

const NOTICES = {
  slow: 'The kernel has not answered yet. It may be busy; this view will catch up when it is free.',
  restarted: 'The kernel has restarted, and the records went with it. Run the cells again to explore them.',
  stopped: 'The kernel has stopped, and the records went with it. Run the cells again to explore them.',
}

export function KernelNotice<Q extends Catalogue<Q>>({ channel }: { channel: Channel<Q> }) {
  const [health, setHealth] = useState<Health>(channel.health)
  useEffect(() => channel.subscribe(setHealth), [channel])
  return (
    <div role="status" aria-label="Kernel">
      {health !== 'answering' && (
        <p class={`cx-notice ${health === 'slow' ? 'cx-warning' : 'cx-error'}`}>
          <Icon name={health === 'slow' ? 'clock' : 'warning'} />
          <span>{NOTICES[health]}</span>
        </p>
      )}
    </div>
  )
}
