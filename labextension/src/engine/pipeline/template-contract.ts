// What the pipeline and the templates bundle know of each other. The bundle is loaded only when needed.
import type { Json } from './json'

/** Where a template stands, which decides its escaping and what an absent or null value does. */
export type TemplatePlace = 'mapping' | 'text' | 'json' | 'xml' | 'form' | 'uri' | 'header' | 'sql'

/** What helpers can ask of the step, for the record being rendered. */
export interface TemplateCalls {
  timezone: string | null
  library(name: string): unknown
  lookupNames: string[]
  lookup(name: string, key?: Json): Json | undefined
  cached(alias: string, key: Json | undefined): Json | undefined
  /** Says that the clock or chance was read, so that a replay would give another text. */
  varies(): void
  /** An error that fails the record. */
  fault(code: string, message: string): Error
}

export type Template = (root: object, calls: TemplateCalls) => string

/** Never throws: a template that cannot be parsed fails each record that it is rendered for. */
export type CompileTemplate = (source: string, place: TemplatePlace) => Template
