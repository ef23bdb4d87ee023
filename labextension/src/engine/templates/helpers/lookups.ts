import type { Json } from '../../pipeline/json'
import { pathReader, text } from '../values'
import type { Helpers } from './helper'

export const lookups: Helpers = {
  getValue(path, fallback) {
    return (text(path) ? pathReader(path)(this.context) : undefined) ?? fallback
  },
  lookup(name, key) {
    return this.rendering.lookup(text(name), key as Json | undefined)
  },
  getLookupCacheData(alias, key, path, fallback) {
    return (
      pathReader(text(path).replace(/^\$(?=[.[]|$)/, ''))(this.rendering.cached(text(alias), key as Json)) ?? fallback
    )
  },
}
