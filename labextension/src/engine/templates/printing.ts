// Handlebars knows one way to escape and one to be strict, so `syntax.ts` sends all output through these helpers.
import { hasOwn, stringify } from '../pipeline/json'
import type { Place } from './places'
import { isNil, text } from './values'

export type Printer = keyof ReturnType<typeof printers>

export function printers({ escape, nullAs, strict }: Place) {
  const print = (escaped: boolean, value: unknown) =>
    !escaped ? text(value) : value === null ? nullAs : escape(text(value))

  function printField(escaped: boolean, value: unknown, name: string): string {
    if (strict && value === undefined) throw new Error(`"${name}" not defined in the model`)
    return print(escaped, value)
  }

  return {
    '<result>': print,
    '<parsed>': (escaped: boolean, value: unknown) =>
      print(escaped, value && typeof value === 'object' ? stringify(value) : value),
    '<field>': printField,
    '<nested field>'(this: void, escaped: boolean, parent: unknown, name: string): string {
      if (strict && parent === null) throw new Error(`"${name}" not defined in null`)
      if (isNil(parent)) return printField(escaped, parent, name)
      return printField(escaped, hasOwn(parent, name) ? (parent as Record<string, unknown>)[name] : undefined, name)
    },
    '<missing helper>'(this: void, name: string): never {
      throw new Error(missingHelper(name))
    },
  }
}

export const missingHelper = (name: string) => `Missing helper: "${name}"`
