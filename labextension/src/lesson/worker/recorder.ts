// Keeps a run's whole trace as plain objects. A lesson's runs are small, so nothing is packed into segments.
import type { RunFacts } from '../../generated/live'
import type { ReplayPage } from '../../generated/protocol'
import type { Entry, Verdict } from '../../engine/pipeline/entry'
import { type Json, parse } from '../../engine/pipeline/json'
import { type LogLine, Recorder } from '../../engine/pipeline/recorder'
import type { Run } from '../../engine/pipeline/run'
import type { Snapshot } from '../../engine/pipeline/snapshot'
import type { Visit } from '../../engine/pipeline/visit'
import type { Calls } from './messages'

export class LessonRecorder extends Recorder {
  readonly inputs: RunFacts['inputs'] = {}
  readonly responses: RunFacts['responses'] = []
  readonly verdicts: (Verdict & { key: string })[] = []
  readonly logs: LogLine[] = []
  readonly calls: Calls = { pages: [], records: [], failedIds: [] }
  firstCall?: { options: string; returned: string | undefined }
  private readonly keyOf = new Map<number, string>()
  /** A record goes by the key that it has at the next checkpoint, as it does in a segment. */
  private awaitingKeys: (() => void)[] = []
  private latestVisit?: Visit

  constructor(
    private readonly run: Run,
    private readonly hookSlot: number,
  ) {
    super(run.state)
  }

  store(snapshot: Snapshot | null): number {
    return snapshot ? this.calls.records.push(snapshot.text) - 1 : -1
  }

  event(slot: number, _page: number, entry: Entry, input: Snapshot | null, output: Snapshot | null, mark = -1): void {
    const { id } = entry
    if (input)
      this.awaitingKeys.push(() => (this.inputs[slot] ??= []).push([this.keyOf.get(id)!, parse(input.text) as Json]))
    if (slot !== this.hookSlot) return
    if (this.latestVisit !== this.run.visit) this.beginPage({ perRecord: true })
    const { page, outputs } = this.calls.pages.at(-1)!
    outputs.push([id, output?.text ?? null, mark])
    if (page.perRecord && input) {
      page.count = page.ids.push(id)
      page.current.push(this.store(input))
    }
  }

  pageInputs(noted: object): void {
    const { entries } = this.run.visit
    const stored = (version: 'current' | 'response') => entries.map(entry => this.store(entry[version]))
    const ids = entries.map(entry => entry.id)
    this.beginPage({ ids, current: stored('current'), response: stored('response'), ...noted })
  }

  private beginPage(known: Partial<ReplayPage>): void {
    const visit = (this.latestVisit = this.run.visit)
    const page: ReplayPage = {
      ...{ slot: this.hookSlot, script: 0, page: visit.work.page, start: 0, count: 0, perRecord: false },
      ...{ ids: [], keys: [], current: [], source: [], response: [], parents: [], standing: [] },
      ...{ fileMeta: null, file: -1, lost: false, watched: null },
      ...known,
    }
    this.calls.pages.push({ page, outputs: [] })
    this.awaitingKeys.push(() => (page.keys = page.ids.map(id => this.keyOf.get(id)!)))
  }

  amend(): void {}

  key({ id, key }: Entry): void {
    this.keyOf.set(id, key)
  }

  settle({ id, key, verdicts }: Entry): void {
    for (const verdict of verdicts) {
      this.verdicts.push({ ...verdict, key })
      if (verdict.errors && verdict.slot === this.hookSlot) this.calls.failedIds.push(id)
    }
  }

  log(line: LogLine): void {
    this.logs.push(line)
  }

  call(_slot: number, options: string, returned: string | undefined): void {
    this.firstCall ??= { options, returned }
  }

  answer({ id }: Entry, answer: unknown): void {
    this.awaitingKeys.push(() => this.responses.push([this.keyOf.get(id)!, answer as Json]))
  }

  flush(): string[] {
    for (const finish of this.awaitingKeys) finish()
    this.awaitingKeys = []
    return []
  }
}
