// Runs a learner's code, and gives what the page shows of it.
import type { LiveKit, MarkingModel, RunFacts } from '../../generated/live'
import { type Json, type JsonObject, parse } from '../../engine/pipeline/json'
import { mark } from '../../engine/views/marking'
import { described, lost, outcomes, stageInput } from '../../engine/views/outcomes'
import { counted, cut, tree } from '../../engine/views/values'
import { answerFromRecordings } from './answers'
import type { Calls, Fate, Finding, Request, RunResult } from './messages'
import { hookStage, type LessonRun, planWith, runPlan } from './running'

const WORST_FIRST = ['failed', 'ignored', 'passed', 'dropped'] as const
const UNANSWERED = 'It was sent, but this lesson does not know what the destination would say.'

/** Fills the gaps of a reason or a finding, such as `{0}` and `{stage}`. */
const filled = (words: string, details: object) =>
  words.replace(/\{\{|\}\}|\{(\w+)\}/g, (gap, name?: string) =>
    name === undefined ? gap[0] : ((details as Record<string, string | undefined>)[name] ?? gap),
  )

function factsOf({ recorder, state }: LessonRun, reasons: LiveKit['reasons']): RunFacts {
  const { inputs, responses, verdicts, logs } = recorder
  const losses = (outcome: string) =>
    verdicts
      .filter(each => each.outcome === outcome)
      .map(({ key, reason, about }): [string, string] => [key, filled(reasons[reason!], about ?? [])])
  const failures = verdicts.flatMap(({ key, outcome, errors, record }) => {
    const retryData = parse(record?.text ?? 'null') as Json
    const own = outcome === 'failed' ? errors! : []
    return own.map(({ code, message, location }) => ({ key, code, message, location: location ?? null, retryData }))
  })
  return {
    inputs,
    responses,
    failures,
    ignored: losses('ignored'),
    dropped: losses('dropped'),
    endedPaging: state.reading.aborted,
    logs: logs.map(line => line.message),
  }
}

function firstCall({ recorder: { firstCall }, plan }: LessonRun): RunResult['call'] {
  if (!firstCall) return null
  const { options, returned } = firstCall
  const shared = hookStage(plan).script.options
  const ownFirst = Object.entries(parse(options) as JsonObject).sort(([a], [b]) => +(a in shared) - +(b in shared))
  const isJson = returned !== undefined && /^[[{]/.test(returned)
  return {
    options: tree(Object.fromEntries(ownFirst)),
    returned: isJson ? tree(parse(returned) as Json) : (returned ?? null),
  }
}

function fatesOf({ plan, recorder }: LessonRun, hook: string, facts: RunFacts, unanswered: Set<string>): Fate[] {
  const inputs = stageInput(plan.steps, facts, 'read')
  const found = Map.groupBy([...outcomes(plan.steps, hook, facts, facts), ...lost(facts, 'dropped')], each => each.key)
  const called = new Set(recorder.calls.pages.flatMap(({ page }) => page.keys.slice(0, page.count)))
  // This hook is called for the file that was written, which no later stage sees.
  for (const key of hook === 'postAggregate' ? called : []) {
    if (!found.has(key)) found.set(key, [{ key, kind: 'passed', description: 'uploaded', record: { name: key } }])
  }
  return [...new Set([...inputs.keys(), ...found.keys()])].map((key): Fate => {
    const own = found.get(key) ?? []
    const passed = own.filter(each => each.kind === 'passed')
    const fate: Fate = {
      key: key!,
      outcome: WORST_FIRST.find(kind => own.some(each => each.kind === kind)) ?? 'dropped',
      description: described(own),
      reason: own.find(each => each.reason)?.reason ?? '',
      record: inputs.has(key) ? tree(inputs.get(key)!) : null,
      results: passed.map(each => tree(each.record!)),
      called: called.has(key!),
    }
    if (!unanswered.has(key!)) return fate
    return { ...fate, outcome: 'unanswered', description: 'no recorded answer', reason: UNANSWERED }
  })
}

function findingsOf({ plan, state }: LessonRun, catalogue: LiveKit['findings']): Finding[] {
  const slots = plan.steps.flatMap(step => step.stages.map(stage => ({ step: step.name, stage: stage.name })))
  return Object.entries(state.findings).flatMap(([code, bySlot]) =>
    Object.entries(bySlot).map(([slot, records]) => {
      const { step, stage } = slots[Number(slot)]
      const details = { stage, lookup: step, example: state.examples[`${code} ${slot}`] ?? '' }
      const [message, fix] = catalogue[code].map(words => filled(words.replace(/\{\{|\}\}/g, '$&$&'), details))
      return { code, step, records, message, fix }
    }),
  )
}

function* remarksOn({ state, recorder }: LessonRun, unanswered: Set<string>): Generator<string> {
  if (unanswered.size > 0) {
    const records = counted(unanswered.size, 'record')
    yield `This lesson has no recorded answer to what was sent for ${records}. A notebook would ask the responder.`
  }
  const unkept = Object.values(state.logged).reduce((sum, count) => sum + count, 0) - recorder.logs.length
  if (unkept > 0) yield `Not kept: ${counted(unkept, 'more log line')}.`
}

/**
 * The solution's requests are all recorded, so one with no answer is wrong whatever the destination would say.
 * It is marked by what was sent, and both runs lose what came after that.
 */
function upToSending(facts: RunFacts, { steps }: LessonRun['plan'], hook: string, unanswered: Set<string>): RunFacts {
  const sent = outcomes(steps, hook, facts, facts).filter(each => each.kind === 'passed')
  const unknown = new Set(sent.map(each => each.key).filter(key => unanswered.has(key!)))
  return {
    ...facts,
    failures: facts.failures.filter(({ key }) => !unknown.has(key)),
    ignored: facts.ignored.filter(([key]) => !unknown.has(key)),
    responses: facts.responses.filter(([key]) => !unknown.has(key)),
  }
}

function withTextsCut(marking: MarkingModel): MarkingModel {
  const cells = [...marking.verdict, ...marking.advice].flatMap(block => block.rows.flat())
  for (const cell of cells) cell.text = cut(cell.text, cell.limit ?? Infinity)
  return marking
}

export function resultOf(request: Request): RunResult & { calls: Calls } {
  const { kit, cell, code } = request
  const { hook, exercise } = cell
  const plan = planWith(cell, code)
  const unanswered = answerFromRecordings(request)
  // The solution runs first, so that nothing which the learner's code does can change it.
  const expected = exercise && factsOf(runPlan(planWith(cell, exercise.solution), cell), kit.reasons)
  unanswered.clear()
  const run = runPlan(plan, cell)
  const answer = factsOf(run, kit.reasons)
  const known = (facts: RunFacts) => upToSending(facts, plan, hook, unanswered)
  const marking =
    expected && mark({ hook, hint: exercise.hint, steps: plan.steps, expected: known(expected), answer: known(answer) })
  return {
    call: firstCall(run),
    fates: fatesOf(run, hook, answer, unanswered),
    logs: run.recorder.logs.map(({ level, message, location, key }) => ({
      level,
      message,
      location,
      key: key ?? null,
    })),
    findings: findingsOf(run, kit.findings),
    remarks: [...remarksOn(run, unanswered)],
    marking: marking && withTextsCut(marking),
    calls: run.recorder.calls,
  }
}
