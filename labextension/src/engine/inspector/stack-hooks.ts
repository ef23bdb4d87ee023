import type { AnyNode, Program } from 'acorn'
import { full } from 'acorn-walk'

function keyOf(key: AnyNode, computed: boolean): string {
  if (key.type === 'Literal') return String(key.value)
  return key.type === 'Identifier' && !computed ? key.name : '?'
}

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
