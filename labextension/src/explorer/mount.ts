import { type ComponentChild, render } from 'preact'
import { Channel, type Catalogue } from './kernel/channel'
import type { Messenger } from './kernel/model'

const SUPPRESS_SHORTCUTS = 'data-lm-suppress-shortcuts'

/** Draws one view of a widget, with a channel of its own, and returns what removes it. */
export function mount<Q extends Catalogue<Q>>(
  model: Messenger,
  host: HTMLElement,
  view: (channel: Channel<Q>) => ComponentChild,
): () => void {
  const root = host.appendChild(document.createElement('div'))
  // MathJax would read the text between two `$.id` as a formula.
  root.className = 'cx mathjax_ignore tex2jax_ignore'
  // A click anywhere keeps the focus here, where a letter cannot cut or delete the cell.
  root.tabIndex = -1
  root.toggleAttribute(SUPPRESS_SHORTCUTS, true)
  root.addEventListener('keydown', event => root.toggleAttribute(SUPPRESS_SHORTCUTS, !savesNotebook(event)))

  const channel = new Channel<Q>(model)
  render(view(channel), root)
  return () => {
    render(null, root)
    root.remove()
    channel.close()
  }
}

function savesNotebook(event: KeyboardEvent): boolean {
  return (event.ctrlKey || event.metaKey) && event.key === 's'
}
