// What became of each record in the run of one hook, in a form that two runs can be compared in.
import type { RunFacts } from '../../generated/live'
import { isObject, type Json, type JsonObject, stringify, valueAt } from '../pipeline/json'
import type { Step } from '../pipeline/plan'
import { canonical } from './values'

const MARKED_AT_EXIT = ['inputFilter', 'postSubmit', 'postResponseMap']

export type Key = string | null

export interface Outcome {
  key: Key
  kind: 'passed' | 'failed' | 'ignored' | 'dropped' | 'response'
  /** Such as "sent" or "failed with DUPLICATE". It is empty for a response. */
  description: string
  /** The record that was passed on, `{ retryData }` for a failure, or `{ response }`. */
  record?: Json
  /** Shown, and not compared: an error's message is the learner's own. */
  reason?: string
}

/** What must equal the solution's. A record is judged by its fields, so an answer may build new objects. */
export const compared = ({ key, description, record }: Outcome) =>
  stringify([description, record === undefined ? key : canonical(record)])

/** The outcomes of one record, in words. */
export function described(outcomes: Outcome[]): string {
  const alike = Map.groupBy(outcomes.map(each => each.description).filter(Boolean), words => words)
  const said = [...alike].map(([words, { length }]) => (length > 1 ? `${words} ${length} times` : words)).join(' and ')
  return said.replaceAll('and sent down ', 'and ').replaceAll('passed on and ignored', 'ignored') || 'not seen again'
}

/** What went into the first stage of that kind, by trace key. */
export function stageInput(steps: Step[], run: RunFacts, kind: 'read' | 'postSubmit'): Map<Key, Json> {
  const stage = steps.flatMap(step => step.stages).find(each => each.kind === kind)
  return new Map(stage && run.inputs[stage.slot])
}

function passedOn(steps: Step[], hook: string, run: RunFacts): Outcome[] {
  const imports = steps.filter(step => step.kind === 'import')
  // A function that runs outside any flow has no import after it.
  return (imports.length > 0 ? imports : steps.slice(-1)).flatMap(step => {
    const submit = MARKED_AT_EXIT.includes(hook) ? undefined : step.stages.find(stage => stage.kind === 'submit')
    const description = !submit ? 'passed on' : step.branch ? `sent down ${step.name}` : 'sent'
    const records = run.inputs[(submit ?? step.stages.at(-1)!).slot] ?? []
    return records.map(([key, record]): Outcome => ({ key, kind: 'passed', description, record }))
  })
}

function failures(steps: Step[], run: RunFacts): Outcome[] {
  const answered = stageInput(steps, run, 'postSubmit')
  return run.failures.map(({ key, code, message, location, retryData }) => {
    let description = `failed with ${code || 'no code'}`
    const refusals = valueAt(answered.get(key), ['errors'])
    if (Array.isArray(refusals) && refusals.length > 0) {
      const isSame = refusals.some(each => valueAt(each, ['message']) === message)
      description += isSame ? " in the destination's words" : " in other words than the destination's"
    }
    const line = code === 'script_error' && location?.split(':')[1]
    const record = retryData === null ? undefined : { retryData }
    return { key, kind: 'failed', description, record, reason: line ? `${message} (line ${line})` : message }
  })
}

const isBlank = (value: Json | undefined) => !value || (typeof value === 'object' && Object.keys(value).length === 0)
const fails = (response: Json | undefined) => !isBlank(valueAt(response, ['errors']))
const ignores = (response: Json | undefined) => valueAt(response, ['ignored']) === true

/** Each response as `postSubmit` left it, less what a right answer may write in its own way. */
function responses(steps: Step[], run: RunFacts, expected: RunFacts): Outcome[] {
  const [answered, solved] = [stageInput(steps, expected, 'postSubmit'), new Map(expected.responses)]
  return run.responses.map(([key, response]) => {
    // The record's counts say what `errors` and `ignored` came to.
    const free = ['errors', 'ignored']
    const [before, after] = [answered.get(key), solved.get(key)]
    if (answered.has(key) && (fails(before) !== fails(after) || ignores(before) !== ignores(after))) {
      // More than one status gives that outcome, and nothing maps the body of a failure.
      free.push('statusCode', ...(fails(after) ? ['_json'] : []))
    }
    const fields = Object.entries(response as JsonObject).filter(
      ([name, value]) => !free.includes(name) && value !== null && !(isObject(value) && isBlank(value)),
    )
    return { key, kind: 'response', description: '', record: { response: Object.fromEntries(fields) } }
  })
}

export const lost = (run: RunFacts, kind: 'ignored' | 'dropped'): Outcome[] =>
  run[kind].map(([key, reason]) => ({ key, kind, description: kind, reason }))

/**
 * Every outcome that a count, a retry or a later step would show. A record with none was dropped.
 * `expected` is the solution's run. Only the records that went on have an order that matters, so the rest is sorted.
 */
export function outcomes(steps: Step[], hook: string, run: RunFacts, expected: RunFacts): Outcome[] {
  const stopped = [...failures(steps, run), ...lost(run, 'ignored')].map(each => ({ each, text: compared(each) }))
  stopped.sort((one, other) => Number(one.text > other.text) - Number(one.text < other.text))
  return [...passedOn(steps, hook, run), ...stopped.map(({ each }) => each), ...responses(steps, run, expected)]
}
