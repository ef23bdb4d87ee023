// What lint asks of a script: its undefined names, the console methods that it uses, and its async functions.
import type { AnyNode, Identifier, Program } from 'acorn'
import { full } from 'acorn-walk'
import { analyze, type Reference, type Scope } from 'eslint-scope'
import { nameOf } from './top-level'

/** Each list has the first use of a name. See celigo_nb/flows/plan/suspects.py. */
export interface Suspects {
  undefinedNames: { name: string; line: number; inScope: string[] }[]
  consoleMethods: { name: string; line: number }[]
  asyncFunctions: { name: string; line: number }[]
  globals: string[]
}

const MAX_UNDEFINED = 50
const MAX_IN_SCOPE = 1000
/** This context has the globals that a script's has, and the timers which pipeline/scripts/built-ins.ts takes away. */
const isGlobal = (name: string) => name === 'console' || (name in globalThis && !/^(set|clear)Timeout$/.test(name))
const lineOf = (node: unknown) => (node as AnyNode).loc!.start.line

function scopesRound(innermost: Scope): Scope[] {
  const scopes = []
  for (let scope: Scope | null = innermost; scope; scope = scope.upper) scopes.push(scope)
  return scopes
}

/** The names that the script tests for with `typeof`, or sets on the global object. */
function guardedNames(program: Program): string[] {
  const names: (string | undefined)[] = []
  const isGlobalObject = (node: AnyNode) => node.type === 'ThisExpression' || nameOf(node, false) === 'globalThis'
  full(program, node => {
    if (node.type === 'UnaryExpression' && node.operator === 'typeof') names.push(nameOf(node.argument, false))
    if (node.type === 'BinaryExpression' && node.operator === 'in' && isGlobalObject(node.right)) {
      names.push(nameOf(node.left, true))
    }
    if (node.type === 'MemberExpression' && nameOf(node.object, false) === 'globalThis') {
      names.push(nameOf(node.property, node.computed))
    }
  })
  return names.filter(name => name !== undefined)
}

/** Outside strict mode an assignment makes a global, and a function can be called from outside its block. */
function sloppyNames(scopes: Scope[], free: Reference[]): string[] {
  const assigned = free.filter(each => each.isWriteOnly() && !each.from.isStrict).map(each => each.identifier.name)
  const inBlocks = scopes
    .filter(scope => !scope.isStrict && (scope.type === 'block' || scope.type === 'switch'))
    .flatMap(scope => scope.variables.filter(each => each.defs[0].type === 'FunctionName').map(each => each.name))
  return [...assigned, ...inBlocks]
}

function firstUses<T extends { name: string; line: number }>(uses: T[]): T[] {
  const first = new Map<string, T>()
  for (const use of uses.sort((one, other) => one.line - other.line)) if (!first.has(use.name)) first.set(use.name, use)
  return [...first.values()]
}

/** `program` is the script without its module syntax, and `imported` the names that its imports bind. */
export function suspectsIn(program: Program, imported: string[]): Suspects {
  // A script runs inside a function, as a module of Node's does.
  const manager = analyze(program as never, { ecmaVersion: 2022, nodejsScope: true, ignoreEval: true })
  const free = manager.globalScope!.through
  const known = new Set([...imported, ...guardedNames(program), ...sloppyNames(manager.scopes, free)])
  const undefinedUses = free
    .filter(({ identifier: { name } }) => !known.has(name) && !isGlobal(name))
    .filter(each => !scopesRound(each.from).some(scope => scope.type === 'with'))
    .map(({ identifier, from }) => ({ name: identifier.name, line: lineOf(identifier), from }))
  const undefinedNames = firstUses(undefinedUses)
    .slice(0, MAX_UNDEFINED)
    .map(({ name, line, from }) => {
      const declared = scopesRound(from).flatMap(scope => scope.variables.filter(each => each.defs.length > 0))
      return { name, line, inScope: [...declared.map(each => each.name), ...known].slice(0, MAX_IN_SCOPE) }
    })
  const consoles = new Set<unknown>(free.map(each => each.identifier).filter(each => each.name === 'console'))
  return {
    undefinedNames,
    consoleMethods: firstUses(membersOf(program, consoles)),
    asyncFunctions: asyncFunctions(program),
    globals: Object.getOwnPropertyNames(globalThis).filter(isGlobal),
  }
}

function membersOf(program: Program, owners: Set<unknown>): Suspects['consoleMethods'] {
  const found: Suspects['consoleMethods'] = []
  const add = (key: AnyNode, computed: boolean) => {
    const name = nameOf(key, computed)
    if (name !== undefined) found.push({ name, line: lineOf(key) })
  }
  full(program, node => {
    if (node.type === 'MemberExpression' && owners.has(node.object)) add(node.property, node.computed)
    if (node.type === 'VariableDeclarator' && node.id.type === 'ObjectPattern' && owners.has(node.init)) {
      for (const each of node.id.properties) if (each.type === 'Property') add(each.key, each.computed)
    }
  })
  return found
}

/** One with no name of its own, or of a variable, has the name ''. */
function asyncFunctions(program: Program): Suspects['asyncFunctions'] {
  const names = new Map<unknown, string | undefined>()
  const functions: (AnyNode & { id?: Identifier | null })[] = []
  full(program, node => {
    if (node.type === 'VariableDeclarator') names.set(node.init, nameOf(node.id, false))
    if (node.type === 'AssignmentExpression') names.set(node.right, nameOf(node.left, false))
    if ('async' in node && node.async) functions.push(node)
  })
  return functions.map(node => ({ name: names.get(node) ?? node.id?.name ?? '', line: lineOf(node) }))
}
