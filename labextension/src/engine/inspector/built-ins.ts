// Finds the built-ins that a script could change, so that the sandbox watches only those, and for most scripts none.
import type { AnyNode, Program } from 'acorn'
import { fullAncestor } from 'acorn-walk'
import { ANY, builtInAt, type Path } from '../pipeline/scripts/built-ins'
import { nameOf } from './top-level'

/** Each of these leads from any value to a built-in. */
const LINKS = new Set(['constructor', '__proto__', 'getPrototypeOf'])
const CONSTRUCTORS = 'Object Array Function String Number Boolean Date RegExp Error Map Set'.split(' ')
const EVALUATORS = new Set(['eval', 'Function'])
/** Array methods that only call their argument, as in `filter(Boolean)`. */
const ITERATING = new Set(['map', 'flatMap', 'filter', 'find', 'findIndex', 'some', 'every', 'forEach', 'from'])

const memberName = (node: AnyNode) =>
  node.type === 'MemberExpression' ? nameOf(node.property, node.computed) : undefined

function isWritten(node: AnyNode, parent: AnyNode): boolean {
  switch (parent.type) {
    case 'AssignmentExpression':
    case 'AssignmentPattern':
    case 'ForInStatement':
    case 'ForOfStatement':
      return parent.left === node
    case 'UnaryExpression':
      return parent.operator === 'delete'
    default:
      return ['UpdateExpression', 'ArrayPattern', 'ObjectPattern', 'RestElement'].includes(parent.type)
  }
}

/** Whether the value is used up where it stands, so that the script keeps no reference to it. */
function isOnlyRead(node: AnyNode, parent: AnyNode): boolean {
  switch (parent.type) {
    case 'CallExpression':
    case 'NewExpression':
      return parent.callee === node || ITERATING.has(memberName(parent.callee) ?? '')
    case 'ConditionalExpression':
      return parent.test === node
    default:
      return /^(Binary|Unary)Expression$|^(If|Expression)Statement$|^Class|^TemplateLiteral$/.test(parent.type)
  }
}

/** `this` is taken for the global object at the top level, in a function called where it is written, and in `this.JSON`. */
function isGlobalThis(ancestors: AnyNode[]): boolean {
  if (memberName(ancestors.at(-2)!) !== undefined) return true
  const at = ancestors.findLastIndex(node => /^Function(Declaration|Expression)$|^ClassBody$/.test(node.type))
  const parent = ancestors[at - 1]
  return at < 0 || (parent.type === 'CallExpression' && parent.callee === ancestors[at])
}

/** The built-in that the expression is by itself, if any: `[]` for the global object. */
function startOf(node: AnyNode, ancestors: AnyNode[]): Path | undefined {
  if (node.type === 'Identifier' && node.name === 'globalThis') return []
  if (node.type === 'Identifier') return Object.hasOwn(globalThis, node.name) ? [node.name] : undefined
  if (node.type === 'ThisExpression') return isGlobalThis(ancestors) ? [] : undefined
  if (node.type === 'Literal' && ancestors.at(-2)!.type === 'MemberExpression') return undefined
  const name = (node.type === 'Literal' ? nameOf(node, true) : memberName(node)) ?? ''
  return LINKS.has(name) ? [name] : undefined
}

/** Follows `a.b.c` outward from its start, and gives the built-in that it writes to or lets the script keep. */
function exposed(start: Path, ancestors: AnyNode[]): Path | undefined {
  let path = start
  for (let at = ancestors.length - 1; ; at--) {
    const [parent, node] = [ancestors[at - 1], ancestors[at]]
    const isCalled = (parent.type === 'CallExpression' || parent.type === 'NewExpression') && parent.callee === node
    if (parent.type === 'ChainExpression' || (isCalled && memberName(node) === 'getPrototypeOf')) continue
    if (parent.type === 'MemberExpression' && parent.object === node) {
      const name = memberName(parent)
      if (path.length === 0 && name === undefined) return [ANY]
      // A global of the script's own, which the sandbox keeps apart in any case.
      if (path.length === 0 && !Object.hasOwn(globalThis, name!)) return undefined
      if (name === undefined) return path
      path = [...path, name]
      continue
    }
    if (isWritten(node, parent)) return node === ancestors.at(-1) && LINKS.has(path[0]) ? undefined : path.slice(0, -1)
    if (EVALUATORS.has(path[0]) && path[1] !== 'prototype' && parent.type !== 'BinaryExpression') return [ANY]
    // `Array.prototype.push(1)` and `Math.__defineGetter__(...)` change what they are called on.
    if (isCalled && (path.at(-2) === 'prototype' || path.at(-1)?.startsWith('__define'))) return path.slice(0, -1)
    if (isOnlyRead(node, parent) || (LINKS.has(path[0]) && path.at(-1) === 'name')) return undefined
    return path.length === 0 ? [ANY] : path
  }
}

export function changeableBuiltIns(program: Program): Path[] {
  const paths = new Map<string, Path>()
  const add = (path: Path | undefined) => {
    const link = path?.findLast(name => LINKS.has(name))
    if (link === 'constructor') for (const name of CONSTRUCTORS) add([name])
    // The sandbox sees where the other links lead as the script runs, provided that it watches anything.
    else if (link) add(['Object', 'prototype'])
    else if (path && (path[0] === ANY || builtInAt(path))) paths.set(path.join('.'), path)
  }
  fullAncestor(program, (node, _, ancestors) => {
    const start = startOf(node, ancestors)
    if (start) add(exposed(start, ancestors))
    if (node.type !== 'ObjectPattern') return
    for (const each of node.properties) {
      const name = each.type === 'Property' && nameOf(each.key, each.computed)
      if (name && LINKS.has(name)) add([name])
    }
  })
  return [...paths.values()]
}
