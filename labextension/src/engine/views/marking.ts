// Marks an answer against the solution, and words the result. celigo_nb/course/marking_protocol.py has the types.
import type { MarkingBlock, MarkingCell, MarkingModel, MarkingQuestion } from '../../generated/live'
import type { Json } from '../pipeline/json'
import { compared, described, type Key, lost, type Outcome, outcomes, stageInput } from './outcomes'
import { counted, type Difference, differences, oneLine } from './values'

const MAX_ROWS = 6
const MAX_LOG_LINES = 12
const MAX_TEXT = 600

type Tone = MarkingCell['tone']

const cell = (text: string, tone: Tone = 'plain'): MarkingCell => ({ text, tone, limit: null, field: null })
const shown = (value: Json | undefined, tone: Tone, field = ''): MarkingCell =>
  value === undefined ? cell('absent', tone) : { text: oneLine(value), tone, limit: MAX_TEXT, field }
const block = (kind: MarkingBlock['kind'], ...cells: MarkingCell[]): MarkingBlock => ({ kind, rows: [cells] })
const notYet = (summary: string) => block('line', cell('✗ Not yet.', 'error'), cell(summary))

const areSame = (wanted: Outcome[], got: Outcome[]) => wanted.map(compared).join() === got.map(compared).join()

function byKey(found: Outcome[]): (key: Key) => Outcome[] {
  const grouped = Map.groupBy(found, each => each.key)
  return key => grouped.get(key) ?? []
}

/** The record that went wrong in the rarest way: on a page that failed whole, most are bystanders. */
function rarest(keys: Key[], wayOf: (key: Key) => string): Key {
  const ways = [...Map.groupBy(keys, wayOf).values()]
  return ways.sort((one, other) => one.length - other.length)[0][0]
}

/** Added fields come first, then changed ones, then missing ones. */
const rank = ({ expected, got }: Difference) => (expected === undefined ? 0 : got === undefined ? 2 : 1)

function whatDiffers(wanted: Outcome[], got: Outcome[]): MarkingBlock[] {
  if (described(wanted) !== described(got)) {
    const reason = got.find(each => each.reason)?.reason
    const why = { ...cell(reason ? `(${reason})` : '', 'quiet'), limit: MAX_TEXT }
    return [
      block('line', cell('Expected:'), cell(described(wanted), 'strong')),
      block('line', cell('Yours:'), cell(described(got), 'error'), why),
    ]
  }
  const rows = wanted
    .flatMap((each, at) => differences(each.record ?? null, got[at]?.record ?? null))
    .sort((one, other) => rank(one) - rank(other))
    .slice(0, MAX_ROWS)
    .map(({ field, expected, got }) => [cell(field), shown(expected, 'plain', field), shown(got, 'error', field)])
  return [
    block('line', cell(`It was ${described(got)}, as it should be, but these fields differ:`)),
    { kind: 'table', rows: [['Field', 'Expected', 'Yours'].map(name => cell(name, 'strong')), ...rows] },
  ]
}

function adviceFor({ answer: { logs }, hint }: MarkingQuestion): MarkingBlock[] {
  const advice = []
  const logged = logs.slice(0, MAX_LOG_LINES).join('\n')
  if (logs.length > 0) advice.push(block('folded', cell('What your function logged'), cell(logged, 'code')))
  if (hint) advice.push(block('line', cell('Hint:', 'strong'), cell(hint)))
  return advice
}

/** For an answer that gets every record right. */
function otherFault({ expected, answer }: MarkingQuestion): string {
  if (expected.endedPaging === answer.endedPaging) return 'The records are right, but they come in another order.'
  return `The records are right, but it should ${expected.endedPaging ? '' : 'not '}end paging with abort: true.`
}

export function mark(question: MarkingQuestion): MarkingModel {
  const { steps, hook, expected, answer } = question
  const [wanted, got] = [expected, answer].map(run => outcomes(steps, hook, run, expected))
  const inputs = stageInput(steps, expected, 'read')
  const cases = counted(inputs.size, 'record')
  if (areSame(wanted, got) && expected.endedPaging === answer.endedPaging) {
    const solved = block('line', cell('✓ Solved.', 'good'), cell(`Your function does what is asked with all ${cases}.`))
    return { passed: true, differing: [], key: null, verdict: [solved], advice: [] }
  }

  const [wantedOf, gotOf] = [byKey(wanted), byKey(got)]
  const keys = new Set([...inputs.keys(), ...[...wanted, ...got].map(each => each.key)])
  const differing = [...keys].filter(key => !areSame(wantedOf(key), gotOf(key)))
  const failed = { passed: false, differing, advice: adviceFor(question) }
  if (differing.length === 0) return { ...failed, key: null, verdict: [notYet(otherFault(question))] }

  // A dropped record is not compared, but its reason is worth showing.
  const [due, yours] = [byKey(wanted.concat(lost(expected, 'dropped'))), byKey(got.concat(lost(answer, 'dropped')))]
  const wrong = differing.filter(key => inputs.has(key))
  const key = rarest(wrong.length > 0 ? wrong : differing, each => `${described(due(each))}\n${described(yours(each))}`)
  const summary = `${wrong.length.toLocaleString('en')} of ${cases} went wrong.`
  const verdict = [
    notYet(wrong.length > 0 ? summary : 'It made records that were not asked for.'),
    block('heading', cell(`Record ${key}`, 'strong')),
  ]
  if (inputs.has(key)) verdict.push(block('code', shown(inputs.get(key), 'code')))
  const response = stageInput(steps, expected, 'postSubmit').get(key)
  if (response) verdict.push(block('line', cell('The destination answered:')), block('code', shown(response, 'code')))
  verdict.push(...whatDiffers(due(key), yours(key)))
  return { ...failed, key: inputs.has(key) ? key : null, verdict }
}
