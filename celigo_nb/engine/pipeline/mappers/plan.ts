// Mappers and lookups as Python sends them: see celigo_nb/plan/mappers/model.py.
import type { Json } from '../json'

export interface MappingRow {
  generate: string
  dataType: 'string' | 'number' | 'boolean'
  path: string[] | null
  constant?: Json
  default?: Json
  when: string | null
}

export interface Mapper {
  rows: MappingRow[]
}

export interface Merge {
  fields: { extract: string[]; generate: string[] }[]
}

export interface NamedLookup {
  name: string
  live: boolean
}
