// Makes a function of a statement, with its predefined variables and its log.
import type { AnyNode, Program } from 'acorn'
import { full } from 'acorn-walk'
import { changeableBuiltIns } from '../../engine/inspector/built-ins'
import { type Json, parse } from '../../engine/pipeline/json'
import { display } from '../../engine/pipeline/scripts/display'
import { callScript, Sandbox, withEngineCalls } from '../../engine/pipeline/scripts/sandbox'
import { report } from '../journal'
import { evaluated, lineOf, parsed } from '../source'
import { InvalidOutput } from './schema'

export interface Failure {
  kind: 'script_error' | 'invalid_output'
  message: string
  line?: string
  outputData: unknown
}

/** Calls the user's code and passes its result to `write`, or gives how it failed. */
export type Statement = (inputData: Json[] | null, write: (result: unknown) => void) => Failure | undefined

/** A value as Integray logs it, which is how .NET prints it. */
function logged(value: unknown): string {
  if (value === undefined || value === null) return ''
  if (typeof value === 'boolean') return value ? 'True' : 'False'
  if (Array.isArray(value)) return 'System.Object[]'
  const isPlain = typeof value === 'object' && !(value instanceof Date)
  return isPlain ? 'System.Dynamic.ExpandoObject' : value instanceof Date ? value.toISOString() : display(value)
}

/** The lines on which a `return` ends by itself, cut off from the value on the next. */
function cutReturns(code: string, program: Program): number[] {
  const lines = new Set<number>()
  const isCut = (node: AnyNode) => node.type === 'ReturnStatement' && code.slice(node.start, node.end) === 'return'
  full(program, node => {
    if (isCut(node) && /^(\s|\/\/.*\n)*\[/.test(code.slice(node.end, node.end + 200))) lines.add(node.loc!.start.line)
    const body = node.type === 'SwitchCase' ? node.consequent : 'body' in node ? node.body : null
    if (!Array.isArray(body)) return
    body.forEach((each, at) => {
      if (isCut(each) && /^(Expression|Block)Statement$/.test(body[at + 1]?.type)) lines.add(each.loc!.start.line)
    })
  })
  return [...lines]
}

/** Compiles a statement, or refuses it. `variables` are JSON text, so that each call gets its own copy. */
export function compile(code: string, variables: Map<string, string>): Statement | undefined {
  const program = parsed(code, { allowReturnOutsideFunction: true })
  if (!program) return
  const cut = cutReturns(code, program)
  for (const line of cut) report('finding', 'return-before-newline', { line: String(line) })
  const strict = program.body.some(node => 'directive' in node && node.directive === 'use strict')
  // `outputData` is read from inside the body, where it may be the script's own `let`.
  const body = evaluated(
    `(function (${['inputData', 'log', '$expose', ...variables.keys(), 'outputData'].join()}) { return (function () {` +
      `${strict ? '"use strict";' : ''}$expose(() => outputData);${code}\n})() })`,
  ) as (...values: unknown[]) => unknown
  const builtIns = changeableBuiltIns(program)

  const statement: Statement = (inputData, write) => {
    let failure: Failure | undefined
    let exposed: () => unknown
    const fail = (kind: Failure['kind'], message: string, thrown: unknown) => {
      if (failure) return
      failure = { kind, message, line: lineOf(thrown), outputData: undefined }
      try {
        failure.outputData = exposed()
      } catch {
        // It failed before reaching its own `let outputData`.
      }
    }
    const at = (level: string) => (value: unknown) => {
      // A script that catches the abort has still been aborted.
      if (!failure) report('log', level, logged(value))
      if (level === 'ERROR') fail('script_error', logged(value), new Error())
      if (failure) throw new Error(failure.message)
    }
    const log = withEngineCalls({
      trace: at('TRACE'),
      debug: at('DEBUG'),
      info: at('INFO'),
      warn: at('WARN'),
      error: at('ERROR'),
    })
    try {
      const copies = Array.from(variables.values(), text => parse(text))
      const result = callScript(body.bind(null, inputData, log, (read: () => unknown) => (exposed = read), ...copies))
      if (failure) return failure
      if (result !== undefined && result !== null) write(result)
      else if (cut.length === 0) report('finding', 'mapper-returned-nothing', { records: inputData?.length || 1 })
    } catch (thrown) {
      if (thrown instanceof InvalidOutput) fail('invalid_output', thrown.message, null)
      else fail('script_error', display(thrown), thrown)
    }
    return failure
  }
  // Neither its globals nor its changes to built-ins may reach the next row.
  return (inputData, write) => new Sandbox(builtIns).run(() => statement(inputData, write))
}
