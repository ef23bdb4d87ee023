import type { StageKind, StagePlan } from '../plan'
import type { Environment } from '../environment'
import type { Stage } from '../visit'
import { cutPages } from './cut-pages'
import { exit } from './exit'
import { filter } from './filter'
import { postMap, preMap } from './map-hooks'
import { mapping } from './mapping'
import { postResponseMap } from './post-response-map'
import { postSubmit } from './post-submit'
import { preSavePage } from './pre-save-page'
import { read } from './read'
import { responseMapping } from './response-mapping'
import { resume } from './resume'
import { route } from './route'
import { submit } from './submit'
import { transform } from './transform'

const BUILDERS: { [Kind in StageKind]: (plan: StagePlan<Kind>, environment: Environment) => Stage } = {
  read,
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
  exit,
}

export function buildStage<Kind extends StageKind>(plan: StagePlan<Kind>, environment: Environment): Stage {
  return BUILDERS[plan.kind](plan, environment)
}
