import { useState } from 'preact/hooks'
import type { Path, Value } from '../protocol'

export type Fetch = (path: Path, offset: number) => Promise<Value>

/** How much of a value is here. The kernel counts text in code points. */
function lengthOf(value: Value): number {
  return 'members' in value ? value.members.length : [...value.text].length
}

function joined(start: Value, rest: Value): Value {
  if ('members' in start && 'members' in rest) return { ...start, members: [...start.members, ...rest.members] }
  return 'text' in start && 'text' in rest ? { ...start, text: start.text + rest.text } : start
}

/** A value that may have come cut, and a way to fetch its next part. */
export function useRest(start: Value, path: Path, fetch: Fetch) {
  const [value, setValue] = useState(start)
  const [fetching, setFetching] = useState(false)
  const [error, setError] = useState<string | null>(null)
  const length = lengthOf(value)

  function fetchMore() {
    if (fetching) return
    setFetching(true)
    void fetch(path, length)
      .then(
        rest => setValue(joined(value, rest)),
        (failure: Error) => setError(failure.message),
      )
      .finally(() => setFetching(false))
  }
  return { value, missing: value.size - length, error, fetchMore }
}
