import type { Environment } from '../environment'
import { watchingFields } from '../field-watch'
import type { StageKind, StagePlan } from '../plan'
import type { Stage } from '../visit'
import { cutPages } from './cut-pages'
import { exit } from './exit'
import { nameFile, writeFile } from './file'
import { filter } from './filter'
import { group } from './group'
import { handle } from './handle'
import { collectResults, findResults } from './lookup-results'
import { postMap, preMap } from './map-hooks'
import { mapping } from './mapping'
import { fanOut, rejoin } from './one-to-many'
import { postAggregate } from './post-aggregate'
import { postResponseMap } from './post-response-map'
import { postSubmit } from './post-submit'
import { preSavePage } from './pre-save-page'
import { preSaveResults } from './pre-save-results'
import { evaluate, callHook, matchBranches } from './probes'
import { read } from './read'
import { request, sourceRequest } from './request'
import { respond } from './respond'
import { responseMapping } from './response-mapping'
import { responseTransform } from './response-transform'
import { resume } from './resume'
import { route } from './route'
import { fileFilter, preParse } from './source-file'
import { submit } from './submit'
import { traceKey } from './trace-key'
import { transform } from './transform'

const BUILDERS: { [Kind in StageKind]: (plan: StagePlan<Kind>, environment: Environment) => Stage } = {
  sourceRequest,
  fileFilter,
  preParse,
  read,
  group,
  traceKey,
  fanOut,
  rejoin,
  request,
  findResults,
  preSaveResults,
  collectResults,
  responseTransform,
  transform,
  filter,
  cutPages,
  preSavePage,
  route,
  preMap,
  mapping,
  postMap,
  submit,
  postSubmit,
  resume,
  responseMapping,
  postResponseMap,
  nameFile,
  writeFile,
  postAggregate,
  exit,
  matchBranches,
  evaluate,
  callHook,
  respond,
  handle,
}

export function buildStage(plan: StagePlan, environment: Environment): Stage {
  return watchingFields(BUILDERS[plan.kind as StageKind](plan as never, environment), plan, environment)
}
