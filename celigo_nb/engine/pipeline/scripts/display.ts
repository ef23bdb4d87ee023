import { stringify } from '../json'

/** Any value as text, whatever it does to resist. */
export function display(value: unknown): string {
  try {
    if (value instanceof Error) return String(value)
    return String(typeof value === 'object' ? stringify(value) : (value as string))
  } catch {
    return Object.prototype.toString.call(value)
  }
}
