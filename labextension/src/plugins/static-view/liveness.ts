import type { ISessionContext } from '@jupyterlab/apputils'

/** Settles once the session's kernel is known to hold the widget. State saved in a notebook does not count. */
export function whenLive(session: ISessionContext, modelId: string, canceled: AbortSignal): Promise<void> {
  return new Promise(resolve => {
    const stop = () => {
      session.iopubMessage.disconnect(look)
      session.connectionStatusChanged.disconnect(ask)
    }
    const settle = (live: boolean) => {
      if (!live || canceled.aborted) return
      stop()
      resolve()
    }
    // A busy kernel answers no questions, so the connection's own list of comms comes first.
    const look = () => settle(session.session?.kernel?.hasComm(modelId) ?? false)
    // Of notebooks that share a kernel, only the first keeps that list.
    const ask = () => {
      const kernel = session.session?.kernel
      if (!kernel || kernel.handleComms) return
      kernel.requestCommInfo({ target_name: 'jupyter.widget' }).then(
        ({ content }) => settle(content.status === 'ok' && modelId in content.comms),
        () => settle(false),
      )
    }
    session.iopubMessage.connect(look)
    session.connectionStatusChanged.connect(ask)
    canceled.addEventListener('abort', stop)
    look()
    ask()
  })
}
