// Reads a user's scripts, templates and patterns without running them. Lives in a context of its own, apart from every run.
import { type Node, parse, type Program } from 'acorn'
import type { Script } from '../pipeline/plan'
import { helperNames, templateProblem } from '../templates/syntax'
import { changeableBuiltIns } from './built-ins'
import { Problem, unwrapModule } from './module-syntax'
import { parseProblem, ranOutOfStack, TOO_DEEP } from './parse-errors'
import { suspectsIn } from './suspects'
import { asyncNames, keepsState, namesRead, stackHooks, topLevelFunctions } from './top-level'

type Inspection =
  Omit<Script, 'name' | 'source' | 'isStack'> | { problem: string; line: number | null; column: number | null }

function parseScript(source: string): Program {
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

function examine(source: string): Inspection {
  try {
    const program = parseScript(source)
    const { code, imports, aliases } = unwrapModule(source, program)
    const functions = topLevelFunctions(program)
    const renamed = aliases.filter(([, local]) => functions.includes(local))
    return {
      code,
      imports,
      functions: Object.fromEntries([...functions.map(name => [name, name] as const), ...renamed]),
      builtIns: changeableBuiltIns(program),
      stackHooks: stackHooks(program),
      asyncFunctions: asyncNames(program),
      keepsState: keepsState(program),
      reads: namesRead(program),
    }
  } catch (error) {
    if (ranOutOfStack(error)) return { problem: TOO_DEEP, line: null, column: null }
    if (!(error instanceof Problem)) throw error
    return { problem: error.message, line: error.line, column: error.column }
  }
}

function findSuspects(source: string) {
  try {
    const { code, imports } = unwrapModule(source, parseScript(source))
    return suspectsIn(
      parseScript(code),
      imports.flatMap(each => each.local ?? []),
    )
  } catch (error) {
    if (ranOutOfStack(error) || error instanceof Problem) return null
    throw error
  }
}

function patternProblem(pattern: string): string | null {
  try {
    new RegExp(pattern)
    return null
  } catch (error) {
    return (error as Error).message
  }
}

const overJson = (read: (source: string) => unknown) => (sourceJson: string) =>
  JSON.stringify(read(JSON.parse(sourceJson) as string))

export const script = overJson(examine)
export const suspects = overJson(findSuspects)
export const template = overJson(templateProblem)
export const helpers = overJson(helperNames)
export const pattern = overJson(patternProblem)
