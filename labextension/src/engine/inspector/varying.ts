// Whether a script could give another result for the same input. When in doubt, it could.
import type { AnyNode, Program } from 'acorn'
import { full } from 'acorn-walk'
import { nameOf } from './top-level'

/** They read the clock or chance, run code later, hold state, or can reach something that does. */
const VARYING = new Set(
  `Date Math Temporal Intl Promise Atomics WeakRef FinalizationRegistry WebAssembly eval Function globalThis`.split(
    ' ',
  ),
)
const VARYING_MEMBERS = new Set(['now', 'random', 'callee', 'fromAsync'])

/** The `Date` of `new Date(text)` or `x instanceof Date`, or the `Math` of `Math.round`. */
function steadyUse(node: AnyNode): AnyNode | undefined {
  const isNamed = (each: AnyNode, ...names: string[]) => each.type === 'Identifier' && names.includes(each.name)
  if (node.type === 'BinaryExpression' && node.operator === 'instanceof') return node.right
  if (node.type === 'NewExpression' && isNamed(node.callee, 'Date')) {
    return node.arguments.some(each => each.type !== 'SpreadElement') ? node.callee : undefined
  }
  if (node.type === 'MemberExpression' && isNamed(node.object, 'Date', 'Math')) {
    return nameOf(node.property, node.computed) === undefined ? undefined : node.object
  }
}

export function mayVary(program: Program): boolean {
  const suspects: AnyNode[] = []
  const cleared = new Set<AnyNode | undefined>()
  full(program, node => {
    cleared.add(steadyUse(node))
    const isSuspect =
      (node.type === 'Identifier' && VARYING.has(node.name)) ||
      (node.type === 'MemberExpression' && VARYING_MEMBERS.has(nameOf(node.property, node.computed) ?? '')) ||
      ['ThisExpression', 'ImportExpression'].includes(node.type) ||
      ('async' in node && node.async)
    if (isSuspect) suspects.push(node)
  })
  return suspects.some(node => !cleared.has(node))
}
