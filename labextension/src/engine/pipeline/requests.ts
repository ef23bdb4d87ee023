// Compiles one HTTP operation or SQL statement of a step, and gives each template the record that it sees.
import type { Entry } from './entry'
import { type Environment, rootOf } from './environment'
import { asText, isObject, type Json, type JsonObject, put, stringify } from './json'
import type { Operation, StagePlan } from './plan'

type RequestShape = StagePlan<'request' | 'sourceRequest'>

/** Renders the request for a batch of records; for a source, for none. */
type Render = (entries: Entry[]) => JsonObject

const sourceOf = (entry: Entry) => entry.source.read()
const mappedOf = (entry: Entry) => entry.current.read()

function fieldsFor(records: Json[], shape: RequestShape, { step }: Environment): JsonObject {
  if (step.kind === 'source') return step.delta ? {} : { lastExportDateTime: '', currentExportDateTime: '' }
  if (shape.batchSize !== 1) return { batch_of_records: records.map(rootOf), data: records }
  return { ...rootOf(records[0]), data: step.kind === 'import' ? records : records[0] }
}

/** Without a template, the body is the record itself. */
function plainBody(records: Json[], shape: RequestShape): string {
  const [first] = records
  if (shape.bodyPlace !== 'form' || !isObject(first)) return stringify(shape.batchSize === 1 ? first : records)
  const encoded = (value: Json) => encodeURIComponent(asText(value ?? '').toWellFormed())
  return Object.entries(first)
    .map(pair => pair.map(encoded).join('='))
    .join('&')
}

export function compileOperation(operation: Operation, shape: RequestShape, environment: Environment): Render {
  const fields = (records: Json[]) => fieldsFor(records, shape, environment)
  if (operation.sql !== null) {
    const sql = environment.template(operation.sql, 'sql')
    return entries => ({ sql: sql(fields(entries.map(mappedOf)), entries[0]) })
  }
  const { method, sendsRecord } = operation
  const uri = environment.template(operation.uri, 'uri')
  const body = operation.body === null ? null : environment.template(operation.body, shape.bodyPlace)
  const headers = shape.headers.map(([name, value]) => [name, environment.template(value, 'header')] as const)
  return entries => {
    const [first] = entries
    const request: JsonObject = { method, uri: '', headers: {}, body: null }
    const unmapped = { ...fields(entries.map(sourceOf)), request }
    request.uri = uri(unmapped, first)
    if (body) request.body = body({ ...fields(entries.map(shape.sendsMapped ? mappedOf : sourceOf)), request }, first)
    else if (sendsRecord) request.body = plainBody(entries.map(mappedOf), shape)
    // Headers come last, so that one can sign the rest.
    for (const [name, render] of headers) put(request.headers as JsonObject, name, render(unmapped, first))
    return request
  }
}
