import type { HelperOptions } from 'handlebars'
import type { Rendering } from '../rendering'

/** A helper's `this`. Its arguments are only those that the template wrote. */
export interface HelperCall {
  name: string
  /** What the template's own `this` is at the call. */
  context: unknown
  options: HelperOptions
  rendering: Rendering
}

export type Helper = (this: HelperCall, ...values: unknown[]) => unknown
export type Helpers = Record<string, Helper>

/** The platform's limit for padding, applied to every text that a helper makes to length. */
const MAX_MADE_LENGTH = 999_999

/** Fails the record, in the platform's words for a helper that is misused. */
export function misuse({ name }: HelperCall, complaint: string): never {
  throw new Error(`handlebars Helper {{${name}}} ${complaint}`)
}

export function checkMadeLength(call: HelperCall, length: number): void {
  if (length > MAX_MADE_LENGTH) misuse(call, `doesn't support a length above ${MAX_MADE_LENGTH}`)
}
