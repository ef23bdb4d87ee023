// The page's side of the worker. Each question gets a fresh worker, which ends with its answer or its time limit.
import type { DebugModel } from '../../generated/debugger'
import type { LiveCell, LiveKit } from '../../generated/live'
import type { Calls, Refusal, Reply, Request, RunResult } from './messages'

export type { Fate, Finding, LogEntry, RunResult } from './messages'

/** Instrumented code has this many times a run's time limit. */
const SLOWDOWN = 3

/** The code could not load, ran out of time, or stopped the worker. Its message is for the learner. */
export class RunError extends Error {
  readonly line: number | null
  readonly column: number | null

  constructor({ problem, line = null, column = null }: Partial<Refusal>) {
    super(line === null ? problem : `Line ${line}: ${problem}`)
    this.line = line
    this.column = column
  }
}

export interface FinishedRun extends RunResult {
  /** The values on each line, for a record whose fate is `called`. `index` is one of the model's `hooks`. */
  debug(key: string, index?: number): Promise<DebugModel>
}

/**
 * The page's content security policy must allow `worker-src blob:` and `script-src 'unsafe-eval'`, and no network.
 * A worker inherits that policy, which is what stops an `import()` that a script builds as it runs.
 */
export class Runner {
  private readonly url: string
  private readonly kit: Request['kit']

  constructor({ worker, ...kit }: LiveKit) {
    this.url = URL.createObjectURL(new Blob([worker], { type: 'text/javascript' }))
    this.kit = kit
  }

  /** Rejects with a `RunError`. Line numbers count from the first line of `code`. */
  async run(cell: LiveCell, code: string, stop?: AbortSignal): Promise<FinishedRun> {
    const request = { kit: this.kit, cell, code }
    const { calls, ...result } = await this.ask<RunResult & { calls: Calls }>(request, cell.timeLimit, stop)
    return {
      ...result,
      debug: (key, index) =>
        this.ask({ ...request, debug: { key, index: index ?? null, calls } }, cell.timeLimit * SLOWDOWN),
    }
  }

  private ask<Answer>(request: Request, seconds: number, stop?: AbortSignal): Promise<Answer> {
    const worker = new Worker(this.url)
    let timer: ReturnType<typeof setTimeout> | undefined
    return new Promise<Answer>((resolve, reject) => {
      const fail = (problem: string) => reject(new RunError({ problem }))
      const late = `The script did not end within the time limit of ${seconds} s. Look for a loop that never stops.`
      stop?.addEventListener('abort', () => fail('You stopped the script.'))
      worker.onerror = event => fail(`The engine stopped: ${event.message ?? 'this browser did not let it start.'}`)
      worker.onmessage = ({ data }: MessageEvent<string>) => {
        const reply = JSON.parse(data) as Reply<Answer>
        // A slow device's time to start the worker is not the script's.
        if (reply === 'started') timer = setTimeout(() => fail(late), seconds * 1000)
        else if ('answer' in reply) resolve(reply.answer)
        else reject(new RunError(reply.refusal))
      }
      worker.postMessage(JSON.stringify(request))
    }).finally(() => {
      clearTimeout(timer)
      worker.terminate()
    })
  }
}
