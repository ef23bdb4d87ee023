import type { Messenger } from './model'

export type Ending = 'restarted' | 'stopped'

const ENDINGS: Record<string, Ending | undefined> = {
  restarting: 'restarted',
  autorestarting: 'restarted',
  terminating: 'stopped',
  dead: 'stopped',
}

/** Reports the end of the kernel that holds the model, where the front end tells. Returns what stops watching. */
export function watchKernel(model: Messenger, onEnd: (ending: Ending) => void): () => void {
  const kernel = model.widget_manager?.kernel
  const check = () => {
    const ending = kernel === null || kernel?.isDisposed ? 'stopped' : ENDINGS[kernel?.status ?? '']
    if (ending) onEnd(ending)
  }
  const signals = [kernel?.statusChanged, kernel?.disposed]
  for (const signal of signals) signal?.connect(check)
  check()
  return () => signals.forEach(signal => signal?.disconnect(check))
}
