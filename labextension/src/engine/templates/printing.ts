// What `{{ }}` prints, and what fails, in each place that a template can stand.
import Handlebars from 'handlebars/dist/cjs/handlebars'
import { hasOwn, stringify } from '../pipeline/json'
import type { TemplatePlace } from '../pipeline/template-contract'
import { isNil, text } from './values'

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;', "'": '&#39;' }

export const escapeMarkup = (text: string) => text.replace(/[&<>"']/g, character => ENTITIES[character])
export const escapeJson = (text: string) => stringify(text).slice(1, -1)
export const escapeUrl = (text: string) => encodeURIComponent(text.toWellFormed())
const quoteSql = (text: string) => `'${text.replaceAll("'", "''")}'`

export const PARSE_ERROR = 'handlebars_template_parse_error'
const CANNOT_EVALUATE = 'cannot_evaluate_handlebars'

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
  mapping: { ...value, escape: Handlebars.escapeExpression, code: CANNOT_EVALUATE },
  text: { ...value, escape: raw },
  json: { ...body, escape: escapeJson },
  xml: { ...body, escape: escapeMarkup },
  form: { ...body, escape: escapeUrl },
  uri: { product: 'request url', escape: escapeUrl, nullAs: 'null', strict: true, code: PARSE_ERROR },
  header: { product: 'request headers', escape: raw, nullAs: 'null', strict: true, code: PARSE_ERROR },
  sql: { product: 'query', escape: quoteSql, nullAs: 'NULL', strict: true, code: CANNOT_EVALUATE },
}

export type Printer = keyof ReturnType<typeof printers>

/** Handlebars knows one way to escape and one to be strict, so `syntax.ts` sends all output through these helpers. */
export function printers({ escape, nullAs, strict }: Place) {
  const print = (escaped: boolean, value: unknown) =>
    !escaped ? text(value) : value === null ? nullAs : escape(text(value))

  function printField(escaped: boolean, value: unknown, name: string): string {
    if (strict && value === undefined) throw new Error(`"${name}" not defined in the model.`)
    return print(escaped, value)
  }

  return {
    '<result>': print,
    '<parsed>': (escaped: boolean, value: unknown) =>
      print(escaped, value && typeof value === 'object' ? stringify(value) : value),
    '<field>': printField,
    '<nested field>'(this: void, escaped: boolean, parent: unknown, name: string): string {
      if (strict && parent === null) throw new Error(`"${name}" not defined in null.`)
      if (isNil(parent)) return printField(escaped, parent, name)
      return printField(escaped, hasOwn(parent, name) ? (parent as Record<string, unknown>)[name] : undefined, name)
    },
    '<missing helper>'(this: void, name: string): never {
      throw new Error(missingHelper(name))
    },
  }
}

export const missingHelper = (name: string) => `Missing helper: "${name}"`
