// Notes what a stage with a script was given, where its events do not say, so that replay/ can run it again.
import type { Entry } from './entry'
import { stringify } from './json'
import { MAX_BYTES, Snapshot } from './snapshot'
import type { Visit } from './visit'

const PAGE_HOOKS = ['preSavePage', 'preSaveResults', 'preMap', 'postMap', 'postSubmit', 'postResponseMap', 'preParse']

/** What a hook can see of a record that has failed or stopped. */
function standing({ key, stopped, submitted, verdicts, childErrors, entered }: Entry): string {
  return stringify({ key, stopped, submitted, verdicts, childErrors, entered })
}

/** Gives what celigo_nb/trace/hook_calls.py reads. A `lost` page cost a worker, and is failed without a call. */
export function notePageInputs({ run, stage, work, entries }: Visit, lost: boolean): void {
  if (!('script' in stage) || !stage.script || stage.script.standIn || !(lost || PAGE_HOOKS.includes(stage.kind)))
    return
  const { kind } = stage
  if (kind === 'preSavePage' && run.state.reading.aborted) return
  const { recorder, offer } = run
  const failedBefore = kind === 'preSavePage' ? work.entries.filter(entry => entry.stopped) : []
  const beside = kind === 'preSaveResults' ? work.entries : failedBefore
  const all = entries.concat(beside)
  const stored = (version: (entry: Entry) => Snapshot | null) => all.map(entry => recorder.store(version(entry)))
  const text = kind === 'preParse' ? offer!.preParseData! : undefined
  recorder.pageInputs({
    slot: stage.slot,
    page: work.page,
    lost,
    count: entries.length,
    ids: all.map(entry => entry.id),
    current: stored(entry => entry.current),
    source: kind === 'postMap' || kind === 'postSubmit' ? stored(entry => entry.source) : [],
    response: kind === 'postSubmit' || kind === 'postResponseMap' ? stored(entry => entry.response) : [],
    parents: kind === 'preSaveResults' ? beside.map(entry => entries.indexOf(work.outer.at(-1)![entry.parent])) : [],
    standing: all.flatMap((entry, at) =>
      entry.stopped || entry.verdicts.length > 0 || entry.childErrors ? [[at, standing(entry)]] : [],
    ),
    fileMeta: offer?.fileMeta ?? run.plan.steps[work.step].variables.fileMeta,
    file: recorder.store(text !== undefined && text.length <= MAX_BYTES ? Snapshot.of(text) : null),
  })
}
