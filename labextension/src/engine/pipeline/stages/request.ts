// The stages `request` and `sourceRequest` render what a step would send. It is shown, and never sent.
import { Entry } from '../entry'
import { type Environment, rootOf } from '../environment'
import { errorOf, Fault, shortened } from '../fault'
import { asText, isObject, type Json, type JsonObject, parse, put, stringify, valueAt } from '../json'
import type { Operation, StagePlan } from '../plan'
import { Snapshot } from '../snapshot'
import type { Stage } from '../visit'
import { eachUnsent, failUnsent, withoutSkipped } from './submit'

type RequestShape = StagePlan<'request' | 'sourceRequest'>

/** Renders the request for a batch of records; for a source, for none. */
type Render = (entries: Entry[]) => JsonObject

const sourceOf = (entry: Entry) => entry.source.read()
const mappedOf = (entry: Entry) => entry.current.read()

function fieldsFor(records: Json[], shape: RequestShape, environment: Environment): JsonObject {
  const { step } = environment
  if (step.kind === 'source') return step.delta ? {} : { lastExportDateTime: '', currentExportDateTime: '' }
  if (shape.batchSize !== 1) return { batch_of_records: records.map(rootOf), data: records }
  const [record] = records
  if (step.kind === 'import') return { ...rootOf(record), data: records }
  const exportStartTime = valueAt(step.variables, ['job', 'startedAt'])!
  return environment.withBareNames(record, { ...rootOf(record), data: record, exportStartTime })
}

function parsedJson(text: string, isTried: boolean): Json {
  try {
    return parse(text) as Json
  } catch {
    throw Fault.of({
      code: 'invalid_json',
      message: 'An invalid JSON is sent in the request.body',
      source: 'application',
      ...(isTried && { rendered: shortened(text) }),
    })
  }
}

/** The rendered body as it is sent. GraphQL's `variables` are stored as text, and go out as an object. */
function checkedBody(text: string, { parsedAs }: Operation, isTried: boolean): string {
  if (parsedAs === null || text.trim() === '') return text
  const body = parsedJson(text, isTried)
  if (parsedAs === 'json' || !isObject(body) || typeof body.variables !== 'string') return text
  return stringify({
    ...body,
    variables: body.variables.trim() === '' ? undefined : parsedJson(body.variables, isTried),
  })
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

/** Compiles one HTTP operation or SQL statement, and gives each of its templates the record that it sees. */
function compileOperation(operation: Operation, shape: RequestShape, environment: Environment): Render {
  const fields = (records: Json[]) => fieldsFor(records, shape, environment)
  if (operation.sql !== null) {
    const sql = environment.template(operation.sql, 'sql')
    return entries => ({ sql: sql(fields(entries.map(mappedOf)), entries[0]) })
  }
  const { method, sendsRecord } = operation
  const uri = environment.template(operation.uri, 'uri')
  const body = operation.body === null ? null : environment.template(operation.body, shape.bodyPlace)
  const headers = shape.headers.map(([name, value]) => [name, environment.template(value, 'header')] as const)
  // An import's URI may name the record's fields as older flows do: bare, or under `0`.
  const takesOldNames = environment.step.kind === 'import' && shape.batchSize === 1 && operation.uri.includes('{{')
  const withOldNames = (named: JsonObject, record: Json) => environment.withBareNames(record, { ...named, 0: record })
  return entries => {
    const [first] = entries
    const request: JsonObject = { method, uri: '', headers: {}, body: null }
    const unmapped = { ...fields(entries.map(sourceOf)), request }
    request.uri = uri(takesOldNames ? withOldNames(unmapped, sourceOf(first)) : unmapped, first)
    if (body) {
      const sent = { ...fields(entries.map(shape.sendsMapped ? mappedOf : sourceOf)), request }
      request.body = checkedBody(body(sent, first), operation, Boolean(environment.run.plan.tried))
    } else if (sendsRecord) request.body = plainBody(entries.map(mappedOf), shape)
    // Headers come last, so that one can sign the rest.
    for (const [name, render] of headers) put(request.headers as JsonObject, name, render(unmapped, first))
    return request
  }
}

export function request(plan: StagePlan<'request'>, environment: Environment): Stage {
  const operations = plan.operations.map(operation => compileOperation(operation, plan, environment))
  const { answered } = environment.run.state
  const choose = (entry: Entry) =>
    operations.length === 1 ? 0 : plan.operations.findIndex(each => each.updates === environment.exists(entry))
  return {
    run(visit) {
      const batches: { operation: number; entries: Entry[] }[] = []
      const filling: Entry[][] = []
      eachUnsent(visit, withoutSkipped(visit, plan.skip, environment), entry => {
        const operation = (entry.operation = Math.max(0, choose(entry)))
        if (!filling[operation] || filling[operation].length === plan.batchSize) {
          batches.push({ operation, entries: (filling[operation] = []) })
        }
        filling[operation].push(entry)
      })
      for (const { operation, entries } of batches) {
        let rendered: Snapshot | null = null
        try {
          if (!plan.once || !answered[plan.slot]) rendered = Snapshot.of(operations[operation](entries))
          answered[plan.slot] = 1
        } catch (thrown) {
          for (const entry of entries) failUnsent(visit, entry, errorOf(thrown))
          continue
        }
        entries.forEach((entry, at) => {
          if (at === 0 && rendered) visit.event(entry, entry.current, rendered)
          else visit.absorb(entry)
        })
      }
    },
  }
}

/** A source's first request. Its data is bound whatever this says, so a failure is a finding. */
export function sourceRequest(plan: StagePlan<'sourceRequest'>, environment: Environment): Stage {
  const render = compileOperation(plan.operations[0], plan, environment)
  return {
    runsEmpty: true,
    run(visit) {
      let rendered: Snapshot
      try {
        rendered = Snapshot.of(render([]))
      } catch (thrown) {
        rendered = Snapshot.of({ error: errorOf(thrown).message })
        visit.finding('source-request-fails', 0)
      }
      visit.added()
      visit.event(new Entry(-1, '', rendered), null, rendered)
    },
  }
}
