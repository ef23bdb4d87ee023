// Reads and evaluates a script so that its errors have their own line numbers.
import { type Options, parse, type Program } from 'acorn'
import { full } from 'acorn-walk'
import { ranOutOfStack, TOO_DEEP } from '../../engine/inspector/nesting'
import { evaluate } from '../../engine/pipeline/scripts/realm'
import { tell } from './journal'

const SOURCE_URL = 'user-script'
const SCRIPT_FRAME = new RegExp(`^\\s+at .*${SOURCE_URL}:(\\d+):\\d+`, 'm')

/** Undefined, after a refusal, if it has a syntax error. */
export function parsed(code: string, options: Partial<Options> = {}): Program | undefined {
  try {
    const program = parse(code, { ecmaVersion: 'latest', locations: true, allowHashBang: false, ...options })
    // A long chain of operators can parse, and yet be too deep to walk.
    full(program, () => {})
    return program
  } catch (error) {
    const { message, loc } = error as SyntaxError & { loc?: { line: number } }
    tell('refused', loc?.line, ranOutOfStack(error) ? TOO_DEEP : `SyntaxError: ${message.replace(/ \(\d+:\d+\)$/, '')}`)
  }
}

// A frame of the script must be among those kept, however deep in its host an error is thrown.
Object.assign(Error, { stackTraceLimit: 1000 })

export const evaluated = (code: string): unknown => evaluate(`${code}\n//# sourceURL=${SOURCE_URL}`)

export function lineOf(thrown: unknown): string | undefined {
  return thrown instanceof Error ? SCRIPT_FRAME.exec(String(thrown.stack))?.[1] : undefined
}
