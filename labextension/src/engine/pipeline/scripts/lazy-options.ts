// Options that are built only if a script reads them. V8 holds a getter for long, and with it all that it refers to:
// a whole page, which then has to be moved about in memory. So getters are shared, and each object holds its own values.
import { callEngine } from './sandbox'

type Values = Record<string, { build: (() => unknown) | null; value?: unknown }>

class Given {
  constructor(object: object) {
    return object
  }
}

/** `new Holder(object)` gives that very object a private field, which no script can see. */
class Holder extends Given {
  readonly #values: Values = {}

  static valuesOf(object: object): Values | undefined {
    return #values in object ? object.#values : undefined
  }
}

const accessors = new Map<string, PropertyDescriptor>()
/** For a script that reads the options through a proxy or an heir of its own. */
let latest: Values

function accessorOf(name: string): PropertyDescriptor {
  const optionIn = (options: object) => (Holder.valuesOf(options) ?? latest)[name]
  return {
    enumerable: true,
    configurable: true,
    get(this: object) {
      const option = optionIn(this)
      if (option.build) option.value = callEngine(option.build)
      option.build = null
      return option.value
    },
    set(this: object, value: unknown) {
      const option = optionIn(this)
      option.value = value
      option.build = null
    },
  }
}

export function defineLazily(options: object, name: string, build: () => unknown): void {
  latest = Holder.valuesOf(options) ?? Holder.valuesOf(new Holder(options))!
  latest[name] = { build, value: undefined }
  if (!accessors.has(name)) accessors.set(name, accessorOf(name))
  Object.defineProperty(options, name, accessors.get(name)!)
}
