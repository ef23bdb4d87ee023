// Tells whether a run has left the context as it found it. The next run then gets it, with its code compiled already.
import { allBuiltIns } from './built-ins'

const { getOwnPropertyDescriptor, getPrototypeOf, isExtensible, ownKeys } = Reflect
const { is } = Object

/** Calls `note` with all that a script could change in an object. It relies on no built-in, since any may be broken. */
function describe(object: object, note: (fact: unknown) => void): void {
  const keys = ownKeys(object)
  note(keys.length)
  note(isExtensible(object))
  note(getPrototypeOf(object))
  for (let at = 0; at < keys.length; at++) {
    const { value, get, set, writable, enumerable, configurable } = getOwnPropertyDescriptor(
      object,
      keys[at],
    ) as Record<string, unknown>
    note(keys[at])
    note(get ?? value)
    note(set ?? writable)
    note(enumerable)
    note(configurable)
  }
}

/** Must be called before any script runs. Gives the test. */
export function rememberContext(): () => boolean {
  const reached = new Set(allBuiltIns())
  const facts: unknown[] = []
  for (const object of reached) {
    describe(object, fact => {
      facts.push(fact)
      if (Object(fact) === fact) reached.add(fact as object)
    })
  }
  const objects = [...reached]
  return () => {
    let same = true
    let next = 0
    const compare = (fact: unknown) => (same &&= is(fact, facts[next++]))
    for (let at = 0; same && at < objects.length; at++) describe(objects[at], compare)
    // This forgets `RegExp.$1`.
    return same && /^/.test('')
  }
}
