// Notes what a stage with a script was given, where its events do not say, so that replay/ can run it again.
// Every run does this, so it notes no more than it must, and only by the numbers of versions that are stored anyway.
import type { ReplayPage } from '../../generated/protocol'
import type { Entry } from './entry'
import { stringify } from './json'
import { MAX_BYTES, Snapshot } from './snapshot'
import type { Visit } from './visit'

type Version = 'current' | 'source' | 'response'

/** By page hook: the versions of each record that it gets, other than the input of that record's event. */
const VERSIONS: Record<string, Version[] | undefined> = {
  preParse: [],
  preSavePage: ['current'],
  preSaveResults: ['current'],
  preMap: [],
  postMap: ['source'],
  postSubmit: ['current', 'source'],
  postResponseMap: ['response'],
}

/** What a hook can see of a record that has failed or stopped. */
function standing({ key, stopped, submitted, verdicts, childErrors, entered }: Entry): string {
  return stringify({ key, stopped, submitted, verdicts, childErrors, entered })
}

/** Gives what celigo_nb/trace/hook_calls.py reads. A `lost` page cost a worker, and is failed without a call. */
export function notePageInputs({ run, stage, work, entries }: Visit, lost: boolean): void {
  const { kind, slot } = stage
  const versions = VERSIONS[kind]
  if (!(versions || lost) || !('script' in stage) || !stage.script || stage.script.standIn) return
  const { recorder, offer } = run
  const page: Partial<ReplayPage> = { slot, page: work.page, count: entries.length }
  let all = entries
  if (lost) page.lost = true
  if (kind === 'preSavePage') {
    if (run.state.reading.aborted) return
    if (work.entries.length > entries.length) all = entries.concat(work.entries.filter(entry => entry.stopped))
    page.fileMeta = run.plan.steps[work.step].variables.fileMeta
  } else if (kind === 'preSaveResults') {
    all = entries.concat(work.entries)
    const positions = new Map(entries.map((entry, at) => [entry, at]))
    page.parents = work.entries.map(entry => positions.get(work.outer.at(-1)![entry.parent]) ?? -1)
  } else if (kind === 'preParse') {
    page.fileMeta = offer!.fileMeta
    if (offer!.preParseData!.length <= MAX_BYTES) page.file = recorder.store(Snapshot.of(offer!.preParseData!))
  }
  // The events of these two follow what the hook returned, and not what it was given.
  if (kind === 'preSavePage' || kind === 'preSaveResults') page.ids = all.map(entry => entry.id)
  for (const version of versions ?? []) page[version] = all.map(entry => recorder.store(entry[version]))
  for (let at = 0; at < all.length; at++) {
    const entry = all[at]
    if (entry.stopped || entry.verdicts.length > 0 || entry.childErrors)
      (page.standing ??= []).push([at, standing(entry)])
  }
  recorder.pageInputs(page)
}
