// What `{{ }}` prints, and what fails, in each place that a template can stand.
import Handlebars from 'handlebars/dist/cjs/handlebars'
import type { TemplatePlace } from '../pipeline/template-contract'
import { escapeJson, escapeMarkup, escapeUrl, quoteSql } from './escapes'

export const PARSE_ERROR = 'handlebars_template_parse_error'

export interface Place {
  /** What the template makes, for messages. */
  product: string
  escape: (text: string) => string
  /** What double braces print for null. Triple braces print nothing. */
  nullAs: string
  /** Whether printing an absent field fails. */
  strict: boolean
  /** The code of a failure after parsing. */
  code: string
}

const raw = (text: string) => text
const value = { product: 'a value', nullAs: '', strict: false, code: PARSE_ERROR }
const body = { product: 'request body', nullAs: 'null', strict: false, code: PARSE_ERROR }

export const PLACES: Record<TemplatePlace, Place> = {
  mapping: { ...value, escape: Handlebars.escapeExpression },
  text: { ...value, escape: raw },
  json: { ...body, escape: escapeJson },
  xml: { ...body, escape: escapeMarkup },
  form: { ...body, escape: escapeUrl },
  uri: { product: 'request URI', escape: escapeUrl, nullAs: 'null', strict: true, code: PARSE_ERROR },
  header: { product: 'request headers', escape: raw, nullAs: 'null', strict: true, code: PARSE_ERROR },
  sql: { product: 'query', escape: quoteSql, nullAs: 'NULL', strict: true, code: 'cannot_evaluate_handlebars' },
}
