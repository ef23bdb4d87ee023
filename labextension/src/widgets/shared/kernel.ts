// How a widget's view reads its traits, puts questions to the kernel, and learns that the kernel has gone.
import { useEffect, useState } from 'preact/hooks'

interface Signal {
  connect(listener: () => void): void
  disconnect(listener: () => void): void
}

interface Kernel {
  status: string
  statusChanged: Signal
  disposed: Signal
  isDisposed: boolean
}

export interface Messenger {
  on(event: string, listener: (message: never) => void): void
  off(event: string, listener: (message: never) => void): void
  send(message: object): void
  /** Only JupyterLab's manager has a `kernel`. */
  widget_manager?: { kernel?: Partial<Kernel> | null }
}

export interface Model<Traits> extends Messenger {
  get<Name extends keyof Traits>(name: Name): Traits[Name]
}

export function useTrait<Traits, Name extends keyof Traits & string>(model: Model<Traits>, name: Name): Traits[Name] {
  const [value, setValue] = useState(() => model.get(name))
  useEffect(() => {
    const update = () => setValue(model.get(name))
    update()
    model.on(`change:${name}`, update)
    return () => model.off(`change:${name}`, update)
  }, [model, name])
  return value
}

type Ending = 'restarted' | 'stopped'

const ENDINGS: Record<string, Ending | undefined> = {
  restarting: 'restarted',
  autorestarting: 'restarted',
  terminating: 'stopped',
  dead: 'stopped',
}

/** Reports the end of the kernel that holds the model, where the front end tells. Returns what stops watching. */
function watchKernel(model: Messenger, onEnd: (ending: Ending) => void): () => void {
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

/** Each question by name, with its answer. */
export type Catalogue<Q> = Record<keyof Q, [question: object, answer: unknown]>

export type Health = 'answering' | 'slow' | Ending

interface Reply {
  id: string
  answer?: unknown
  error?: string
}

interface Pending {
  resolve(answer: unknown): void
  reject(error: Error): void
  timer: number
}

const PATIENCE_MS = 3000
const GONE = 'This needs the kernel that made the run.'

/** One view's questions to the kernel. */
export class Channel<Q extends Catalogue<Q>> {
  health: Health = 'answering'
  // Every view of a model hears every reply, even in another browser tab.
  private readonly prefix = crypto.getRandomValues(new Uint32Array(2)).join('-')
  private asked = 0
  private readonly pending = new Map<string, Pending>()
  private readonly listeners = new Set<(health: Health) => void>()
  private readonly stopWatching: () => void

  constructor(private readonly model: Messenger) {
    model.on('msg:custom', this.receive)
    this.stopWatching = watchKernel(model, ending => this.end(ending))
  }

  ask<Name extends keyof Q>(name: Name, question: Q[Name][0]): Promise<Q[Name][1]> {
    if (this.ended) return Promise.reject(new Error(GONE))
    const id = `${this.prefix}:${this.asked++}`
    return new Promise((resolve, reject) => {
      // The question stays open, so a kernel that was only busy still gets to answer it.
      const timer = setTimeout(() => this.report('slow'), PATIENCE_MS)
      this.pending.set(id, { resolve, reject, timer })
      try {
        this.model.send({ ...question, id, ask: name })
      } catch {
        // JupyterLab refuses to send through the connection of a kernel that has ended.
        this.end('stopped')
      }
    })
  }

  /** Returns what unsubscribes. */
  subscribe(listener: (health: Health) => void): () => void {
    this.listeners.add(listener)
    listener(this.health)
    return () => this.listeners.delete(listener)
  }

  close(): void {
    this.model.off('msg:custom', this.receive)
    this.stopWatching()
    this.end('stopped')
  }

  private get ended(): boolean {
    return this.health === 'restarted' || this.health === 'stopped'
  }

  private readonly receive = (reply: Reply): void => {
    const pending = this.pending.get(reply.id)
    if (!pending) return
    this.pending.delete(reply.id)
    clearTimeout(pending.timer)
    this.report('answering')
    if (reply.error === undefined) pending.resolve(reply.answer)
    else pending.reject(new Error(reply.error))
  }

  private end(ending: Ending): void {
    if (!this.ended) this.report(ending)
    for (const pending of this.pending.values()) {
      clearTimeout(pending.timer)
      pending.reject(new Error(GONE))
    }
    this.pending.clear()
  }

  private report(health: Health): void {
    this.health = health
    for (const listener of this.listeners) listener(health)
  }
}

interface Outcome<Question, Answer> {
  /** While `waiting`, this is still the answer to the question before, which is `answered`. */
  answer?: Answer
  answered?: Question
  error?: string
}

/** Asks whenever the question changes. An answer to an earlier question is discarded. */
export function useAnswer<Q extends Catalogue<Q>, Name extends keyof Q & string>(
  channel: Channel<Q>,
  name: Name,
  question: Q[Name][0],
): Outcome<Q[Name][0], Q[Name][1]> & { waiting: boolean } {
  const wording = JSON.stringify([name, question])
  const [outcome, setOutcome] = useState<Outcome<Q[Name][0], Q[Name][1]> & { wording?: string }>({})
  useEffect(() => {
    let current = true
    channel.ask(name, question).then(
      answer => current && setOutcome({ wording, answer, answered: question }),
      (error: Error) => current && setOutcome({ wording, error: error.message }),
    )
    return () => {
      current = false
    }
  }, [channel, wording])
  return { ...outcome, waiting: outcome.wording !== wording }
}
