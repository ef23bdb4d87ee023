// V8 gives a context one set of built-ins. So a script's globals and its changes to built-ins are put in for its
// calls, and taken out for the engine and for other scripts.
import { isPlainData } from '../plain-copy'
import {
  addedGlobals,
  addWithMembers,
  allBuiltIns,
  builtInsAt,
  type Change,
  knownOriginals,
  type Original,
  originalOf,
  type Path,
  redo,
  undo,
} from './built-ins'
import { keepReversible } from './reversible'

const { apply, defineProperty, getOwnPropertyDescriptor } = Reflect

/** The sandbox whose call is in progress, and whether the script's code is running rather than the engine's. */
let active: Sandbox | undefined
let inScript = false
/** Added globals do not disturb the engine, so they stay until another sandbox needs the global object. */
let globalsOwner: Sandbox | undefined

export class Sandbox {
  changes: Change | undefined = undefined
  savedGlobals: [string, PropertyDescriptor][] = []
  readonly watched: Original[] = []

  /** `paths` are the built-ins that the script could change: see inspector/built-ins.ts. */
  constructor(paths: Path[]) {
    if (paths.length > 0) this.watch(builtInsAt(paths))
  }

  watch(objects: Set<object>): void {
    if (knownOriginals.length === 0) followPrototypes()
    keepReversible(objects)
    const known = new Set(this.watched)
    for (const original of Array.from(objects, originalOf)) if (!known.has(original)) this.watched.push(original)
  }

  /** Runs engine code that calls this script, which it does through `callScript`. */
  run<T>(work: () => T): T {
    switchGlobals(this)
    // eslint-disable-next-line @typescript-eslint/no-this-alias
    active = this
    try {
      return work()
    } finally {
      active = undefined
    }
  }
}

function enter(sandbox: Sandbox): void {
  redo(sandbox.changes)
  sandbox.changes = undefined
  inScript = true
}

function leave(sandbox: Sandbox): void {
  inScript = false
  for (let at = 0; at < sandbox.watched.length; at++) sandbox.changes = undo(sandbox.watched[at], sandbox.changes)
}

/** Runs the script's own code, with its changes in. `work` must rely on no built-in. */
export function callScript<T>(work: () => T): T {
  if (!active || inScript) return work()
  try {
    enter(active)
    return work()
  } finally {
    leave(active)
  }
}

/** Runs engine code that a script has called, such as `console.log`, with the script's changes out. */
export function callEngine<T>(work: () => T): T {
  if (!active || !inScript) return work()
  try {
    leave(active)
    return work()
  } finally {
    enter(active)
  }
}

/** Has each function of the object run through `callEngine`, for an object that scripts are given. */
export function withEngineCalls<T extends object>(owner: T): T {
  for (const name of Object.getOwnPropertyNames(owner)) {
    const method = getOwnPropertyDescriptor(owner, name)!.value as unknown
    if (typeof method !== 'function' || name === 'constructor') continue
    const value = function (this: unknown, ...given: unknown[]): unknown {
      return callEngine((): unknown => apply(method, this, given))
    }
    defineProperty(owner, name, { value })
  }
  return owner
}

/** Whether converting the value could run the script's code, or depend on its changes. */
export function needsScript(value: unknown): boolean {
  if (!active || active.watched.length === 0) return false
  if (inScript) return true
  for (let change = active.changes; change; change = change.next) {
    if (change.key === 'toJSON' || change.key === null) return true
  }
  return !isPlainData(value, 0)
}

/** Converts a script's value as the script would: its `toJSON`, `toString` and getters may need its changes. */
export function convert<Value, T>(converter: (value: Value) => T, value: Value): T {
  return needsScript(value) ? callScript(() => converter(value)) : converter(value)
}

/** Gives the global object to a sandbox or, with none, to the engine. */
export function switchGlobals(owner?: Sandbox): void {
  if (owner === globalsOwner) return
  for (const name of addedGlobals()) {
    globalsOwner?.savedGlobals.push([name, getOwnPropertyDescriptor(globalThis, name)!])
    Reflect.deleteProperty(globalThis, name)
  }
  for (const [name, descriptor] of owner?.savedGlobals.splice(0) ?? []) defineProperty(globalThis, name, descriptor)
  globalsOwner = owner
}

/** Undoes changes made outside any call, by the promise callbacks that scripts left behind. */
export function restoreBuiltIns(): void {
  for (let at = 0; at < knownOriginals.length; at++) undo(knownOriginals[at])
}

// With `totals[record.name][field] = 1`, a name in the data can lead to a built-in that the source never mentions.
function reached<T extends object | null>(object: T): T {
  if (!active || !inScript || !object) return object
  const { watched } = active
  for (let at = 0; at < watched.length; at++) if (watched[at].object === object) return object
  callEngine(() => {
    if (allBuiltIns().has(object)) active!.watch(addWithMembers(new Set(), object))
  })
  return object
}

function followPrototypes(): void {
  for (const owner of [Object, Reflect]) {
    const original = owner.getPrototypeOf.bind(owner) as (value: object) => object | null
    // A script that only compares prototypes has nothing watched.
    owner.getPrototypeOf = (value: object) => (active?.watched.length ? reached(original(value)) : original(value))
  }
}

const ObjectConstructor = Object
const prototypeGetter = getOwnPropertyDescriptor(Object.prototype, '__proto__')!.get!
defineProperty(Object.prototype, '__proto__', {
  get(this: unknown) {
    return reached(apply(prototypeGetter, this, []) as object | null)
  },
})
defineProperty(Object.prototype, 'constructor', {
  get: () => reached(ObjectConstructor),
  set(this: object, value: unknown) {
    const descriptor = { __proto__: null, value, writable: true, enumerable: true, configurable: true }
    defineProperty(this, 'constructor', descriptor)
  },
})
