import { type Json, parse, stringify } from './json'
import { plainCopy } from './plain-copy'

/** The platform's cap on a page, and on a single record. */
export const MAX_BYTES = 5 * 1024 * 1024

/**
 * One version of a record. Its JSON text is the truth and never changes, so stages share no objects;
 * the parsed form is a cache that spares a parse when one stage only looks and the next one edits.
 */
export class Snapshot {
  /** Where the recorder has stored this text, so that an unchanged record is kept once. */
  segment = -1
  line = -1
  private size = -1

  constructor(
    readonly text: string,
    private parsed?: Json,
  ) {}

  static of(value: Json): Snapshot {
    return new Snapshot(stringify(value))
  }

  /** For a value that nothing else refers to, and that holds only JSON. */
  static owning(value: Json): Snapshot {
    return new Snapshot(stringify(value), value)
  }

  /** The record, to look at only. */
  read(): Json {
    return (this.parsed ??= parse(this.text) as Json)
  }

  /** The record, for the caller to keep or change. */
  take(): Json {
    const value = this.read()
    this.parsed = undefined
    return value
  }

  /** As `take`, for a version that will be wanted again: copying it costs a fifth of parsing it then. */
  copy(): Json {
    return (this.parsed && plainCopy(this.parsed, 0)) ?? this.take()
  }

  /** This snapshot if `next` is no change, else `next`. */
  revised(next: Snapshot): Snapshot {
    if (next.text !== this.text) return next
    this.parsed ??= next.parsed
    return this
  }

  get bytes(): number {
    if (this.size < 0) {
      this.size = this.text.length
      for (let at = this.text.search(/[^\0-\x7f]/); at >= 0 && at < this.text.length; at++) {
        const unit = this.text.charCodeAt(at)
        if (unit > 0x7f) this.size += unit < 0x800 || (unit & 0xf800) === 0xd800 ? 1 : 2
      }
    }
    return this.size
  }

  /** No character takes more than three bytes, which spares nearly every record the counting. */
  get maxBytes(): number {
    return this.text.length * 3
  }

  get tooLarge(): boolean {
    return this.maxBytes > MAX_BYTES && this.bytes > MAX_BYTES
  }

  toJSON(): { $snapshot: string } {
    return { $snapshot: this.text }
  }
}
