// Whether a script can load, and which of its functions to run. A notebook and a lesson both ask here.
import { type Node, parse, type Program } from 'acorn'
import type { Script } from '../pipeline/plan'
import { changeableBuiltIns } from './built-ins'
import { Problem, unwrapModule } from './module-syntax'
import { parseProblem, ranOutOfStack, TOO_DEEP } from './parse-errors'
import { suggest } from './suggest'
import { asyncNames, keepsState, namesRead, stackHooks, topLevelFunctions } from './top-level'
import { mayVary } from './varying'

const MODULES = ['dayjs', 'sjcl', 'integrator-api']

type Inspection =
  Omit<Script, 'name' | 'source' | 'isStack'> | { problem: string; line: number | null; column: number | null }

export function parseScript(source: string): Program {
  try {
    // Scripts mix `import` with sloppy-mode code, which neither kind of ECMAScript file allows.
    return parse(source, {
      ecmaVersion: 'latest',
      sourceType: 'script',
      allowImportExportEverywhere: true,
      allowHashBang: false,
      locations: true,
      ranges: true,
    })
  } catch (error) {
    const { reason, loc } = parseProblem(error)
    // Outside an async function `await` is a plain name, so the parser stumbles over what follows it.
    const awaits = /\bawait$/.test(source.slice(0, (error as { pos?: number }).pos ?? 0).trimEnd())
    const advice = awaits ? '. Remove await: hooks cannot be async, and integrator-api gives its results at once.' : ''
    throw new Problem(reason + advice, { loc: { start: loc ?? { line: 1, column: 0 } } } as Node)
  }
}

/** Reads a script, or says why it could not load. */
export function examine(source: string): Inspection {
  try {
    const program = parseScript(source)
    const { code, imports, aliases } = unwrapModule(source, program)
    const unknown = imports.find(each => !MODULES.includes(each.module))
    if (unknown) {
      const problem = `Cannot find module ${unknown.module}. ${suggest(unknown.module, MODULES)}`
      return { problem, line: unknown.line, column: null }
    }
    const functions = topLevelFunctions(program)
    const renamed = aliases.filter(([, local]) => functions.includes(local))
    const [builtIns, hasState] = [changeableBuiltIns(program), keepsState(program)]
    return {
      code,
      imports,
      functions: Object.fromEntries([...functions.map(name => [name, name] as const), ...renamed]),
      builtIns,
      stackHooks: stackHooks(program),
      asyncFunctions: asyncNames(program),
      keepsState: hasState,
      repeatable: !hasState && builtIns.length === 0 && imports.length === 0 && !mayVary(program),
      reads: namesRead(program),
    }
  } catch (error) {
    if (ranOutOfStack(error)) return { problem: TOO_DEEP, line: null, column: null }
    if (!(error instanceof Problem)) throw error
    // If the script ended early, point at its last line, and not at a blank one after it.
    const written = source.trimEnd().split('\n')
    const { line, column } =
      error.line > written.length ? { line: written.length, column: written.at(-1)!.length } : error
    return { problem: error.message, line, column }
  }
}

interface Choice {
  hook: string
  functions: string[]
  chosen: string | null
}

/** The function to run when a script is tried alone. */
export function chooseFunction({ hook, functions, chosen }: Choice): { name: string } | { problem: string } {
  if (chosen && !functions.includes(chosen)) {
    return { problem: `entry point("${chosen}") is not a function. ${suggest(chosen, functions)}` }
  }
  if (chosen) return { name: chosen }
  if (functions.includes(hook)) return { name: hook }
  if (functions.length === 1) return { name: functions[0] }
  if (functions.length === 0)
    return { problem: `There is no function to run. Write \`function ${hook}(options) {...}\`.` }
  return { problem: `Name one function ${hook}, or choose with --function from: ${functions.join(', ')}.` }
}
