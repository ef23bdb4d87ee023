import { Fault } from '../fault'
import { callEngine, callScript } from './sandbox'

export type StackFunction<Options> = (
  options: Options,
  callback: (error?: unknown, result?: unknown) => void,
) => unknown

/** A stack's function as one that returns or throws. */
export function returning<Options>(name: string, hook: StackFunction<Options>): (options: Options) => unknown {
  return options => {
    const replies: [error: unknown, result: unknown][] = []
    callScript(() => hook(options, (error, result) => void callEngine(() => replies.push([error, result]))))
    if (replies.length === 0) {
      const advice = 'A stack hook that waits for a promise, a timer or the network is not simulated'
      throw new Fault('script_error', `${name} returned without calling its callback. ${advice}`)
    }
    if (replies.length > 1) throw new Fault('script_error', `${name} called its callback ${replies.length} times`)
    const [[error, result]] = replies
    if (error) throw error as Error
    return result
  }
}
