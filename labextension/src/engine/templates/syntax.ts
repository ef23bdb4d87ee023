// Parses a template as the platform does, and rewrites its output statements as calls of `printing.ts`.
import Handlebars from 'handlebars/dist/cjs/handlebars'
import { HELPERS } from './helpers'
import { missingHelper, type Printer } from './printing'

// Handlebars takes quadratic time over deep nesting and long paths, so those are refused before it starts on them.
const MAX_LENGTH = 200_000
const MAX_DEPTH = 200

function checkSource(source: string): void {
  if (source.length > MAX_LENGTH) throw new Error(`A template can be ${MAX_LENGTH} characters long at most.`)
  let depth = 0
  for (const [mark] of source.matchAll(/\{\{~?(?:[#/]|\^(?![\s~]*}}))|[()]/g)) {
    depth = mark === ')' || mark.endsWith('/') ? Math.max(0, depth - 1) : depth + 1
    if (depth > MAX_DEPTH) throw new Error(`Blocks and parentheses can be nested ${MAX_DEPTH} deep at most.`)
  }
}

function checkPath({ parts }: hbs.AST.PathExpression): void {
  if (parts.length > MAX_DEPTH) throw new Error(`A path can be ${MAX_DEPTH} fields long at most.`)
}

type Expression = hbs.AST.Expression
type Path = hbs.AST.PathExpression
type Call = hbs.AST.MustacheStatement | hbs.AST.BlockStatement | hbs.AST.SubExpression

/** The helpers that Handlebars brings. */
const STANDARD = new Set(['each', 'if', 'unless', 'with'])

export const helperNames = () => [...STANDARD, ...HELPERS.keys()]

const isPath = (node: Expression): node is Path => node.type === 'PathExpression'

function literal(value: string | boolean, { loc }: hbs.AST.Node): Expression {
  const type = typeof value === 'string' ? 'StringLiteral' : 'BooleanLiteral'
  return { type, value, original: value, loc } as Expression
}

function pathOf(name: string, { loc }: hbs.AST.Node): Path {
  return { type: 'PathExpression', data: false, depth: 0, parts: [name], original: name, loc }
}

/** A literal at the head of a tag, as in `{{"A B"}}` or `{{0}}`, names a field. */
function headOf({ path }: Call): Path {
  if (!isPath(path)) return pathOf(String((path as hbs.AST.StringLiteral).original), path)
  checkPath(path)
  return path
}

function helperNamed(path: Path): string | undefined {
  const [name] = path.parts
  const bare = !path.data && Handlebars.AST.helpers.simpleId(path)
  return bare && (HELPERS.has(name) || STANDARD.has(name)) ? name : undefined
}

function refuse({ loc }: hbs.AST.Node, reason: string): never {
  throw new Error(`Parse error on line ${loc.start.line}: ${reason}`)
}

function parsed(source: string): hbs.AST.Program {
  try {
    return Handlebars.parseWithoutProcessing(source)
  } catch (error) {
    // The parser quotes a cut piece of the template, where a secret could stand without the name that gets it masked.
    throw new Error((error as Error).message.replace(/\n.*\n-*\^/, ''), { cause: error })
  }
}

export class ParsedTemplate {
  readonly program: hbs.AST.Program
  /** The platform's helpers and the printers that it calls. */
  readonly called = new Set<string>()
  /** What it calls that is no helper. Each fails only a record that reaches it. */
  readonly missing: string[] = []

  constructor(source: string) {
    checkSource(source)
    this.program = parsed(source)
    this.rewriteProgram(this.program)
  }

  private rewriteProgram(program: hbs.AST.Program | undefined): void {
    for (const statement of program?.body ?? []) {
      if (statement.type === 'MustacheStatement') this.rewriteOutput(statement as hbs.AST.MustacheStatement)
      else if (statement.type === 'BlockStatement') this.rewriteBlock(statement as hbs.AST.BlockStatement)
      else if (statement.type !== 'ContentStatement' && statement.type !== 'CommentStatement') {
        refuse(statement, 'partials and decorators are not supported.')
      }
    }
  }

  private rewriteBlock(block: hbs.AST.BlockStatement): void {
    // Only a raw block has no whitespace flags.
    if (!Object.hasOwn(block.openStrip, 'open')) refuse(block, 'raw blocks are not supported; write \\{{ for braces.')
    if (this.isCall(block)) this.rewriteCall(block)
    this.rewriteProgram(block.program)
    this.rewriteProgram(block.inverse)
  }

  private rewriteOutput(tag: hbs.AST.MustacheStatement): void {
    const [opened, named] = [tag.loc.start, tag.path.loc.start]
    const spaced = named.line > opened.line || named.column - opened.column > (tag.escaped ? 2 : 3)
    if (spaced && !tag.strip.open) refuse(tag, 'a space cannot follow the opening braces.')
    const [path, escaped] = [headOf(tag), literal(tag.escaped, tag)]
    if (this.isCall(tag)) {
      const call: hbs.AST.SubExpression = { ...tag, type: 'SubExpression', path }
      this.rewriteCall(call)
      this.redirect(tag, helperNamed(path) === 'jsonParse' ? '<parsed>' : '<result>', escaped, call)
    } else if (path.parts.length > 1) {
      const parent: Path = { ...path, parts: path.parts.slice(0, -1) }
      this.redirect(tag, '<nested field>', escaped, parent, literal(path.parts.at(-1)!, tag))
    } else {
      this.redirect(tag, '<field>', escaped, path, literal(path.original, tag))
    }
    tag.escaped = false
  }

  private isCall(node: Call): boolean {
    return Handlebars.AST.helpers.helperExpression(node) || helperNamed(headOf(node)) !== undefined
  }

  private rewriteCall(call: Call): void {
    const path = headOf(call)
    const name = helperNamed(path)
    if (name === undefined) {
      this.missing.push(path.original)
      return this.redirect(call, '<missing helper>', literal(path.original, call))
    }
    if (!STANDARD.has(name)) this.called.add(name)
    // The test of `#some` is written as a bare word, which would otherwise be read as a field.
    const test = call.params.at(1)
    if (name === 'some' && test) call.params[1] = literal(isPath(test) && test.original, test)
    for (const argument of [...call.params, ...(call.hash?.pairs ?? []).map(pair => pair.value)]) {
      if (argument.type === 'SubExpression') this.rewriteCall(argument as hbs.AST.SubExpression)
      else if (isPath(argument)) checkPath(argument)
    }
  }

  private redirect(node: Call, printer: Printer, ...params: Expression[]): void {
    this.called.add(printer)
    Object.assign(node, { path: pathOf(printer, node), params, hash: undefined })
  }
}

/** Why the template could not be rendered for any record that reaches all of it, or null. */
export function templateProblem(source: string): string | null {
  try {
    const [name] = new ParsedTemplate(source).missing
    return name === undefined ? null : missingHelper(name)
  } catch (error) {
    return (error as Error).message
  }
}
