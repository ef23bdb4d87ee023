// A copy of a `Lookup` table's answers, which spares the trips to Python. It answers only for keys that are plain text
// or whole numbers. All others go to celigo_nb/data/lookups.py, which has the rules for them.
import type { Entry } from './entry'
import type { Found } from './environment'
import { ask } from './host'
import { type Json, parse, stringify } from './json'
import type { Step } from './plan'
import { compileKey } from './rules/extract'
import type { Run } from './run'
import { Snapshot } from './snapshot'

type Contents = [keys: string[][], answers: string[]]

const joined = (key: string[]) => (key.length === 1 ? key[0] : stringify(key))

export class HeldTable {
  private readonly readers: ((record: Json) => Json | undefined)[]
  private readonly nothing = new Snapshot('{"results":[]}')
  private asked = 0
  /** Null if Python would not give them. */
  private answers?: Map<string, Snapshot> | null

  constructor(
    private readonly run: Run,
    private readonly step: number,
    private readonly plan: Step['tables'][number],
  ) {
    this.readers = plan.key.map(({ path, wholeName }) => compileKey(path as string[], wholeName!))
  }

  /** Undefined if Python must be asked about these records. */
  find(entries: Entry[]): Found[] | undefined {
    this.asked += entries.length
    if (this.asked < this.plan.copyAfter) return
    if (this.answers === undefined) this.answers = this.fetch()
    const found: Snapshot[] = []
    for (const entry of entries) {
      const key = this.keyOf(entry.source.read())
      if (key === undefined || !this.answers) return
      found.push(this.answers.get(key) ?? this.nothing)
    }
    this.run.recorder.tableAnswers(this.step, this.plan.name, entries, found)
    // Parsed for each record, so that no two share an object.
    return found.map(each => parse(each.text) as Found)
  }

  private keyOf(record: Json): string | undefined {
    const key: string[] = []
    for (const read of this.readers) {
      const value = read(record)
      if (typeof value !== 'string' && !Number.isSafeInteger(value)) return
      key.push(`${value as string | number}`)
    }
    return joined(key)
  }

  private fetch(): Map<string, Snapshot> | null {
    const contents = ask({ kind: 'table', step: this.step, name: this.plan.name }) as Contents | null
    return contents && new Map(contents[0].map((key, at) => [joined(key), new Snapshot(contents[1][at])]))
  }
}
