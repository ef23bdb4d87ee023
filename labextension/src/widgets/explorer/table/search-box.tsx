import { useEffect, useState } from 'preact/hooks'

// A search reads every row, so it waits for a pause in the typing.
const PAUSE_MS = 250

export function SearchBox({ search, onSearch }: { search: string; onSearch: (search: string) => void }) {
  const [typed, setTyped] = useState(search)
  useEffect(() => {
    if (typed === search) return
    const timer = setTimeout(() => onSearch(typed), PAUSE_MS)
    return () => clearTimeout(timer)
  }, [typed, search])
  return (
    <input
      type="search"
      aria-label="Search"
      placeholder="Search"
      value={typed}
      onInput={event => setTyped(event.currentTarget.value)}
    />
  )
}
