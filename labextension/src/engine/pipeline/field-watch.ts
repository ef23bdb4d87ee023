// Notes which of a stage's paths find anything, by the readers that the stage itself uses, for the finding
// `unknown-field`. While one is missing it also lists the paths that are there, so that a suggestion is a real one.
import type { Entry } from './entry'
import { type Environment, rootOf } from './environment'
import { isEmpty, type Json, type JsonObject, valueAt } from './json'
import { compilePath, matchesOf } from './mappers/json-path'
import { valuesOf } from './mappers/references'
import type { FieldRead, StagePlan } from './plan'
import { compileExtract, compileKey } from './rules/extract'
import type { Stage } from './visit'

export interface Watched {
  /** Records looked at. It stops growing once nothing is missing. */
  records: number
  /** Positions among the stage's reads. */
  missing: number[]
  /** By the position of the first read with that root: how many roots have been listed. */
  listed: Record<number, number>
}

type Path = (string | number)[]

/** The record as a reader sees it, both by itself and under its name beside the settings. */
interface Root {
  record: Json
  envelope: Json
}

const MAX_LISTED_ROOTS = 200
/** For more paths than this, searching the text for each takes longer than reading the record. */
const MAX_NEEDLES = 16
const MAX_PATHS = 3000
const MAX_DEPTH = 8
const MAX_ELEMENTS = 3

function compileReader({ syntax, path, envelope, wholeName }: FieldRead): (root: Root) => Json | undefined {
  const keys = path as string[]
  if (syntax === 'jsonPath') {
    const find = compilePath(path)
    return root => find(envelope ? root.envelope : root.record)
  }
  if (syntax === 'version1') {
    return ({ record }) => valuesOf({ kind: 'reference', loop: null, path, xml: false }, record, {})[0]
  }
  if (syntax === 'template' && keys.at(-1) === 'length') {
    // Unlike a rule, Handlebars knows the length of text.
    return root => (valueAt(root.envelope, keys.slice(0, -1)) as { length?: Json } | null | undefined)?.length
  }
  if (syntax === 'template' || syntax === 'setting') return root => valueAt(root.envelope, keys)
  const extract = wholeName === null ? compileExtract(keys) : compileKey(keys, wholeName)
  return ({ record }) => extract(record)
}

/** Text that a record's JSON must hold for the path to find anything. Only plain names are sure to be unescaped. */
function needleOf({ path }: FieldRead): string {
  const last = path.findLast(key => key !== null && key !== 'length')
  return last && /^[a-z_][\w -]*$/i.test(last) ? last : ''
}

/** One root for each element that the read's array entries walk. */
function rootsOf({ within, envelope, unmapped }: FieldRead, entry: Entry, settings: Json): Root[] {
  const record = (unmapped ? entry.source : entry.current).read()
  const whole = { ...rootOf(record), settings }
  let roots: Json[] = [envelope ? whole : record]
  for (const path of within) {
    roots = roots.flatMap(root => matchesOf(root, path).flatMap(each => (isEmpty(each.value) ? [] : [each.composite])))
  }
  const name = Array.isArray(record) ? 'rows' : 'record'
  return roots.map(root => ({ record: root, envelope: envelope ? root : { [name]: root, settings } }))
}

function listPaths(value: Json, path: Path, known: Set<string>, fresh: Path[]): void {
  if (typeof value !== 'object' || value === null || path.length === MAX_DEPTH) return
  const keys = Array.isArray(value) ? [...value.slice(0, MAX_ELEMENTS).keys(), 'length'] : Object.keys(value)
  for (const key of keys) {
    if (known.size === MAX_PATHS) return
    const inner = [...path, key]
    if (known.size < known.add(inner.join('\0')).size) fresh.push(inner)
    listPaths((value as JsonObject)[key], inner, known, fresh)
  }
}

/** The stage, made to look for its paths in its records until each has been found once. */
export function watchingFields(stage: Stage, { slot, reads }: StagePlan, environment: Environment): Stage {
  if (reads.length === 0) return stage
  const { state, recorder } = environment.run
  const settings = environment.variables.settings ?? {}
  const readers = reads.map(compileReader)
  const needles = reads.map(needleOf)
  const rootKeys = reads.map(({ within, unmapped }) => JSON.stringify([within, unmapped]))
  const sharing = [...Map.groupBy(reads.keys(), at => rootKeys[at]).values()].map(members => ({
    members,
    known: new Set<string>(),
  }))

  function watch(entries: Entry[], watched: Watched): void {
    const missing = new Set(watched.missing)
    watched.records += entries.length
    for (const { members, known } of sharing) {
      const [first] = members
      const sample: Root[] = []
      let waiting = members.filter(at => missing.has(at))
      for (let next = 0; next < entries.length && waiting.length > 0; next++) {
        const { text } = reads[first].unmapped ? entries[next].source : entries[next].current
        // A field that is merely optional stays missing for a whole run, so looking for it has to be cheap.
        const maySkip = watched.listed[first] >= MAX_LISTED_ROOTS && waiting.length <= MAX_NEEDLES
        if (maySkip && !waiting.some(at => text.includes(needles[at]))) continue
        for (const root of rootsOf(reads[first], entries[next], settings)) {
          waiting = waiting.filter(at => readers[at](root) === undefined || !missing.delete(at))
          if (sample.length + (watched.listed[first] ?? 0) < MAX_LISTED_ROOTS) sample.push(root)
        }
      }
      if (waiting.length === 0 || sample.length === 0) continue
      watched.listed[first] = (watched.listed[first] ?? 0) + sample.length
      const paths: Path[] = []
      for (const root of sample) listPaths(root.envelope, [], known, paths)
      if (paths.length > 0) recorder.answer(entries[0], { slot, reads: waiting, paths })
    }
    watched.missing = [...missing]
  }

  return {
    ...stage,
    run(visit) {
      const watched = (state.reads[slot] ??= { records: 0, missing: [...reads.keys()], listed: {} })
      if (watched.missing.length > 0) watch(visit.entries, watched)
      stage.run(visit)
    },
  }
}
