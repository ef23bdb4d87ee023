const MIN_LIKENESS = 0.6
const MAX_NAMES_LISTED = 12

/** From 0 to 1: the share of their characters that two names have in the same order. */
function likeness(one: string, other: string): number {
  let shared = new Array<number>(other.length + 1).fill(0)
  for (const character of one) {
    const next = [0]
    for (let at = 0; at < other.length; at++) {
      next.push(character === other[at] ? shared[at] + 1 : Math.max(shared[at + 1], next[at]))
    }
    shared = next
  }
  return (2 * shared[other.length]) / (one.length + other.length)
}

/** A sentence to follow "there is no such name". */
export function suggest(name: string, known: string[]): string {
  if (known.length === 0) return 'There are none yet.'
  const scored = known.map(each => ({ each, score: likeness(name.toLowerCase(), each.toLowerCase()) }))
  const [best] = scored.sort((one, other) => other.score - one.score)
  if (best.score >= MIN_LIKENESS) return `Did you mean "${best.each}"?`
  return `Choose from: ${known.slice(0, MAX_NAMES_LISTED).join(', ')}${known.length > MAX_NAMES_LISTED ? ', ...' : ''}.`
}
