// How a Nashorn script reaches Java: packages, imports and `Java.type`, for the few classes that exist here.
import { display } from '../../engine/pipeline/scripts/display'
import { callEngine, withEngineCalls } from '../../engine/pipeline/scripts/sandbox'
import { report } from '../journal'
import { lineOf } from '../source'
import { ArrayList, entriesOf, HashMap, javaError, LinkedHashMap } from './collections'

/** `new ScriptHook(impl)` is `impl`, whose methods keep their `this`. */
function ScriptHook(implementation: object): object {
  return implementation
}

const CLASSES = new Map<string, unknown>([
  ['java.util.HashMap', HashMap],
  ['java.util.LinkedHashMap', LinkedHashMap],
  ['java.util.ArrayList', ArrayList],
  ['java.util.Map', HashMap],
  ['java.util.List', ArrayList],
  ['com.snaplogic.scripting.language.ScriptHook', ScriptHook],
])
const PACKAGE_NAMES = new WeakMap<object, string>()
const globals = globalThis as Record<string, unknown>
let importedPackage = false

const simpleName = (name: string) => name.slice(name.lastIndexOf('.') + 1)

/** The exception for a part of Java that is not simulated. Its finding stays even if the script catches it. */
function notSimulated(feature: string, advice: string, at = new Error()): Error {
  report('finding', 'not-simulated', { feature, effect: `the script threw on line ${lineOf(at)}` })
  return javaError('ClassNotFoundException', `${feature} is not simulated. ${advice}`)
}

const classNotSimulated = (name: string, at?: Error) =>
  notSimulated(`The Java class ${name}`, `These are: ${Array.from(CLASSES.keys(), simpleName).join(', ')}.`, at)

function classNamed(name: string): unknown {
  if (!CLASSES.has(name)) throw classNotSimulated(name)
  return CLASSES.get(name)
}

function javaPackage(path: string): object {
  const made = new Proxy(
    {},
    withEngineCalls({
      __proto__: null,
      get(_: object, member: string | symbol) {
        if (typeof member === 'symbol') return member === Symbol.toPrimitive ? () => `[JavaPackage ${path}]` : undefined
        const name = path ? `${path}.${member}` : member
        return /^[A-Z]/.test(member) ? classNamed(name) : javaPackage(name)
      },
    }),
  )
  PACKAGE_NAMES.set(made, path)
  return made
}

/** Any value as Java would print it. */
export function describe(value: unknown): string {
  // After importPackage, a class that we lack is just a name that is not defined.
  const name = value instanceof ReferenceError && importedPackage && /^([A-Z]\w*) is not defined/.exec(value.message)
  if (name) return String(classNotSimulated(name[1], value))
  return entriesOf(value) || value instanceof ArrayList ? String(value) : display(value)
}

// In Nashorn, text has the methods of a Java String too.
const STRING_METHODS: Record<string, (text: string, other: unknown) => boolean> = {
  equals: (text, other) => text === other,
  equalsIgnoreCase: (text, other) => typeof other === 'string' && text.toLowerCase() === other.toLowerCase(),
  contains: (text, part) => text.includes(part as string),
  isEmpty: text => text === '',
}
for (const [name, method] of Object.entries(STRING_METHODS)) {
  const value = function (this: unknown, other: unknown) {
    return callEngine(() => method(String(this), other))
  }
  Object.defineProperty(String.prototype, name, { value, writable: true, configurable: true })
}

export const javaGlobals = withEngineCalls({
  ...Object.fromEntries(['java', 'javax', 'com', 'org', 'net', 'edu'].map(name => [name, javaPackage(name)])),
  Packages: javaPackage(''),
  Java: withEngineCalls({
    type: classNamed,
    from: (list: Iterable<unknown>) => [...list],
    to: (array: Iterable<unknown>) => new ArrayList(array),
    extend: (type: unknown, body?: object) => {
      if (type !== ScriptHook) throw notSimulated('Java.extend of a collection', 'Only ScriptHook can be extended.')
      return function (implementation = body) {
        return implementation
      }
    },
  }),
  load(name: string): void {
    if (name !== 'nashorn:mozilla_compat.js') throw notSimulated(`load("${name}")`, 'Paste that code into the script.')
  },
  importPackage(...packages: object[]): void {
    importedPackage = true
    for (const [name, type] of CLASSES) {
      const simple = simpleName(name)
      // JavaScript's own names, such as Map, stay as they are.
      if (packages.some(each => `${PACKAGE_NAMES.get(each)}.${simple}` === name)) globals[simple] ??= type
    }
  },
  importClass(...types: unknown[]): void {
    for (const [name, type] of CLASSES) if (types.includes(type)) globals[simpleName(name)] ??= type
  },
})
