// Evaluates the JSONPaths that Python has split into segments.
import { Fault } from '../fault'
import { type Json, type JsonObject, valueAt } from '../json'
import type { Segment } from '../plan'

/** A value that a path finds, and the root with each array on the way replaced by its element on the way. */
interface Match {
  value: Json
  composite: Json
}

const isDefinite = (path: Segment[]): path is string[] => path.every(segment => typeof segment === 'string')

/** Python sends null for a path with a filter or a script in it. */
export function runnable(path: Segment[] | null): Segment[] {
  if (path === null) throw new Fault('invalid_json_path', 'Eval [?(expr)] prevented in JSONPath expression.')
  return path
}

function selectedKeys(value: Json, segment: Segment): string[] {
  if (typeof value !== 'object' || value === null) return []
  if (typeof segment === 'string') return valueAt(value, [segment]) === undefined ? [] : [segment]
  if (segment === null || segment.kind === 'descent') return Object.keys(value)
  if (segment.kind === 'members') return segment.keys.flatMap(key => selectedKeys(value, key))
  const positions = Array.isArray(value) ? Object.keys(value) : []
  return positions.slice(segment.start ?? 0, segment.stop ?? undefined).filter((_, at) => at % segment.step === 0)
}

const descends = (segment: Segment) => typeof segment === 'object' && segment?.kind === 'descent'

export function valuesOf(root: Json, path: Segment[], at = 0, found: Json[] = []): Json[] {
  if (at === path.length) {
    found.push(root)
    return found
  }
  const stays = descends(path[at])
  if (stays) valuesOf(root, path, at + 1, found)
  for (const key of selectedKeys(root, path[at])) valuesOf((root as JsonObject)[key], path, stays ? at : at + 1, found)
  return found
}

export function matchesOf(root: Json, path: Segment[], at = 0): Match[] {
  if (at === path.length) return [{ value: root, composite: root }]
  const stays = descends(path[at])
  const iterates = Array.isArray(root) || path[at] === null
  const within = selectedKeys(root, path[at]).flatMap(key => {
    const matches = matchesOf((root as JsonObject)[key], path, stays ? at : at + 1)
    if (iterates) return matches
    return matches.map(({ value, composite }) => ({ value, composite: { ...(root as JsonObject), [key]: composite } }))
  })
  return stays ? [...matchesOf(root, path, at + 1), ...within] : within
}

/** The one value that a definite path names; for any other path, an array of what it finds, if anything. */
export function compilePath(path: Segment[] | null): (root: Json) => Json | undefined {
  if (path && isDefinite(path)) return root => valueAt(root, path)
  return root => {
    const found = valuesOf(root, runnable(path))
    return found.length > 0 ? found : undefined
  }
}
