import { type ComponentChild, render } from 'preact'
import { Channel, type Catalogue } from './kernel/channel'
import type { Messenger } from './kernel/model'
import { suppressShortcuts } from './shortcuts'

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
