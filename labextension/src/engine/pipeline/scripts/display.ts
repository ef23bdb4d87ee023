import { stringify } from '../json'
import { convert } from './sandbox'

// Taken before any script can replace them.
const { Error, String } = globalThis

function textOf(value: unknown): string {
  if (value instanceof Error) return String(value)
  return String(typeof value === 'object' ? stringify(value) : (value as string))
}

/** Any value as text, whatever it does to resist. */
export function display(value: unknown): string {
  try {
    return convert(textOf, value)
  } catch {
    return Object.prototype.toString.call(value)
  }
}
