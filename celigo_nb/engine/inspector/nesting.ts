// The parser and its walkers recurse, so the stack decides how deep a script can go.
export const TOO_DEEP = 'It is nested too deeply. Keep blocks, brackets and chained operators within 200 levels.'

export const ranOutOfStack = (error: unknown) =>
  error instanceof RangeError || (error instanceof SyntaxError && error.message.startsWith('Not enough stack space'))
