// Finds the function for each kind of stage. It is exported, under the kind's name, from one of these files.
import type { Environment } from '../environment'
import { watchingFields } from '../field-watch'
import type { StageKind, StagePlan } from '../plan'
import type { Stage } from '../visit'
import * as exit from './exit'
import * as fileImport from './file-import'
import * as filter from './filter'
import * as group from './group'
import * as importHooks from './import-hooks'
import * as lookupResults from './lookup-results'
import * as mapping from './mapping'
import * as oneToMany from './one-to-many'
import * as outsideFlow from './outside-flow'
import * as preSavePage from './pre-save-page'
import * as probes from './probes'
import * as request from './request'
import * as route from './route'
import * as source from './source'
import * as sourceFile from './source-file'
import * as submit from './submit'

/** `tsc` fails here while a kind in celigo_nb/flows/plan/model.py has no function. */
const BUILDERS: { [Kind in StageKind]: (plan: StagePlan<Kind>, environment: Environment) => Stage } = {
  ...exit,
  ...fileImport,
  ...filter,
  ...group,
  ...importHooks,
  ...lookupResults,
  ...mapping,
  ...oneToMany,
  ...outsideFlow,
  ...preSavePage,
  ...probes,
  ...request,
  ...route,
  ...source,
  ...sourceFile,
  ...submit,
}

export function buildStage(plan: StagePlan, environment: Environment): Stage {
  return watchingFields(BUILDERS[plan.kind as StageKind](plan as never, environment), plan, environment)
}
