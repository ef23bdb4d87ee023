import type bytes from '../modules/bytes'
import type entities from '../modules/entities'
import type hashes from '../modules/hashes'
import type moment from '../modules/moment'
import { hasOwn, isObject, type Json } from '../pipeline/json'
import type { TemplateCalls } from '../pipeline/template-contract'
import { requestOptions } from './request'

interface Libraries {
  bytes: typeof bytes
  entities: typeof entities
  hashes: typeof hashes
  moment: typeof moment
}

/** Carries what the step threw, as its `cause`, out through Handlebars: that is no failure of the template. */
export class StepError extends Error {}

function askStep<T>(call: () => T): T {
  try {
    return call()
  } catch (cause) {
    throw new StepError('', { cause })
  }
}

/** One rendering of a template. Helpers reach the step through it, and templates cannot reach it. */
export class Rendering {
  constructor(
    public root: object,
    private readonly calls: TemplateCalls,
  ) {}

  get timezone(): string | null {
    return this.calls.timezone
  }

  now(): number {
    this.calls.varies()
    return Date.now()
  }

  random(): number {
    this.calls.varies()
    return Math.random()
  }

  library<Name extends keyof Libraries>(name: Name): Libraries[Name] {
    return askStep(() => this.calls.library(name) as Libraries[Name])
  }

  lookup(name: string, key?: Json): Json | undefined {
    return askStep(() => this.calls.lookup(name, key))
  }

  cached(alias: string, key: Json | undefined): Json | undefined {
    return askStep(() => this.calls.cached(alias, key))
  }

  /** Adds `lookup.NAME`, as getters: a live lookup runs the user's function, so only one that is read may run. */
  offerLookups(): void {
    const { lookupNames } = this.calls
    if (lookupNames.length === 0) return
    const given = hasOwn(this.root, 'lookup') ? (this.root as { lookup: unknown }).lookup : undefined
    const lookup = isObject(given) ? { ...given } : {}
    for (const name of lookupNames) {
      Object.defineProperty(lookup, name, { get: () => this.lookup(name), enumerable: false, configurable: true })
    }
    this.root = { ...this.root, lookup }
  }

  /** Adds `hashOptions` and `hmacOptions`, where a request is being rendered. */
  offerRequestOptions(): void {
    const options = requestOptions(this.root)
    if (options) this.root = { ...this.root, hashOptions: options, hmacOptions: options }
  }
}
