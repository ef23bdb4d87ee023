// Answers what the engine would ask Python, from what was recorded when the lesson was written.
import type { Json } from '../../generated/live'
import { answerWith } from '../../engine/pipeline/host'
import { parse, stringify } from '../../engine/pipeline/json'
import { canonical } from '../../engine/views/values'
import type { Request } from './messages'

type Question =
  | { kind: 'bundle'; name: string }
  | { kind: 'api' }
  | { kind: 'table' }
  | { kind: 'submit' | 'lookup'; keys: string[]; records: string[] }

const NO_API = 'integrator-api needs a notebook: a lesson has no Python to answer it.'
const ACCEPTED = { response: { statusCode: 200, errors: [], ignored: false, _json: {} } }
const NOTHING_FOUND = { results: [] }

const fieldsOf = (record: string) => canonical(parse(record) as Json)

/** Gives a set that gains the trace key of each record whose request has no recorded answer. */
export function answerFromRecordings({ kit, cell }: Request): Set<string> {
  const unanswered = new Set<string>()
  const recorded = cell.answers.map(each => ({ ...each, fields: fieldsOf(each.record) }))

  function answerTo(isLookup: boolean, key: string, record: string): Json {
    const fields = fieldsOf(record)
    const alike = recorded.filter(each => each.isLookup === isLookup && each.fields === fields)
    if (alike.length > 0) return (alike.find(each => each.key === key) ?? alike[0]).answer
    unanswered.add(key)
    // The engine needs some answer to go on. This one changes nothing, and result.ts never shows it.
    return isLookup ? NOTHING_FOUND : ACCEPTED
  }

  answerWith(text => {
    const question = parse(text) as Question
    if (question.kind === 'api') return stringify({ result: null, error: NO_API })
    if (question.kind === 'table') return 'null'
    if (question.kind === 'bundle') {
      if (!(question.name in kit.libraries)) throw new Error(`The library "${question.name}" is not in this lesson.`)
      return stringify(kit.libraries[question.name])
    }
    return stringify(question.keys.map((key, at) => answerTo(question.kind === 'lookup', key, question.records[at])))
  })
  return unanswered
}
