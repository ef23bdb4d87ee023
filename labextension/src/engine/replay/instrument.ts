// Adds calls of the tracer to a script. Every line stays in its place. Expressions stay as they are wherever V8
// quotes them in an error, so the probes stand between statements and look at variables through closures.
import { type AnyNode, type Function as FunctionNode, parse, type Token, tokTypes } from 'acorn'
import { analyze } from 'eslint-scope'
import MagicString from 'magic-string'
import { childrenOf, isFunction, type Path, Paths } from './paths'

/** The tracer's name in instrumented code, and the start of every other name that is added. */
export const TRACER = '$celigo'

/** A place in the source that calls the tracer. */
export interface Site {
  line: number
  lastLine: number
  isStatement?: boolean
  /** What its closure gives, by position. */
  paths: Path[]
  /** How many of those are shown as values. The others only tell which record is in hand, or what was undefined. */
  shown: number
  results?: [key: string, source: string][]
  /** The last path is an array that the loop goes through in order. */
  inOrder?: boolean
}

type LoopNode = Extract<AnyNode, { type: `${'For' | 'ForIn' | 'ForOf' | 'While' | 'DoWhile'}Statement` }>

const isLoop = (node: AnyNode): node is LoopNode => /^(For|ForIn|ForOf|While|DoWhile)Statement$/.test(node.type)
const UNPROBED = ['FunctionDeclaration', 'EmptyStatement', 'BlockStatement']

/** The parts of a statement that run as it starts, without the statements inside it. */
function headOf(node: AnyNode): AnyNode[] {
  if (node.type === 'VariableDeclaration') return node.declarations
  if (node.type === 'LabeledStatement' || node.type === 'ClassDeclaration') return []
  if (node.type === 'BreakStatement' || node.type === 'ContinueStatement') return []
  const parts = childrenOf(node).filter(
    child => !/(Statement|Case|Clause|(Function|Class)Declaration)$/.test(child.type),
  )
  return parts.flatMap(part => (part.type === 'VariableDeclaration' ? part.declarations : [part]))
}

class Instrumenter {
  readonly sites: Site[] = []
  readonly output: MagicString
  private readonly paths: Paths
  private readonly arrows: number[] = []

  constructor(private readonly source: string) {
    const onToken = (token: Token) => void (token.type === tokTypes.arrow && this.arrows.push(token.end))
    const program = parse(source, { ecmaVersion: 'latest', locations: true, ranges: true, onToken })
    const { scopes } = analyze(program as never, { ecmaVersion: 2024, nodejsScope: true, optimistic: true })
    const references = scopes.flatMap(scope => scope.references).filter(each => each.resolved?.defs.length)
    const variables = references.filter(each => each.resolved!.defs[0].type !== 'FunctionName')
    this.paths = new Paths(source, new Set(variables.map(each => each.identifier)))
    this.output = new MagicString(source)
    this.statements(program.body, 0)
  }

  /** The variable that holds the tracer's frame, inside so many functions and loops. */
  private frame(depth: number): string {
    return depth === 0 ? `${TRACER}.top` : `${TRACER}${depth}`
  }

  /** Makes a site, and gives the arguments that name it: its number and its closure. */
  private site(node: AnyNode, shown: Path[] = [], others: Path[] = [], more: Partial<Site> = {}): string {
    const paths = [...shown, ...others]
    const { start, end } = node.loc!
    const number = this.sites.push({ line: start.line, lastLine: end.line, paths, shown: shown.length, ...more }) - 1
    const cases = paths.map((path, at) => `case ${at}:return[${path.code.join()}];`).join('')
    return cases ? `${number},${TRACER}At=>{switch(${TRACER}At){${cases}}}` : `${number}`
  }

  private wrap(node: AnyNode, before: string, after: string, inside: () => void): void {
    this.output.appendRight(node.start, before)
    inside()
    this.output.appendLeft(node.end, after)
  }

  private statements(body: AnyNode[], depth: number): void {
    for (const node of body) if (!('directive' in node)) this.statement(node, depth, false)
  }

  /** The probe that counts a statement's line. */
  private reached(node: AnyNode, head: AnyNode[], depth: number): string {
    const { paths, results } = this.paths.reads(head)
    const lastLine = Math.max(node.loc!.start.line, ...head.map(part => part.loc!.end.line))
    const isChoice = node.type === 'IfStatement' || node.type === 'SwitchStatement'
    const site = this.site(node, isChoice ? paths : [], isChoice ? [] : paths, { isStatement: true, lastLine, results })
    return `${TRACER}.at(${this.frame(depth)},${site});`
  }

  /** A statement that stands `alone`, as the body of an `if` can, gets braces. */
  private statement(node: AnyNode, depth: number, alone: boolean): void {
    if (UNPROBED.includes(node.type)) return this.visit(node, depth)
    const head = headOf(node)
    const assigns = node.type === 'VariableDeclaration' || node.type === 'ExpressionStatement'
    const written = assigns ? head.flatMap(part => this.paths.writes(part)) : []
    let before = this.reached(node, head, depth)
    if (node.type === 'ReturnStatement' && !node.argument) before += `${TRACER}.leave(${this.frame(depth)});`
    const after = written.length > 0 ? `;${TRACER}.set(${this.frame(depth)},${this.site(node, written)});` : ';'
    this.wrap(node, alone ? `{${before}` : before, alone ? `${after}}` : after, () => this.visit(node, depth))
  }

