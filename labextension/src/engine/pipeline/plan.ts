// The plan as Python sends it: see celigo_nb/plan/model.py, which documents each field.
import type { FieldRead } from './field-watch'
import type { Json, JsonObject } from './json'
import type { Mapper, Merge, NamedLookup } from './mappers/plan'
import type { TemplatePlace } from './template-contract'

export interface Import {
  module: string
  line: number
  local: string | null
  member: string | null
}

export interface Script {
  name: string
  code: string
  imports: Import[]
  functions: Record<string, string>
  isStack: boolean
  builtIns: string[][]
}

export interface ScriptCall {
  script: number
  function: string
  options: JsonObject
  unset: string[]
}

export interface Rules {
  rules: Json[]
}

export interface Branch {
  name: string
  rules: Rules | null
  next: number | null
}

export type Skip = 'existing' | 'missing' | null

export interface Operation {
  updates: boolean
  method: string
  uri: string
  body: string | null
  sendsRecord: boolean
  sql: string | null
}

export interface RequestShape {
  operations: Operation[]
  headers: [name: string, value: string][]
  bodyPlace: TemplatePlace
  batchSize: number
  sendsMapped: boolean
}

export interface StageBase {
  slot: number
  name: string
  errorSource: string | null
  joined: boolean
  asksPython: boolean
  reads: FieldRead[]
}

interface StageKinds {
  sourceRequest: RequestShape
  group: { fields: { name: string; path: string[] }[]; groupEmpty: boolean }
  traceKey: { template: string; bareNames: boolean }
  fanOut: { path: string[] }
  rejoin: { path: string[]; proceedOnFailure: boolean }
  request: RequestShape & { once: boolean; skip: Skip }
  findResults: { mock: Json[]; successPath: string | null }
  preSaveResults: { script: ScriptCall }
  collectResults: object
  responseTransform: { script: ScriptCall | null; mapper: Mapper | null }
  survey: StageKinds['route']
  evaluate: { expressions: Json[] }
  respond: object
  handle: { script: ScriptCall }
  rehearse: { script: ScriptCall }
  nameFile: { template: string; byPage: boolean; batchSize: number }
  writeFile: object
  postAggregate: { script: ScriptCall }
  fileFilter: StageKinds['filter']
  preParse: { script: ScriptCall }
  read: { pageSize: number }
  transform: { script: ScriptCall | null; mapper: Mapper | null }
  filter: { script: ScriptCall | null; rules: Rules | null; skipsStep: boolean }
  cutPages: { pageSize: number; holdsErrors: boolean }
  preSavePage: { script: ScriptCall }
  route: { script: ScriptCall | null; branches: Branch[]; allMatching: boolean }
  preMap: { script: ScriptCall }
  mapping: { mapper: Mapper }
  postMap: { script: ScriptCall }
  submit: { answer: 'binding' | 'mock' | 'placeholder'; mock: JsonObject[]; skip: Skip }
  postSubmit: { script: ScriptCall }
  resume: { proceedOnFailure: boolean }
  responseMapping: { merge: Merge }
  postResponseMap: { script: ScriptCall }
  exit: { next: number | null; proceedOnFailure: boolean }
}

export type StageKind = keyof StageKinds
export type StagePlan<Kind extends StageKind = StageKind> = {
  [K in Kind]: StageBase & StageKinds[K] & { kind: K }
}[Kind]

export interface Step {
  name: string
  kind: 'source' | 'import' | 'lookup' | 'router'
  stages: StagePlan[]
  variables: JsonObject
  lookups: NamedLookup[]
  existence: { path: string[] | null; lookup: string | null; otherwise: boolean }
  boundLookups: string[]
  delta: { start: string; end: string; format: string | null } | null
  idle: boolean
  answer: 'binding' | 'mock' | 'placeholder' | null
}

export interface Plan {
  steps: Step[]
  scripts: Script[]
  timezone: string | null
  now: string | null
  keyField: string | null
  showCalls: boolean
  retry: object | null
}
