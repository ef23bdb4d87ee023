// The plan as Python sends it: see celigo_nb/plan/model.py, which documents each field.
import type { Json, JsonObject } from './json'
import type { Mapper, Merge, NamedLookup } from './mappers/plan'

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

export interface StageBase {
  slot: number
  name: string
  errorSource: string | null
  joined: boolean
}

interface StageKinds {
  read: { pageSize: number }
  transform: { script: ScriptCall | null; mapper: Mapper | null }
  filter: { script: ScriptCall | null; rules: Rules | null; skipsStep: boolean }
  cutPages: { pageSize: number; holdsErrors: boolean }
  preSavePage: { script: ScriptCall }
  route: { script: ScriptCall | null; branches: Branch[]; allMatching: boolean }
  preMap: { script: ScriptCall }
  mapping: { mapper: Mapper }
  postMap: { script: ScriptCall }
  submit: { answer: 'binding' | 'mock' | 'placeholder'; mock: JsonObject[] }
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
  kind: 'source' | 'import' | 'router'
  stages: StagePlan[]
  variables: JsonObject
  lookups: NamedLookup[]
  existence: { path: string[] | null; lookup: string | null } | null
}

export interface Plan {
  steps: Step[]
  scripts: Script[]
  timezone: string | null
  keyField: string | null
  showCalls: boolean
}
