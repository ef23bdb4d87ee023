// Mappers and lookups as Python sends them: see celigo_nb/plan/mapper_model.py, which documents each field.
import type { Json, JsonObject } from '../json'
import type { Target } from '../paths'

/** Null is the wildcard. */
export type Segment =
  | string
  | null
  | { kind: 'descent' }
  | { kind: 'slice'; start: number | null; stop: number | null; step: number }
  | { kind: 'members'; keys: string[] }

export interface LiveRead {
  paths: string[][]
  recordType: string | null
  defaultOnSeveral: boolean
}

export interface NamedLookup {
  name: string
  live: boolean
  map: JsonObject | null
  cache: { id: string; entries: Record<string, string> | null; path: Segment[] | null } | null
  search: LiveRead | null
  default?: Json
  failsOnMiss: boolean
  isAlias: boolean
}

export interface Dates {
  fromFormat: string | null
  fromZone: string | null
  toFormat: string | null
  toZone: string | null
}

export type ElementType = 'string' | 'number' | 'boolean' | 'object'
export type DataType = ElementType | `${ElementType}array` | 'json'

export interface ValueOptions {
  name: string
  dataType: DataType | null
  default?: Json
  when: string | null
  lookup: string | null
  dates: Dates | null
}

export interface Constant {
  kind: 'constant'
  value: Json
}

export interface JsonPath {
  kind: 'jsonPath'
  path: Segment[] | null
}

export interface Reference {
  kind: 'reference'
  loop: number | null
  path: (string | null)[]
  xml: boolean
}

export interface Template {
  kind: 'template'
  text: string
  references: Record<string, Reference>
}

export interface ArrayEntry {
  source: JsonPath | Template | null
  rows: Row[] | null
  default?: Json
  when: string | null
}

export interface Row extends ValueOptions {
  dataType: DataType
  source: Constant | JsonPath | Template | null
  rows: Row[] | null
  entries: ArrayEntry[] | null
}

export interface Field extends ValueOptions {
  source: Constant | Reference | Template | null
  target: Target
  unmatched?: string
  discardIfEmpty: boolean
  onlyOnCreate: boolean
  whenLookup: string | null
  whenExpression: Template | null
}

export interface Loop {
  number: number
  over: Reference
  inner: Loop[]
}

export interface Lines {
  target: Target
  loops: Loop[]
  shape: Shape
}

export interface Shape {
  fields: Field[]
  lists: Lines[]
}

export interface Version1 {
  kind: 'version1'
  shape: Shape
  lookups: NamedLookup[] | null
}

export interface Version2 {
  kind: 'version2'
  rows: Row[]
  lookups: NamedLookup[] | null
  transforms: boolean
  modifies: boolean
  envelope: boolean
}

export type Mapper = Version1 | Version2

export interface Merge {
  shape: Shape
  aliases: NamedLookup[]
}
