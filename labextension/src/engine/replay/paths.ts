// The variables and fields that a statement reads and writes, as paths that can be looked at without running code.
import type { AnyNode, MemberExpression } from 'acorn'

export interface Path {
  /** The source of the variable, then of each longer part: `order`, `order.shipTo`, `order.shipTo.city`. */
  names: string[]
  line: number
  /** Source that gives the variable's value, then each key. A computed key is such an array itself. */
  code: string[]
  /** It ends in a method that is called. */
  called?: boolean
}

const MUTATORS = new Set(['push', 'unshift', 'pop', 'shift', 'splice', 'sort', 'reverse', 'set', 'add', 'delete'])

const isNode = (value: unknown): value is AnyNode => typeof (value as AnyNode | null)?.type === 'string'
export const childrenOf = (node: AnyNode) => Object.values(node).flat().filter(isNode)
export const isFunction = (node: AnyNode) => /Function(Expression|Declaration)$/.test(node.type)

export class Paths {
  constructor(
    private readonly source: string,
    /** The identifiers that name a variable of the script, and not a built-in or an import. */
    private readonly variables: Set<unknown>,
  ) {}

  text(node: AnyNode): string {
    return this.source.slice(node.start, node.end).replace(/\s+/g, ' ')
  }

  of(node: AnyNode): Path | undefined {
    if (node.type === 'ChainExpression') return this.of(node.expression)
    if (node.type === 'Identifier' || node.type === 'ThisExpression') {
      return { names: [this.text(node)], line: node.loc!.start.line, code: [this.text(node)] }
    }
    if (node.type !== 'MemberExpression') return undefined
    const [parent, key] = [this.of(node.object), this.key(node)]
    return parent && key
      ? { ...parent, names: [...parent.names, this.text(node)], code: [...parent.code, key] }
      : undefined
  }

  private key({ property, computed }: MemberExpression): string | undefined {
    if (property.type === 'Identifier' && !computed) return JSON.stringify(property.name)
    // A line separator in the inserted code would move every line after it.
    if (property.type === 'Literal') return JSON.stringify(String(property.value)).replace(/[\u2028\u2029]/g, '')
    const path = this.of(property)
    return path && `[${path.code.join()}]`
  }

  private isOwn(node: AnyNode): boolean {
    if (node.type === 'MemberExpression') return this.isOwn(node.object)
    return node.type === 'ThisExpression' || this.variables.has(node)
  }

  /** Calls `visit` on each expression, outer ones first, but not inside functions. True from it ends the descent. */
  private walk(roots: AnyNode[], visit: (node: AnyNode) => boolean | void): void {
    for (const node of roots) {
      if (!isFunction(node) && node.type !== 'ClassExpression' && !visit(node)) this.walk(childrenOf(node), visit)
    }
  }

  /** With `results`: for each field that is read from something else than a path, its name and that source. */
  reads(roots: AnyNode[]): { paths: Path[]; results: [key: string, source: string][] } {
    const paths = new Map<string, Path>()
    const results: [string, string][] = []
    const callees = new Set<AnyNode>()
    this.walk(roots, node => {
      if (node.type === 'CallExpression') callees.add(node.callee)
      const path = this.isOwn(node) && this.of(node)
      if (path) paths.set(path.names.at(-1)!, { ...path, called: callees.has(node) })
      else if (node.type === 'MemberExpression') results.push([this.text(node.property), this.text(node.object)])
      return Boolean(path)
    })
    return { paths: [...paths.values()], results }
  }

  /** What a pattern, or the left side of an assignment, gives values to. */
  targets(node: AnyNode | null): Path[] {
    switch (node?.type) {
      case undefined:
        return []
      case 'VariableDeclaration':
        return node.declarations.flatMap(each => this.targets(each.id))
      case 'ObjectPattern':
        return node.properties.flatMap(each => this.targets(each.type === 'Property' ? each.value : each))
      case 'ArrayPattern':
        return node.elements.flatMap(each => this.targets(each))
      case 'RestElement':
        return this.targets(node.argument)
      case 'AssignmentPattern':
        return this.targets(node.left)
      default:
        return [this.of(node!) ?? []].flat()
    }
  }

  writes(root: AnyNode): Path[] {
    const changed: AnyNode[] = []
    this.walk([root], node => {
      if (node.type === 'VariableDeclarator' && node.init && !isFunction(node.init)) changed.push(node.id)
      if (node.type === 'AssignmentExpression' && !isFunction(node.right)) changed.push(node.left)
      if (node.type === 'UpdateExpression') changed.push(node.argument)
      if (node.type === 'UnaryExpression' && node.operator === 'delete' && node.argument.type === 'MemberExpression') {
        changed.push(node.argument.object)
      }
      if (node.type === 'CallExpression' && node.callee.type === 'MemberExpression') {
        if (MUTATORS.has(this.text(node.callee.property)) && this.isOwn(node.callee)) changed.push(node.callee.object)
        if (this.text(node.callee) === 'Object.assign') changed.push(...node.arguments.slice(0, 1))
      }
    })
    return [...new Map(changed.flatMap(node => this.targets(node)).map(path => [path.names.at(-1), path])).values()]
  }
}
