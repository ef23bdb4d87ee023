import type { ReplayBatch, ReplayPage, Seen } from '../../generated/protocol'
import type { Site } from './instrument'
import type { ReplayedStage } from './stages'
import { RecordWatcher } from './watchers'

/** Replays the page with one record watched. */
export function watch(stage: ReplayedStage, page: ReplayPage, records: ReplayBatch['records'], sites: Site[]): Seen {
  const { tracer, recorder } = stage
  const watcher = new RecordWatcher(page.watched!, () => tracer.top)
  tracer.begin(page, watcher)
  recorder.onLog = line => watcher.logged(tracer.current, line)
  const { verdicts } = stage.replay(page, records)[page.watched!]
  const errors = verdicts.filter(verdict => verdict.slot === page.slot).flatMap(verdict => verdict.errors ?? [])
  const thrown = errors.find(error => error.code === 'script_error')
  return {
    ...watcher.seen(thrown),
    statements: sites.filter(site => site.isStatement).map(site => site.line),
    errors: errors.filter(error => error !== thrown).map(error => error.message),
    outputs: recorder.outputs,
  }
}
