// A Python function in place of a page hook's script: see celigo_nb/data/stand_ins.py.
import { Fault, type RecordError } from '../fault'
import { type Json, stringify } from '../json'
import type { Lineage } from '../lineage'
import type { ScriptCall, StagePlan } from '../plan'
import type { Run } from '../run'
import type { Visit } from '../visit'
import { Hook, type Options } from './hook'

interface Answer {
  /** For each of `records`, the position in the page of the one that it came from. */
  origins: (number | null)[]
  records: Json[]
  error?: RecordError
}

export const isStandIn = (stage: StagePlan) => (stage as { script?: ScriptCall | null }).script?.standIn === true

/** What a page hook's stage calls. */
export function pageHook(run: Run, { script, slot }: { script: ScriptCall; slot: number }): Hook | StandIn {
  return script.standIn ? new StandIn(run) : new Hook(run, script, slot)
}

/** Gives a stage what a script that did the same would have returned, so that the hook's own rules apply. */
export class StandIn {
  /** Of the latest call. The index of the DataFrame says it, so nothing has to be worked out. */
  lineage!: Lineage
  private visit?: Visit
  private calls = 0

  constructor(private readonly run: Run) {}

  call<T>(options: Options, read: (result: unknown) => T): T {
    const page = (options.data ?? options.postMapData ?? options.postResponseMapData) as Json[]
    // An empty DataFrame would have no columns, so nearly any function would raise on it.
    const { origins, records } = page.length > 0 ? this.ask(page) : { origins: [], records: [] }
    const byOrigin = new Map(origins.map((origin, at) => [origin, records[at]]))
    const removed = [...page.keys()].filter(at => !byOrigin.has(at))
    this.lineage = { origins: origins.map(origin => origin ?? undefined), removed, uncertain: [] }

    const hook = this.run.visit.stage.name
    if (hook === 'preSavePage') return read({ data: records })
    const inPlace = page.map((_, at) => byOrigin.get(at))
    if (hook === 'postResponseMap') return read(inPlace.filter(record => record !== undefined))
    return read(inPlace.map(data => ({ data })))
  }

  private ask(page: Json[]): Answer {
    const { visit } = this.run
    // A lookup calls once for each record. The number keeps equal results from passing for a replayed question.
    this.calls = visit === this.visit ? this.calls + 1 : 0
    this.visit = visit
    const answer = this.run.ask({ kind: 'standIn', call: this.calls }, [stringify(page)]) as Answer
    if (answer.error) throw Fault.of(answer.error)
    return answer
  }
}
