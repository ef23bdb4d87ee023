// How a widget's view reads its traits, puts questions to the kernel, and learns that the kernel has gone.
import { createContext } from 'preact'
import { useContext, useEffect, useState } from 'preact/hooks'

/** The parts of anywidget's model that the widgets use. */
export interface Model<Traits = unknown> {
  get<Name extends keyof Traits>(name: Name): Traits[Name]
  on(event: string, listener: (message: never) => void): void
  off(event: string, listener: (message: never) => void): void
  send(message: object): void
  /** Only JupyterLab's manager has a `kernel`. */
  widget_manager?: { kernel?: { status?: string; isDisposed?: boolean; statusChanged?: Signal; disposed?: Signal } }
}

type Signal = Record<'connect' | 'disconnect', (listener: () => void) => void>
type Reply = { id: string; answer?: unknown; error?: string }
export type KernelStatus = 'answering' | 'slow' | 'restarted' | 'stopped'

const MAX_WAIT_MS = 3000
const GONE = 'This needs the kernel that made the run.'

/** One view's questions to the kernel. */
export class Channel {
  status: KernelStatus = 'answering'
  onStatus?: (status: KernelStatus) => void
  // Every view of a model hears every reply, even in another browser tab.
  private readonly prefix = crypto.getRandomValues(new Uint32Array(2)).join('-')
  private asked = 0
  private readonly pending = new Map<string, (reply: Reply) => void>()
  private readonly kernel

  constructor(private readonly model: Model) {
    model.on('msg:custom', this.receive)
    this.kernel = model.widget_manager?.kernel
    this.kernel?.statusChanged?.connect(this.checkKernel)
    this.kernel?.disposed?.connect(this.checkKernel)
    this.checkKernel()
  }

  readonly ask = (name: string, question: object) =>
    new Promise((resolve, reject) => {
      if (this.ended) throw new Error(GONE)
      const id = `${this.prefix}:${this.asked++}`
      // The question stays open, so a kernel that was only busy still gets to answer it.
      const timer = setTimeout(() => this.report('slow'), MAX_WAIT_MS)
      this.pending.set(id, ({ answer, error }) => {
        this.pending.delete(id)
        clearTimeout(timer)
        this.report('answering')
        if (error === undefined) resolve(answer)
        else reject(new Error(error))
      })
      try {
        this.model.send({ ...question, id, ask: name })
      } catch {
        // JupyterLab refuses to send through the connection of a kernel that has ended.
        this.end('stopped')
      }
    })

  close(): void {
    this.model.off('msg:custom', this.receive)
    this.kernel?.statusChanged?.disconnect(this.checkKernel)
    this.kernel?.disposed?.disconnect(this.checkKernel)
    this.end('stopped')
  }

  private get ended(): boolean {
    return this.status === 'restarted' || this.status === 'stopped'
  }

  private readonly receive = (reply: Reply) => this.pending.get(reply.id)?.(reply)

  private readonly checkKernel = () => {
    const status = this.kernel === null || this.kernel?.isDisposed ? 'dead' : this.kernel?.status
    if (status === 'restarting' || status === 'autorestarting') this.end('restarted')
    if (status === 'terminating' || status === 'dead') this.end('stopped')
  }

  private end(status: 'restarted' | 'stopped'): void {
    this.report(status)
    for (const id of this.pending.keys()) this.receive({ id, error: GONE })
  }

  private report(status: KernelStatus): void {
    if (this.ended) return
    this.status = status
    this.onStatus?.(status)
  }
}

export const ChannelContext = createContext<Pick<Channel, 'ask' | 'status' | 'onStatus'>>(null!)

/** The hooks through which a widget asks the kernel. `Questions` gives each question's type and its answer's, by name. */
export function hooksFor<Questions extends Record<keyof Questions, [question: object, answer: unknown]>>() {
  type Name = keyof Questions & string
  type Ask = <N extends Name>(name: N, question: Questions[N][0]) => Promise<Questions[N][1]>
  const useAsk = () => useContext(ChannelContext).ask as Ask

  /** Asks whenever the question changes. While `waiting`, `answer` is still that to the earlier question, `answered`. */
  function useAnswer<N extends Name>(name: N, question: Questions[N][0]) {
    const ask = useAsk()
    const key = JSON.stringify([name, question])
    return usePromise(key, async () => ({ answer: await ask(name, question), answered: question }))
  }
  return { useAsk, useAnswer }
}

/** The fields of a promise's result, or its `error`. A new `key` starts it again, and discards one that is under way. */
export function usePromise<Result extends object>(key: string, start: () => Promise<Result>) {
  const [state, setState] = useState<{ key?: string; result?: Result; error?: string }>({})
  useEffect(() => {
    let current = true
    start().then(
      result => current && setState({ key, result }),
      (error: Error) => current && setState({ key, error: error.message }),
    )
    return () => void (current = false)
  }, [key])
  return { ...(state.result as Partial<Result>), error: state.error, waiting: state.key !== key }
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
