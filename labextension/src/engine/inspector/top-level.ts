// What a script declares: its functions, the names that they read, and whether it keeps state.
import type { AnyNode, Program } from 'acorn'
import { full } from 'acorn-walk'
import { isConstantTable } from './constants'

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

/** The top-level names that hold an async function. */
export function asyncNames(program: Program): string[] {
  const bindings = statements(program).flatMap((node): [AnyNode | null, AnyNode | null | undefined][] => {
    if (node.type === 'FunctionDeclaration') return [[node.id, node]]
    if (node.type === 'VariableDeclaration') return node.declarations.map(each => [each.id, each.init])
    const assignment = node.type === 'ExpressionStatement' ? node.expression : undefined
    return assignment?.type === 'AssignmentExpression' ? [[assignment.left, assignment.right]] : []
  })
  return bindings.flatMap(([id, value]) =>
    id?.type === 'Identifier' && value && 'async' in value && value.async ? id.name : [],
  )
}

/** Whether the script has variables that outlive a call, which a restart of the worker would reset. */
export function keepsState(program: Program): boolean {
  const isConstant = (id: AnyNode, value: AnyNode) =>
    value.type === 'Literal'
      ? !/[gy]/.test(value.regex?.flags ?? '')
      : id.type === 'Identifier' && isConstantTable(program, id.name, value)
  const functions = topLevelFunctions(program)
  let hasOtherState = false
  const hasVariables = statements(program).some(
    node =>
      node.type === 'VariableDeclaration' &&
      node.declarations.some(
        ({ id, init }) => !init || !(FUNCTIONS.includes(init.type) || (node.kind === 'const' && isConstant(id, init))),
      ),
  )
  const declared = new Set<string>()
  const assigned = new Set<string>()
  full(program, node => {
    if (node.type === 'VariableDeclarator' && node.id.type === 'Identifier') declared.add(node.id.name)
    if ('params' in node) for (const each of node.params) if (each.type === 'Identifier') declared.add(each.name)
    if (node.type === 'AssignmentExpression' && node.left.type === 'Identifier') assigned.add(node.left.name)
    const target = node.type === 'AssignmentExpression' ? node.left : node.type === 'UpdateExpression' && node.argument
    if (node.type === 'PropertyDefinition' && node.static) hasOtherState = true
    // As in `preMap.calls++`.
    if (target && target.type === 'MemberExpression') hasOtherState ||= functions.includes(pathOf(target).split('.')[0])
    if (node.type === 'Identifier' && node.name === 'globalThis') assigned.add(node.name)
  })
  return hasVariables || hasOtherState || [...assigned].some(name => !declared.has(name))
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

/** The name of a property, unless it is computed as the script runs. */
export function nameOf(key: AnyNode, computed: boolean): string | undefined {
  if (key.type === 'Literal') return String(key.value)
  return key.type === 'Identifier' && !computed ? key.name : undefined
}

function readIn(body: AnyNode): string[] {
  const read = new Set<string>()
  const set = new Set<string>()
  const add = (names: Set<string>, key: AnyNode, computed: boolean) => {
    const name = nameOf(key, computed)
    // A position in an array is no field's name.
    if (name !== undefined && (key.type !== 'Literal' || key.value === name)) names.add(name)
  }
  full(body, node => {
    if (node.type === 'MemberExpression') add(read, node.property, node.computed)
    if (node.type === 'ObjectPattern') {
      for (const each of node.properties) if (each.type === 'Property') add(read, each.key, each.computed)
    }
    if (node.type === 'AssignmentExpression' && node.operator === '=' && node.left.type === 'MemberExpression') {
      add(set, node.left.property, node.left.computed)
    }
  })
  return [...read].filter(name => !set.has(name))
}

const keyOf = (key: AnyNode, computed: boolean) => nameOf(key, computed) ?? '?'

function pathOf(node: AnyNode): string {
  if (node.type === 'MemberExpression') return `${pathOf(node.object)}.${keyOf(node.property, node.computed)}`
  return keyOf(node, false)
}

/** The names that a stack's code sets on `module.hooks`. */
export function stackHooks(program: Program): string[] {
  const paths: string[] = []
  full(program, node => {
    if (node.type !== 'AssignmentExpression') return
    const path = pathOf(node.left)
    paths.push(path)
    for (const each of node.right.type === 'ObjectExpression' ? node.right.properties : []) {
      if (each.type === 'Property') paths.push(`${path}.${keyOf(each.key, each.computed)}`)
    }
  })
  return paths.flatMap(path => /^module\.hooks\.([A-Za-z_$][\w$]*)$/.exec(path)?.[1] ?? [])
}