  /** Passes an expression's value through a method of the tracer. */
  private through(method: string, node: AnyNode, depth: number, place = node): void {
    this.wrap(node, ` ${TRACER}.${method}(${this.frame(depth)},${this.site(place)},(`, '))', () =>
      this.visit(node, depth),
    )
  }

  private visit(node: AnyNode, depth: number): void {
    if (isFunction(node)) return this.function(node as FunctionNode, depth)
    if (isLoop(node)) return this.loop(node, depth)
    switch (node.type) {
      case 'BlockStatement':
      case 'StaticBlock':
        return this.statements(node.body, depth)
      case 'SwitchCase':
        if (node.test) this.visit(node.test, depth)
        return this.statements(node.consequent, depth)
      case 'IfStatement':
        this.through('branch', node.test, depth, node)
        for (const way of [node.consequent, node.alternate]) if (way) this.statement(way, depth, true)
        return
      case 'ConditionalExpression':
        this.through('branch', node.test, depth)
        return [node.consequent, node.alternate].forEach(way => this.visit(way, depth))
      case 'ReturnStatement':
        return node.argument ? this.through('result', node.argument, depth, node) : undefined
      case 'WithStatement':
        this.visit(node.object, depth)
        return this.statement(node.body, depth, true)
      case 'LabeledStatement':
        // Nothing may come between a label and its loop.
        if (isLoop(node.body) || node.body.type === 'LabeledStatement') return this.visit(node.body, depth)
        return this.statement(node.body, depth, true)
      case 'CatchClause': {
        const site = this.site(node, this.paths.targets(node.param ?? null))
        this.output.appendLeft(node.body.start + 1, `${TRACER}.set(${this.frame(depth)},${site});`)
        break
      }
      case 'TryStatement':
        if (node.finalizer) this.output.appendRight(node.finalizer.end - 1, `;${TRACER}.resume(${this.frame(depth)})`)
    }
    // A shorthand property has one node as both key and value.
    for (const child of new Set(childrenOf(node))) this.visit(child, depth)
  }

  private loop(node: LoopNode, depth: number): void {
    const { paths } = this
    for (const child of childrenOf(node)) if (child !== node.body) this.visit(child, depth)
    let site: string
    if ('left' in node) {
      const array = node.type === 'ForOfStatement' ? paths.of(node.right) : undefined
      site = this.site(node, paths.targets(node.left), array ? [array] : [], { inOrder: Boolean(array) })
    } else if (node.type === 'ForStatement' && node.update) {
      site = this.site(node, paths.writes(node.update))
    } else {
      site = this.site(node, paths.reads(node.test ? [node.test] : []).paths)
    }
    const turn = `{const ${this.frame(depth + 1)}=${TRACER}.turn(${this.frame(depth)},${site});`
    this.wrap(node.body, turn, '}', () => this.statement(node.body, depth + 1, false))
  }

  /** A parameter that is taken apart has no name. So its record is found among the arguments that `map` gives. */
  private firstArgument({ type, params }: FunctionNode): Path[] {
    if (params[0]?.type !== 'ObjectPattern') return []
    const path = (...code: string[]) => [{ names: [], line: 0, code }]
    if (type !== 'ArrowFunctionExpression') return path('arguments', '"0"')
    const [last, rest] = [params.at(-1)!, `${TRACER}Rest`]
    const isCallback = params.length === 1 || (params.length === 2 && last.type === 'Identifier')
    if (!isCallback || !/^\s*,?\s*\)/.test(this.source.slice(last.end))) return []
    const comma = /^\s*,/.exec(this.source.slice(last.end))
    this.output.appendRight(last.end + (comma?.[0].length ?? 0), `${comma ? '' : ','}...${rest}`)
    return last.type === 'Identifier' ? path(rest, '"0"', `[${last.name}]`) : path(rest, '"1"', `[${rest},"0"]`)
  }

  private function(node: FunctionNode, depth: number): void {
    const { body, params } = node
    for (const param of params) this.visit(param, depth)
    const frame = this.frame(depth + 1)
    const site = this.site(
      node as AnyNode,
      params.flatMap(each => this.paths.targets(each)),
      this.firstArgument(node),
    )
    const enter = `const ${frame}=${TRACER}.enter(${site});`
    if (body.type === 'BlockStatement') {
      const directive = body.body.findLast(each => 'directive' in each)
      this.output.appendLeft(directive?.end ?? body.start + 1, `;${enter}`)
      this.statements(body.body, depth + 1)
      this.output.appendRight(body.end - 1, `;${TRACER}.leave(${frame})`)
    } else {
      const arrow = this.arrows.findLast(end => end <= body.start)!
      this.output.appendLeft(arrow, `{${enter}${this.reached(body, [body], depth + 1)}return(`)
      this.through('result', body, depth + 1)
      this.output.appendLeft(node.end, ')}')
    }
  }
}

export function instrument(source: string): { code: string; sites: Site[] } {
  const { output, sites } = new Instrumenter(source)
  return { code: output.toString(), sites }
}
