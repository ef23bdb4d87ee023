// Leaves a worker the globals that the notebook's V8 has, and no more. It must load before the engine does.
const LANGUAGE = `
  AggregateError Array ArrayBuffer AsyncDisposableStack Atomics BigInt BigInt64Array BigUint64Array Boolean DataView Date
  DisposableStack Error EvalError FinalizationRegistry Float16Array Float32Array Float64Array Function Infinity Int16Array
  Int32Array Int8Array Intl Iterator JSON Map Math NaN Number Object Promise Proxy RangeError ReferenceError Reflect RegExp
  Set SharedArrayBuffer String SuppressedError Symbol SyntaxError Temporal TypeError URIError Uint16Array Uint32Array
  Uint8Array Uint8ClampedArray WeakMap WeakRef WeakSet WebAssembly console decodeURI decodeURIComponent encodeURI
  encodeURIComponent escape eval globalThis isFinite isNaN parseFloat parseInt undefined unescape`

/** The only ways in and out that are left, and no script can reach them. */
export const post = postMessage.bind(globalThis) as (text: string) => void
export const listen = addEventListener.bind(globalThis, 'message') as (
  listener: (event: MessageEvent<string>) => void,
) => void

const kept = new Set(LANGUAGE.trim().split(/\s+/))
// `fetch`, `importScripts` and their like stand on the global object's prototypes.
for (let owner: object = globalThis; owner !== Object.prototype; owner = Object.getPrototypeOf(owner) as object) {
  for (const name of Object.getOwnPropertyNames(owner)) if (!kept.has(name)) Reflect.deleteProperty(owner, name)
}

// Only a page that a server has isolated gets shared memory, and here nothing needs it to be shared.
if (!('SharedArrayBuffer' in globalThis)) {
  Object.defineProperty(globalThis, 'SharedArrayBuffer', { value: ArrayBuffer, writable: true, configurable: true })
}
