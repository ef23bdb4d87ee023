// V8 is embedded without ES modules, so `import` and `export` are blanked out, keeping every line in place.
import type { AnyNode, Identifier, ImportDeclaration, Literal, Node, Program } from 'acorn'
import { full } from 'acorn-walk'
import type { ModuleImport } from '../pipeline/plan'

export class Problem extends Error {
  readonly line: number
  readonly column: number

  constructor(message: string, at: Node) {
    super(message)
    this.line = at.loc!.start.line
    this.column = at.loc!.start.column
  }
}

const nameOf = (node: Identifier | Literal) => (node.type === 'Identifier' ? node.name : String(node.value))

function importsOf(node: ImportDeclaration): ModuleImport[] {
  const module = nameOf(node.source).replace(/(?<=.)@[\d.]+$/, '')
  const line = node.loc!.start.line
  if (node.specifiers.length === 0) return [{ module, line, local: null, member: null }]
  return node.specifiers.map(specifier => {
    const member = specifier.type === 'ImportSpecifier' ? nameOf(specifier.imported) : 'default'
    const whole = member === 'default' || member === module
    return { module, line, local: specifier.local.name, member: whole ? null : member }
  })
}

const isRequire = (node: AnyNode | null | undefined) =>
  node?.type === 'CallExpression' && node.callee.type === 'Identifier' && node.callee.name === 'require'

function refuseOtherLoading(program: Program): void {
  const advice = "write `import name from 'module'` at the top of the script"
  const topLevel = new Set<AnyNode>(program.body)
  full(program, node => {
    if (node.type === 'ImportExpression') throw new Problem(`import() is not available: ${advice}`, node)
    if (node.type === 'MetaProperty' && node.meta.name === 'import') {
      throw new Problem('import.meta is not available', node)
    }
    if (node.type === 'ExportAllDeclaration' || (node.type === 'ExportNamedDeclaration' && node.source)) {
      throw new Problem(`A script cannot re-export a module: ${advice}`, node)
    }
    if (/^(Import|Export\w+)Declaration$/.test(node.type) && !topLevel.has(node)) {
      throw new Problem("SyntaxError: 'import' and 'export' may only appear at the top level", node)
    }
    if (node.type === 'VariableDeclaration' && topLevel.has(node)) {
      const loader = node.declarations.find(declaration => isRequire(declaration.init))
      if (loader) throw new Problem(`require() is not available: ${advice}`, loader)
    }
  })
}

export function unwrapModule(source: string, program: Program) {
  refuseOtherLoading(program)
  const imports: ModuleImport[] = []
  const aliases: (readonly [exported: string, local: string])[] = []
  let code = ''
  // The semicolon keeps the statements on either side apart.
  const blank = (start: number, end: number) => {
    const spaces = source.slice(start + 1, end).replace(/[^\r\n\u2028\u2029]/g, ' ')
    code += source.slice(code.length, start) + ';' + spaces
  }
  for (const node of program.body) {
    if (node.type === 'ImportDeclaration') {
      imports.push(...importsOf(node))
      blank(node.start, node.end)
    } else if (node.type === 'ExportNamedDeclaration') {
      aliases.push(...node.specifiers.map(each => [nameOf(each.exported), nameOf(each.local)] as const))
      blank(node.start, node.declaration?.start ?? node.end)
    } else if (node.type === 'ExportDefaultDeclaration') {
      if (node.declaration.type !== 'FunctionDeclaration' || !node.declaration.id) {
        throw new Problem('A hook is wired by its name: write `function name(options) {...}`', node)
      }
      blank(node.start, node.declaration.start)
    }
  }
  return { code: code + source.slice(code.length), imports, aliases }
}
