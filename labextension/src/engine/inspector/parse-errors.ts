// The parser and its walkers recurse, so the stack decides how deep a script can go.
export const TOO_DEEP = 'It is nested too deeply. Keep blocks, brackets and chained operators within 200 levels.'

export const ranOutOfStack = (error: unknown) =>
  error instanceof RangeError || (error instanceof SyntaxError && error.message.startsWith('Not enough stack space'))

/** What the parser threw, with its place apart from its words. */
export function parseProblem(error: unknown): { reason: string; loc?: { line: number; column: number } } {
  const { message, loc } = error as SyntaxError & { loc?: { line: number; column: number } }
  return { reason: ranOutOfStack(error) ? TOO_DEEP : `SyntaxError: ${message.replace(/ \(\d+:\d+\)$/, '')}`, loc }
}
