// Runs a JS Mapper's statement, once or for each row, until it fails.
import '../../engine/utc'
import { isObject, type Json, type JsonObject, kindOf, parse, stringify } from '../../engine/pipeline/json'
import { follow } from '../../engine/pipeline/lineage'
import { recordText } from '../../engine/pipeline/scripts/results'
import { firstKeyOf } from '../../engine/pipeline/trace-key'
import { asExecute, recordsOf, restartClock, type Setup, takeRecords, report, reportJson } from '../journal'
import { checkedRow, InvalidOutput, type Schema } from './schema'
import { compile, type Statement } from './statement'

export { connect, memory } from '../../engine/pipeline/host'
export { journal } from '../journal'

interface MapperSetup extends Setup {
  bulk: boolean
  hasInput: boolean
  schema: Schema | null
  keyField: string | null
  /** The predefined variables other than the inputs. */
  variables: JsonObject
}

/** The rows of a result as JSON text: all of them, or a throw. */
function rowTexts(rows: unknown, schema: Schema | null): string[] {
  if (!Array.isArray(rows)) throw new InvalidOutput(`The result must be an array of objects, not ${kindOf(rows)}.`)
  return Array.from(rows, (row: unknown, at) => {
    restartClock()
    const text = isObject(row) ? recordText(row) : undefined
    if (text?.[0] !== '{') throw new InvalidOutput(`Row ${at + 1} of the result must be an object, not ${kindOf(row)}.`)
    return schema ? stringify(checkedRow(parse(text) as JsonObject, schema, `Row ${at + 1} of the result`)) : text
  })
}

/** Calls the statement once, and says whether it succeeded. `first` is the number of the first of `rows`. */
function call(
  statement: Statement,
  { bulk, keyField, schema }: MapperSetup,
  rows: Json[] | null,
  first: number,
): boolean {
  // Taken now, as the script may reorder the array or change a key.
  const traced = (object: unknown) => {
    const key = firstKeyOf(object as Json, keyField)
    return { object, key: () => key }
  }
  const given = bulk && rows ? rows.map(traced) : null
  const write = (result: unknown) => {
    const texts = rowTexts(result, schema)
    const origins = given && follow(given, (result as unknown[]).map(traced)).origins
    texts.forEach((text, at) => {
      restartClock()
      reportJson('output', origins ? origins[at] : rows ? first : undefined, text)
    })
  }
  takeRecords(rows?.length ?? 0)
  const failure = statement(rows, write)
  if (failure === undefined) return true
  let { message } = failure
  try {
    if (failure.outputData !== undefined && failure.outputData !== null) write(failure.outputData)
  } catch (thrown) {
    message += ` And outputData cannot be the output. ${(thrown as Error).message}`
  }
  report(failure.kind, failure.line, message)
  return false
}

export const execute = asExecute((setup: MapperSetup) => {
  const variables = Object.entries(setup.variables).map(([name, value]) => [name, stringify(value)] as const)
  for (let input = 1; input < setup.sizes.length; input++) {
    const name = `inputData${input + 1}`
    if (!(name in setup.variables)) variables.push([name, stringify([...recordsOf(setup, input)])])
  }
  const statement = compile(setup.code, new Map(variables))
  if (!statement) return
  if (!setup.hasInput || setup.bulk)
    return void call(statement, setup, setup.hasInput ? [...recordsOf(setup, 0)] : null, 0)
  let number = 0
  for (const row of recordsOf(setup, 0)) if (!call(statement, setup, [row], number++)) return
})
