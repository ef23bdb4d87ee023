// magic-string makes a TextDecoder as it loads, for source maps, which nothing here asks for. V8 alone has none.
Object.defineProperty(globalThis, 'TextDecoder', { value: Object, configurable: true })

/** So that a script finds the globals that it found in the run. */
export const removeTextDecoder = () => Reflect.deleteProperty(globalThis, 'TextDecoder')
