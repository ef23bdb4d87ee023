// Works out which of a page's records each record that `preSavePage` returned came from.

interface Traced {
  /** The object that the script was given, or that it returned. */
  object: unknown
  key(): string | undefined
}

export interface Lineage {
  /** For each result, the position of the record that it came from. */
  origins: (number | undefined)[]
  /** Records that are certainly not among the results. */
  removed: number[]
  /** Records that may be among the results that have no origin. */
  uncertain: number[]
}

/** By object identity, then by a trace key that only one record can have given. It never goes by position. */
export function follow(given: Traced[], results: Traced[]): Lineage {
  if (results.length === given.length && results.every((result, at) => result.object === given[at].object)) {
    return { origins: results.map((_, at) => at), removed: [], uncertain: [] }
  }
  const byObject = new Map(given.map((record, at) => [record.object, at]))
  const origins = results.map(result => byObject.get(result.object))
  const missing = () => {
    const found = new Set(origins)
    return given.flatMap((_, at) => (found.has(at) ? [] : at))
  }
  if (!origins.includes(undefined)) return { origins, removed: missing(), uncertain: [] }

  const keys = given.map(record => record.key())
  const byKey = Map.groupBy(keys.keys(), at => keys[at])
  const strayKeys = new Set<string | undefined>()
  results.forEach((result, at) => {
    if (origins[at] !== undefined) return
    const key = result.key()
    const candidates = key === undefined ? [] : (byKey.get(key) ?? [])
    if (candidates.length === 1) origins[at] = candidates[0]
    else strayKeys.add(key)
  })

  // A key that has left the page proves something only if the script is seen to keep keys.
  const keepsKeys = origins.some(origin => origin !== undefined)
  const isRemoved = (at: number) =>
    strayKeys.size === 0 || (keepsKeys && keys[at] !== undefined && !strayKeys.has(keys[at]))
  const unfound = missing()
  return { origins, removed: unfound.filter(isRemoved), uncertain: unfound.filter(at => !isRemoved(at)) }
}
