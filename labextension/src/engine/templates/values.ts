// How templates read the JSON values that they are given.
import { type Json, valueAt } from '../pipeline/json'

export const isNil = (value: unknown): value is null | undefined => value === undefined || value === null

export const isArray: (value: unknown) => value is unknown[] = Array.isArray

/** As JavaScript prints it, but blank for null or absent, and never through a `toString` field of the data. */
export function text(value: unknown): string {
  if (typeof value === 'string') return value
  if (typeof value === 'number' || typeof value === 'boolean') return String(value)
  if (isNil(value)) return ''
  return isArray(value) ? value.map(text).join(',') : '[object Object]'
}

/** A finite number, or text that spells one. */
export function isNumeric(value: unknown): value is number | string {
  return (typeof value === 'number' || (typeof value === 'string' && value.trim() !== '')) && Number.isFinite(+value)
}

/** An empty array or object, or no collection at all. Text always counts as having items. */
export function hasNoItems(value: unknown): boolean {
  if (typeof value === 'string') return false
  if (typeof value !== 'object' || value === null) return true
  return (isArray(value) ? value : Object.keys(value)).length === 0
}

/** Reads own fields along a path that a helper is given as text: `a.b`, `a[0]`, `a.[B C]`. */
export function pathReader(path: unknown): (value: unknown) => Json | undefined {
  const keys = Array.from(text(path).matchAll(/\[([^[\]]*)]|[^.[\]]+/g), ([bare, bracketed]) => bracketed ?? bare)
  return value => valueAt(value as Json, keys)
}
