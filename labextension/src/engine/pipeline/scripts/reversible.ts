// JavaScript has changes that cannot be taken back: a property that is not configurable, and a frozen object.
// On a watched built-in, the functions that make those are replaced by ones that make the nearest reversible change.
const { apply, defineProperty, getOwnPropertyDescriptor, ownKeys } = Reflect

const watched = new Set<unknown>()
const isWatched = watched.has.bind(watched)

type Method = (...given: unknown[]) => unknown
type Arguments = [target: object, second: never, third: PropertyDescriptor]

/** `Object.defineProperty` makes a new property permanent unless it is told otherwise. */
function configurable(target: object, key: PropertyKey, descriptor: PropertyDescriptor): PropertyDescriptor {
  if (getOwnPropertyDescriptor(target, key)?.configurable === false) return descriptor
  return { __proto__: descriptor, configurable: true } as PropertyDescriptor
}

function replace(owner: object, name: string, onBuiltIn: (given: Arguments, original: Method) => unknown): void {
  const original = (owner as Record<string, Method>)[name]
  const handler = {
    __proto__: null,
    apply: (_: Method, self: unknown, given: Arguments): unknown =>
      isWatched(given[0]) ? onBuiltIn(given, original) : apply(original, self, given),
  }
  defineProperty(owner, name, { value: new Proxy(original, handler) })
}

function install(): void {
  const define = Object.defineProperty
  for (const owner of [Object, Reflect]) {
    replace(owner, 'defineProperty', ({ 0: target, 1: key, 2: descriptor }, original) =>
      original(target, key, configurable(target, key, descriptor)),
    )
  }
  replace(Object, 'defineProperties', ({ 0: target, 1: descriptors }) => {
    const keys = ownKeys(descriptors)
    for (let at = 0; at < keys.length; at++) {
      define(target, keys[at], configurable(target, keys[at], descriptors[keys[at]]))
    }
    return target
  })
  for (const name of ['freeze', 'seal', 'preventExtensions']) replace(Object, name, given => given[0])
  replace(Reflect, 'preventExtensions', () => true)
}

/** From now on, whatever a script does to these objects can be undone. */
export function keepReversible(objects: Set<object>): void {
  if (watched.size === 0 && objects.size > 0) install()
  for (const object of objects) watched.add(object)
}
