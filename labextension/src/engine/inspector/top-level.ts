// What a script declares at its top level.
import type { AnyNode, Program } from 'acorn'
import { full } from 'acorn-walk'

const NEVER_CALLABLE = ['Literal', 'TemplateLiteral', 'ObjectExpression', 'ArrayExpression']
const FUNCTIONS = ['FunctionExpression', 'ArrowFunctionExpression']

function statements(program: Program): AnyNode[] {
  return program.body.map(node => ('declaration' in node && node.declaration ? node.declaration : node))
}

/** The names that may hold a function once the script has loaded. */
export function topLevelFunctions(program: Program): string[] {
  const names: string[] = []
  const consider = (target: AnyNode, value?: AnyNode | null) => {
    if (target.type === 'Identifier' && value && !NEVER_CALLABLE.includes(value.type)) names.push(target.name)
    if (target.type === 'ObjectPattern') {
      for (const field of target.properties) if (field.type === 'Property') consider(field.value, field)
    }
  }
  for (const node of statements(program)) {
    if (node.type === 'FunctionDeclaration' && node.id) names.push(node.id.name)
    if (node.type === 'VariableDeclaration') for (const each of node.declarations) consider(each.id, each.init)
    if (node.type === 'ExpressionStatement' && node.expression.type === 'AssignmentExpression') {
      consider(node.expression.left, node.expression.right)
    }
  }
  return names
}

/** Whether the script has variables that outlive a call, which a restart of the worker would reset. */
export function keepsState(program: Program): boolean {
  const hasVariables = statements(program).some(
    node =>
      node.type === 'VariableDeclaration' &&
      node.declarations.some(
        ({ init }) => !init || !(FUNCTIONS.includes(init.type) || (node.kind === 'const' && init.type === 'Literal')),
      ),
  )
  const declared = new Set<string>()
  const assigned = new Set<string>()
  full(program, node => {
    if (node.type === 'VariableDeclarator' && node.id.type === 'Identifier') declared.add(node.id.name)
    if ('params' in node) for (const each of node.params) if (each.type === 'Identifier') declared.add(each.name)
    if (node.type === 'AssignmentExpression' && node.left.type === 'Identifier') assigned.add(node.left.name)
    if (node.type === 'Identifier' && node.name === 'globalThis') assigned.add(node.name)
  })
  return hasVariables || [...assigned].some(name => !declared.has(name))
}

/** For each top-level function, the property names that it reads and does not itself set. */
export function namesRead(program: Program): Record<string, string[]> {
  const functions = statements(program).flatMap((node): [AnyNode | null, AnyNode][] => {
    if (node.type === 'FunctionDeclaration') return [[node.id, node]]
    return node.type === 'VariableDeclaration' ? node.declarations.map(each => [each.id, each]) : []
  })
  return Object.fromEntries(
    functions.flatMap(([id, body]) => (id?.type === 'Identifier' ? [[id.name, readIn(body)]] : [])),
  )
}

function nameOf(key: AnyNode, computed: boolean): string[] {
  if (key.type === 'Literal') return typeof key.value === 'string' ? [key.value] : []
  return key.type === 'Identifier' && !computed ? [key.name] : []
}

function readIn(body: AnyNode): string[] {
  const read = new Set<string>()
  const set = new Set<string>()
  full(body, node => {
    if (node.type === 'MemberExpression') for (const name of nameOf(node.property, node.computed)) read.add(name)
    if (node.type === 'ObjectPattern') {
      for (const each of node.properties) {
        if (each.type === 'Property') for (const name of nameOf(each.key, each.computed)) read.add(name)
      }
    }
    if (node.type === 'AssignmentExpression' && node.operator === '=' && node.left.type === 'MemberExpression') {
      for (const name of nameOf(node.left.property, node.left.computed)) set.add(name)
    }
  })
  return [...read].filter(name => !set.has(name))
}
