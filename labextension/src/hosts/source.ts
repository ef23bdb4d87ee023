// Reads and evaluates a script so that its errors have their own line numbers.
import { type Options, parse, type Program } from 'acorn'
import { full } from 'acorn-walk'
import { parseProblem } from '../engine/inspector/parse-errors'
import { namedSource } from '../engine/pipeline/scripts/loading'
import { report } from './journal'

/** Parses a script, or reports its syntax error and gives undefined. `written` is `code` before any rewriting. */
export function parsed(code: string, options: Partial<Options> = {}, written = code): Program | undefined {
  try {
    const program = parse(code, { ecmaVersion: 'latest', locations: true, allowHashBang: false, ...options })
    // A long chain of operators can parse, and yet be too deep to walk.
    full(program, () => {})
    return program
  } catch (error) {
    const { reason, loc } = parseProblem(error)
    const isAsWritten = loc && code.split('\n')[loc.line - 1] === written.split('\n')[loc.line - 1]
    report('refused', loc?.line, [reason, isAsWritten ? loc.column : null])
  }
}

// A frame of the script must be among those kept, however deep in its host an error is thrown.
Object.assign(Error, { stackTraceLimit: 1000 })

export const { evaluated, lineOf } = namedSource('user-script')
