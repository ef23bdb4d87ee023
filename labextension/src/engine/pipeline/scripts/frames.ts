import { evaluate } from './realm'

/** Evaluates a user's code under a name, by which its frames are found in a stack trace. */
export function namedSource(url: string) {
  const frame = new RegExp(`^\\s+at .*${url}:(\\d+):\\d+`, 'm')
  return {
    evaluated: (code: string): unknown => evaluate(`${code}\n//# sourceURL=${url}`),
    lineOf: (thrown: unknown): string | undefined =>
      thrown instanceof Error ? frame.exec(String(thrown.stack))?.[1] : undefined,
  }
}
