// The parts of anywidget's model, and of JupyterLab behind it, that the widgets use.
import { useEffect, useState } from 'preact/hooks'

interface Signal {
  connect(listener: () => void): void
  disconnect(listener: () => void): void
}

export interface Kernel {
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
