// Replays the call that one record was given to, as celigo_nb/workspace/debugging.py has the engine do.
import type { DebugModel } from '../../generated/debugger'
import { type Json, parse } from '../../engine/pipeline/json'
import { Run } from '../../engine/pipeline/run'
import { restoreBuiltIns } from '../../engine/pipeline/scripts/sandbox'
import { initialState } from '../../engine/pipeline/state'
import { setTimes } from '../../engine/pipeline/time'
import { instrument } from '../../engine/replay/instrument'
import { ReplayedStage } from '../../engine/replay/stages'
import { watch } from '../../engine/replay/watch'
import { debugModel } from '../../engine/views/debug'
import { canonical } from '../../engine/views/values'
import { answerFromRecordings } from './answers'
import type { Calls, Request } from './messages'
import { hookStage, planWith, Refused } from './running'

const DIFFERS =
  "The replay's result differs from the run's, so these values may too. The script may read the clock or use chance."

/** What came out of a call, or with an id, what came out for that record. */
const cameOut = (outputs: Calls['pages'][number]['outputs'], id: number | null) =>
  canonical(
    outputs
      .filter(each => id === null || each[0] === id)
      .map(([, text, mark]) => [parse(text ?? 'null') as Json, mark]),
  )

export function debug(request: Request, { key, index, calls }: NonNullable<Request['debug']>): DebugModel {
  const plan = planWith(request.cell, request.code)
  const { slot, name, script } = hookStage(plan)
  const step = plan.steps.find(each => each.stages.some(stage => stage.slot === slot))!.name
  const given = calls.pages.flatMap(({ page }, number) =>
    page.keys
      .slice(0, page.count)
      .flatMap((its, position) => (its === key ? { number, position, id: page.ids[position] } : [])),
  )
  const hooks = given.map(({ id }, at) => ({ step, stage: name, index: at, failed: calls.failedIds.includes(id) }))
  const hook = index === null ? (hooks.find(each => each.failed) ?? hooks[0]) : hooks[index]
  if (!hook) throw new Refused({ problem: `The record "${key}" was never given to ${name}.`, line: null, column: null })
  const { number, position, id } = given[hook.index]

  answerFromRecordings(request)
  setTimes(new Run(plan, initialState(0)))
  const instrumented = instrument(plan.scripts[0].code)
  const stage = new ReplayedStage(plan, slot, () => instrumented)
  const records = Object.fromEntries(calls.records.entries())
  // The earlier pages may have left something behind in the script's variables.
  for (const { page } of calls.pages.slice(0, number)) {
    stage.tracer.begin(page, undefined)
    stage.replay(page, records)
  }
  const page = { ...calls.pages[number].page, watched: position }
  const seen = watch(stage, page, records, instrumented.sites)
  restoreBuiltIns()

  const own = page.perRecord ? id : null
  const remarks = cameOut(seen.outputs, own) === cameOut(calls.pages[number].outputs, own) ? [] : [DIFFERS]
  const about = { key, hook, hooks, script: plan.scripts[0].name, function: script.function, page: page.page }
  const model = { ...about, lines: [], loops: [], error: null, remarks, expression: '' }
  const lines = request.code.trimEnd().split(/\r\n|[\n\r\u2028\u2029]/)
  const source = lines.map((text, at): [number, string] => [at + 1, text])
  // The blank lines on top stand for the magic's own line.
  return debugModel({ model, page, seen, source: source.slice(lines.findIndex(Boolean)) })
}
