// The stages that see a source's file before Python parses it. The file passes through them as one record, which is
// in none of the step's counts unless it fails.
import type { Offer } from '../../../generated/protocol'
import { isFailed } from '../entry'
import type { Environment } from '../environment'
import { invalidResponse, shortened } from '../fault'
import { ask } from '../host'
import { isObject, type Json, type JsonObject, parse, stringify } from '../json'
import type { StagePlan } from '../plan'
import { Hook } from '../scripts/hook'
import { Snapshot } from '../snapshot'
import type { Work } from '../state'
import type { Stage } from '../visit'
import { filter } from './filter'

/** What Python gets back for a file that is to be read: see celigo_nb/engine/feed.py. */
type Parsable = Pick<Offer, 'fileMeta' | 'preParseData'>

function selectFile({ run, step }: Environment, asRecord: (offer: Offer) => JsonObject) {
  return (work: Work) => {
    if (!run.offer) return []
    // The file is no record, so it goes to no other stage.
    work.stage = step.stages.length - 1
    return [run.admit(run.offer.fileMeta.fileName as string, Snapshot.of(asRecord(run.offer)))]
  }
}

const reply = ({ run }: Environment, file: Parsable | null) => ask({ kind: 'file', number: run.offer!.number, file })

export function fileFilter(plan: StagePlan<'fileFilter'>, environment: Environment): Stage {
  const { run, number } = environment
  const test = filter({ ...plan, kind: 'filter' }, environment)
  const conclude: Stage['run'] = ({ entries: [file] }) => {
    if (isFailed(file)) run.settle(number, file)
    else run.recorder.settle(file)
    reply(environment, file.stopped ? null : { fileMeta: run.offer!.fileMeta })
  }
  return {
    select: selectFile(environment, ({ fileMeta }) => ({ ...fileMeta, fileMeta })),
    run(visit) {
      test.run(visit)
      conclude(visit)
    },
    failPage(visit, error) {
      visit.fail(visit.entries[0], [error])
      conclude(visit)
    },
  }
}

/** The trace keeps only the start of a file. */
const excerpt = ({ fileMeta, preParseData }: Parsable) => ({ fileMeta, preParseData: shortened(preParseData!) })

function readResult(result: unknown): Parsable {
  const { preParseData, fileMeta } = (result ?? {}) as { preParseData?: unknown; fileMeta?: Json }
  if (typeof preParseData !== 'string' || !isObject(fileMeta)) {
    throw invalidResponse('preParse must return { preParseData, fileMeta }: the text to parse, and an object')
  }
  return { preParseData, fileMeta: parse(stringify(fileMeta)) as JsonObject }
}

export function preParse(plan: StagePlan<'preParse'>, environment: Environment): Stage {
  const { run } = environment
  const hook = new Hook(run, plan.script, plan.slot)
  return {
    select: selectFile(environment, excerpt),
    run(visit) {
      const { fileMeta, preParseData } = run.offer!
      const file = hook.call({ preParseData, fileMeta }, readResult)
      visit.pass(visit.entries[0], Snapshot.of(excerpt(file)))
      reply(environment, file)
    },
    failPage: (visit, error) => visit.halt(error),
  }
}
