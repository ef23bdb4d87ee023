import { type Kernel, KernelMessage } from '@jupyterlab/services'
import type { Mistake } from './marks'

/** As in celigo_nb/commands/magics/editor/channel.py. */
const TARGET = 'celigo_nb.mistakes'

/**
 * Asks the kernel what is wrong with a cell. Until `%load_ext celigo_nb` has run it has no such comm, and nothing is.
 * The comm is looked up each time, so a restart or a reload leaves nothing to mend.
 */
export async function mistakesIn(source: string, kernel: Kernel.IKernelConnection): Promise<Mistake[]> {
  const { content } = await kernel.requestCommInfo({ target_name: TARGET })
  const [id] = content.status === 'ok' ? Object.keys(content.comms) : []
  if (!id) return []
  // A comm of JupyterLab's own would use a subshell, and so check while a cell is changing the workspace.
  const question = KernelMessage.createMessage<KernelMessage.ICommMsgMsg<'shell'>>({
    msgType: 'comm_msg',
    channel: 'shell',
    session: kernel.clientId,
    username: kernel.username,
    content: { comm_id: id, data: { source } },
  })
  let mistakes: Mistake[] = []
  const future = kernel.sendShellMessage(question, false, true)
  future.onIOPub = message => {
    if (KernelMessage.isCommMsgMsg(message)) mistakes = message.content.data.mistakes as unknown as Mistake[]
  }
  await future.done
  return mistakes
}
