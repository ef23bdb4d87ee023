// What a response counts as: by its status and errors, and by the rules that an HTTP step has for its body.
import { type RecordError, reportedErrors, shortened } from './fault'
import { asText, isEmpty, isObject, type Json, type JsonObject, valueAt } from './json'
import type { BodyPath, ResponseRules } from './plan'

/** The rule that failed a body, and its error. */
export interface Judgement {
  rule: BodyPath
  /** The status that the body came with. */
  status: number
  error: RecordError
}

export const isFailing = (status: Json | undefined) => !(Number(status ?? 200) >= 200 && Number(status ?? 200) < 300)

/** Errors come first: `ignored` beside them does not excuse them. */
export function outcomeOf(response: JsonObject, rules?: ResponseRules | null) {
  const errors = reportedErrors(response.errors)
  const ignored = errors.length === 0 && response.ignored === true
  if (errors.length === 0 && !ignored && isFailing(response.statusCode)) {
    errors.push(statusError(Number(response.statusCode), response._json, rules))
  }
  return { errors, ignored }
}

/** The errors of a response, each with what decides whether it is retried unasked. */
export function classified(errors: RecordError[], response: JsonObject): RecordError[] {
  return errors.map((error, at) => ({
    ...error,
    status: response.statusCode,
    classification: valueAt(response.errors, [`${at}`, 'classification']),
  }))
}

/** An empty list is nothing too, as in `{"errors": []}`. */
const isNothing = (value: Json | undefined) => isEmpty(value) || (Array.isArray(value) && value.length === 0)

/** The one resource that a body holds at `resourcePath`: a responder answers record by record. */
function resourceIn(body: Json | undefined, { resource }: ResponseRules): Json | undefined {
  return resource ? [valueAt(body, resource.keys)].flat()[0] : undefined
}

function read(body: Json | undefined, path: BodyPath, rules: ResponseRules): Json | undefined {
  const value = valueAt(body, path.keys)
  return value === undefined ? valueAt(resourceIn(body, rules), path.keys) : value
}

function statusError(status: number, body: Json | undefined, rules?: ResponseRules | null): RecordError {
  const reason = rules?.error ? read(body, rules.error, rules) : undefined
  const said = isNothing(reason) ? body : reason
  return { code: `${status}`, message: shortened(asText(said ?? `Status ${status}`)) }
}

const matches = (value: Json | undefined, { values }: BodyPath) =>
  values.length === 0 ? !isNothing(value) : value !== undefined && values.includes(asText(value))

/** Puts the body of a response that succeeded to `failPath`, and then to `successPath`. */
export function judgeBody(body: Json, status: number, rules: ResponseRules): Judgement | undefined {
  const { fail, success } = rules
  if (fail && matches(read(body, fail, rules), fail)) {
    return { rule: fail, status, error: statusError(status, body, rules) }
  }
  if (!success) return
  const value = read(body, success, rules)
  if (matches(value, success)) return
  const found = value === undefined ? 'undefined' : asText(value)
  const message = `response failed using path: "${success.text}". Value found: "${found}". Response body: ${asText(body)}`
  return { rule: success, status, error: { code: 'response_failure', message: shortened(message) } }
}

function idIn(body: Json, rules: ResponseRules): Json | undefined {
  const paths = rules.id ? [rules.id.keys] : [['id'], ['_id']]
  const holders = [resourceIn(body, rules), body]
  return holders.flatMap(holder => paths.map(path => valueAt(holder, path))).find(id => !isNothing(id))
}

/** Applies an import's rules to a response that succeeded. It gains its id or, if a rule fails it, the error. */
export function judgeResponse(response: JsonObject, rules: ResponseRules): Judgement | undefined {
  if (outcomeOf(response).errors.length > 0) return
  const [body, status] = [response._json, Number(response.statusCode)]
  const id = idIn(body, rules)
  if (id === undefined) delete response.id
  else response.id = id
  let judgement = judgeBody(body, status, rules)
  if (!judgement && rules.id && id === undefined) {
    const message = shortened(`could not extract id using path: "${rules.id.text}". Response body: ${asText(body)}`)
    judgement = { rule: rules.id, status, error: { code: 'missing_id', message } }
  }
  if (judgement) Object.assign(response, { statusCode: 422, errors: [judgement.error] })
  return judgement
}

/** Whether a lone object that a lookup's function returned is a whole body, and not one of the records in it. */
export function isBody(object: Json, { resource, fail, success }: ResponseRules): boolean {
  return !resource || [resource, fail, success].some(path => path && valueAt(object, path.keys) !== undefined)
}

/** The records that a lookup takes from a body. */
export function recordsIn(body: Json, { resource }: ResponseRules): Json[] {
  const found = resource ? valueAt(body, resource.keys) : body
  return [found ?? []].flat().filter(each => isObject(each) || Array.isArray(each))
}
