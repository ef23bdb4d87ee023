// Finds the top-level tables that a script only reads, and so are no state.
import type { AnyNode, Program } from 'acorn'
import { fullAncestor } from 'acorn-walk'

const READING = ['includes', 'indexOf', 'has', 'get', 'join']

/** An object, array, Set or Map whose members are all plain values, so that reading one gives away no part of it. */
function isFlatTable(node: AnyNode): boolean {
  const isPlain = (each: AnyNode | null) => each?.type === 'Literal' && !each.regex
  if (node.type === 'ArrayExpression') return node.elements.every(isPlain)
  if (node.type === 'ObjectExpression') return node.properties.every(each => 'value' in each && isPlain(each.value))
  if (node.type !== 'NewExpression' || node.callee.type !== 'Identifier') return false
  const [members] = node.arguments
  if (node.callee.name === 'Set') return Boolean(members) && isFlatTable(members)
  return (
    node.callee.name === 'Map' &&
    members?.type === 'ArrayExpression' &&
    members.elements.every(pair => pair && isFlatTable(pair))
  )
}

/** Whether this use of a variable only reads a member. `outer` is what it stands in, innermost first. */
function onlyReads(use: AnyNode, [member, around]: AnyNode[]): boolean {
  if (member.type === 'BinaryExpression') return true
  if (member.type !== 'MemberExpression' || member.object !== use) return false
  if (around.type === 'CallExpression' && around.callee === member) {
    return member.property.type === 'Identifier' && !member.computed && READING.includes(member.property.name)
  }
  if (around.type === 'AssignmentExpression') return around.right === member
  if (around.type === 'UnaryExpression') return around.operator !== 'delete'
  return !/Update|Pattern|Rest|ForIn|ForOf|Tagged/.test(around.type)
}

export function isConstantTable(program: Program, name: string, value: AnyNode): boolean {
  let constant = isFlatTable(value)
  fullAncestor(program, (node, _, ancestors) => {
    if (node.type !== 'Identifier' || !constant) return
    const outer = ancestors.slice(0, -1).reverse()
    const isDeclared = outer[0].type === 'VariableDeclarator' && outer[0].id === node
    if (node.name === 'eval' || (node.name === name && !isDeclared))
      constant = node.name === name && onlyReads(node, outer)
  })
  return constant
}
