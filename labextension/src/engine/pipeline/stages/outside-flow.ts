// The stages of a function or an import that runs outside any flow: see celigo_nb/flows/plan/single.py.
import type { Environment } from '../environment'
import { invalidResponse } from '../fault'
import { isObject, type Json, type JsonObject, parse, stringify } from '../json'
import type { StagePlan } from '../plan'
import { Hook, type Options } from '../scripts/hook'
import { recordText } from '../scripts/results'
import { Snapshot } from '../snapshot'
import { perRecord, type Stage } from '../visit'

interface Contract {
  options(given: JsonObject): Options
  /** The options of a record that names none, and so is itself what was sent. */
  carrying(record: Json): JsonObject
  problem(result: JsonObject): string | false
}

const CONTRACTS: Record<string, Contract> = {
  handleRequest: {
    options: ({ method, headers, queryString, body, rawBody }) => ({
      method: method ?? 'POST',
      headers: headers ?? {},
      queryString: queryString ?? {},
      body,
      rawBody: rawBody ?? (body === undefined ? '' : stringify(body)),
    }),
    carrying: body => ({ body }),
    problem: ({ statusCode, headers, body }) =>
      (!(Number.isInteger(statusCode) && Number(statusCode) >= 100 && Number(statusCode) < 600) &&
        'an HTTP statusCode') ||
      ((body ?? null) === null && 'a body that is not null') ||
      (!isObject(headers ?? {}) && 'headers as an object'),
  },
  contentBasedFlowRouter: {
    options: ({ httpHeaders, mimeHeaders, rawMessageBody }) => ({
      httpHeaders: httpHeaders ?? {},
      mimeHeaders: mimeHeaders ?? {},
      rawMessageBody: rawMessageBody ?? '',
    }),
    carrying: record => ({ rawMessageBody: stringify(record) }),
    problem: ({ _flowId, _exportId }) =>
      (typeof _flowId !== 'string' || typeof _exportId !== 'string') && 'a _flowId and an _exportId',
  },
}

/** Calls the function once for each request or message. */
export function handle(plan: StagePlan<'handle'>, { run }: Environment): Stage {
  const hook = new Hook(run, plan.script, plan.slot)
  const contract = CONTRACTS[plan.name]
  const names = Object.keys(contract.options({}))
  return perRecord((entry, visit) => {
    const record = entry.current.take()
    const given = isObject(record) && names.some(name => name in record) ? record : contract.carrying(record)
    const result = parse(hook.call(contract.options(given), recordText, entry.key) ?? '{}') as Json
    const lacking = contract.problem(isObject(result) ? result : {})
    if (lacking) throw invalidResponse(`${plan.script.function} must return ${lacking}.`)
    visit.pass(entry, Snapshot.of(result))
  })
}

/** Replaces each record with its response, as `imports.run` returns it. */
export function respond(): Stage {
  return perRecord((entry, visit) => {
    const response = { statusCode: 200, _json: {}, _headers: {}, ...(entry.response?.read() as JsonObject) }
    const errors = entry.verdicts
      .flatMap(verdict => verdict.errors ?? [])
      .map(({ code, message, source }) => ({ code, message, source: source ?? null }))
    const unsent = errors.length > 0 && !entry.submitted
    visit.pass(entry, Snapshot.of({ ...response, ...(unsent && { statusCode: 422, ignored: false }), errors }))
  })
}
