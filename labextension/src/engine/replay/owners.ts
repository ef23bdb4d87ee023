// Tells which of a page's records an object is, is part of, or was made for. A record goes by its position.
import { stringify } from '../pipeline/json'
import type { Options } from '../pipeline/scripts/hook'
import { copyOf, isReference } from './looking'

const PAGES = ['data', 'preMapData', 'postMapData', 'responseData', 'postResponseMapData']

export class Owners {
  private readonly given = new Map<unknown, number>()
  /** Undefined for an object that several records share, such as a total. */
  private readonly made = new WeakMap<object, number | undefined>()
  private byText: Map<string, number | undefined> | undefined
  private readonly records: [record: unknown, position: number][] = []

  constructor(options: Options, count: number) {
    for (const name of PAGES) {
      const page = Object.keys(options).includes(name) && options[name]
      if (!Array.isArray(page)) continue
      // In place of a lazy option, which could not be looked at.
      Object.defineProperty(options, name, { value: page, writable: true })
      page.slice(0, count).forEach((record, at) => {
        this.records.push([record, at])
        this.add(record, at)
      })
    }
  }

  private add(value: unknown, position: number): void {
    if (!isReference(value)) return
    this.given.set(value, position)
    for (const member of Object.values(value)) this.add(member, position)
  }

  /** Notes an object that was assigned or returned with this record in hand, or with none. */
  note(value: unknown, position: number | undefined): void {
    if (!isReference(value) || this.given.has(value)) return
    this.made.set(value, this.made.has(value) && this.made.get(value) !== position ? undefined : position)
  }

  /** The first of the values that belongs to a record decides. What the hook was given counts before what it made. */
  of(values: unknown[]): number | undefined {
    const objects = values.filter(isReference)
    const given = objects.find(each => this.given.has(each))
    if (given) return this.given.get(given)
    return objects
      .map(each => (this.made.has(each) ? this.made.get(each) : this.ofCopy(each)))
      .find(at => at !== undefined)
  }

  /** For a script that copies the whole page first. */
  private ofCopy(value: object): number | undefined {
    if (!this.byText) {
      this.byText = new Map()
      for (const [record, at] of this.records) {
        const text = stringify(copyOf(record))
        this.byText.set(text, this.byText.has(text) && this.byText.get(text) !== at ? undefined : at)
      }
    }
    const position = this.byText.get(stringify(copyOf(value)))
    this.made.set(value, position)
    return position
  }
}
