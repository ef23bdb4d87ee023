// In a retry, each row says where its record goes back in: see celigo_nb/retries/reentry.py.
import type { Entry } from './entry'
import { parse } from './json'
import type { Run } from './run'
import { Snapshot } from './snapshot'
import { newWork } from './state'

type Row = [step: number, stage: number, key: string, record: string, children: Entry['retriedChildren']]

/** Queues, as one page, the leading rows that go in at the same stage. Says how many those are. */
export function reenter(run: Run, texts: string[]): number {
  const { state, plan } = run
  const [step, stage] = parse(texts[0]) as Row
  const entries: Entry[] = []
  for (const text of texts) {
    const [ownStep, ownStage, key, record, children] = parse(text) as Row
    if (ownStep !== step || ownStage !== stage) break
    const entry = run.admit(key, new Snapshot(record))
    // It has no event yet to be known by.
    entry.unit = -2 - entry.id
    entry.retriedChildren = children
    entries.push(entry)
  }
  const atSource = plan.steps[step].kind === 'source'
  const page = atSource ? state.reading.pagesCut : state.pagesSaved++
  state.queue.push({ ...newWork(step, page, entries, stage), last: atSource })
  state.reading.rows += entries.length
  return entries.length
}
