// Compiles version 1 rows to a closure: Mapper 1.0, Transformation 1.0 and response mappings.
import type { Entry, Existing } from '../entry'
import { errorOf, Fault } from '../fault'
import { isEmpty, isObject, type Json, merged, type Target, valueAt } from '../json'
import type { Criteria, Field, Lines, Shape, Subrecord, Template, Version1 } from '../plan'
import { fixed, fromText } from './conversions'
import { compilePath } from './json-path'
import { Lookups } from './lookups'
import { type Elements, located, turnsOf, valuesOf, type Whereabouts } from './references'
import { compileValue, gated, type MapperContext } from './row-value'

interface Scope {
  record: Json
  elements: Elements
  entry: Entry
  /** Kept only on the way to a search. */
  where?: Whereabouts
}

/** Gives undefined to write nothing. */
type Read = (scope: Scope) => Json | undefined

const AT_THE_ROOT: Whereabouts = { start: [], lines: {} }
const FALSE = /^\s*(|false|0|null|undefined)\s*$/i

function compileTemplate(
  { text, references }: Template,
  { environment, lookups }: MapperContext,
): (scope: Scope) => string {
  const render = environment.template(text, 'mapping', lookups)
  const named = Object.entries(references)
  return ({ record, elements, entry }) => {
    const row = Array.isArray(record) ? record[0] : record
    const fields: Record<string, unknown> = { $: record, ...(isObject(row) ? row : {}) }
    for (const [name, reference] of named) fields[name] = valuesOf(reference, record, elements)[0]
    return render(fields, entry)
  }
}

/** Renders a search's expression, which sees the whole record and reaches a line only through its array. */
export function compileCriteria(criteria: Criteria, context: MapperContext): (scope: Scope) => string {
  const render = compileTemplate(criteria.template, context)
  const invalid = (cause: string) =>
    new Fault('INVALID_HANDLE_BAR_EXPRESSION', `Could not compile handle bar "${criteria.text}" because "${cause}"`)
  return scope => {
    const { record, elements } = scope
    for (const path of criteria.arguments) {
      const isUndefined = valueAt(Array.isArray(record) ? record[0] : record, path) === undefined
      if (isUndefined && Object.values(elements).some(line => valueAt(line, path) !== undefined)) {
        throw invalid(`${path.join('.')} is undefined: a line's field needs its array's name and [*] before it`)
      }
    }
    try {
      return render(scope)
    } catch (thrown) {
      throw criteria.inNetsuite ? invalid(errorOf(thrown).message.split('Details: ').at(-1)!) : thrown
    }
  }
}

function compileSubrecord({ loop, path, keys, shape, lookups }: Subrecord, { environment }: MapperContext): Read {
  const pick = compilePath(path)
  const writes = compileWrites(shape, { environment, lookups: new Lookups(lookups, environment) })
  return ({ record, elements, entry, where = AT_THE_ROOT }) => {
    const from = loop === null ? record : elements[loop]
    const picked = isEmpty(from) ? undefined : pick(from)
    if (isEmpty(picked)) return undefined
    const start = [...(loop === null ? where.start : (where.lines[loop] ?? [])), ...keys]
    return built(writes({ record: picked, elements: {}, entry, where: { start, lines: where.lines } }))
  }
}

/** Reads a path or a template that stands outside any row. */
export const compileExtract = (source: Field['source'], context: MapperContext): Read =>
  compileSource({ source, dataType: null }, context)

function compileSource({ source, dataType }: Pick<Field, 'source' | 'dataType'>, context: MapperContext): Read {
  if (source === null) return () => undefined
  if (source.kind === 'subrecord') return compileSubrecord(source, context)
  if (source.kind === 'constant') return () => source.value
  if (source.kind === 'template') {
    const render = compileTemplate(source, context)
    return scope => render(scope) || undefined
  }
  const takesAll = !!dataType?.endsWith('array') && source.path.includes(null)
  return ({ record, elements }) => {
    const found = valuesOf(source, record, elements)
    return takesAll && found.length > 0 ? found : found[0]
  }
}

function compileCondition(field: Field, context: MapperContext): (value: Json | undefined, scope: Scope) => boolean {
  const { when, whenLookup, whenExpression, source } = field
  if (whenExpression) {
    const render = compileTemplate(whenExpression, context)
    return (_, scope) => !FALSE.test(render(scope))
  }
  if (whenLookup) {
    const { searches } = context.environment
    return (key, { entry }) => {
      const { deferrals } = searches
      const found = context.lookups.found(whenLookup, source ? (key ?? null) : key, entry)
      return searches.deferrals === deferrals && isEmpty(found) === (when === 'lookup_empty')
    }
  }
  return when === 'extract_not_empty' && source ? value => !isEmpty(value) : () => true
}

function compileField(field: Field, context: MapperContext): Read {
  const { source, lookup } = field
  const read = compileSource(field, context)
  const applies = compileCondition(field, context)
  const valueFor = compileValue(field, fromText(field.dataType), context)
  const dropsEmptyKey = lookup !== null && field.discardIfEmpty && context.lookups.isInNetSuite(lookup)
  const needsNoKey = source === null || (lookup !== null && context.lookups.isLive(lookup) && !dropsEmptyKey)
  // An empty key under discardIfEmpty is dropped before it can miss.
  const looksUpEmpty = lookup !== null && (needsNoKey || (field.default === undefined && !field.discardIfEmpty))

  function written(value: Json | undefined, entry: Entry): Json | undefined {
    if (source?.kind === 'constant') return fixed(value, field)
    if (!isEmpty(value) || looksUpEmpty) return valueFor(value ?? null, entry)
    if (field.default !== undefined) return fixed(field.default, field)
    return value === undefined ? field.unmatched : value
  }

  const write: Read = scope => {
    const foundId = field.isId ? (scope.entry.existing?.read() as Existing | undefined)?.found[0] : undefined
    if (!isEmpty(foundId)) return foundId
    const value = read(scope)
    const result = applies(value, scope) ? written(value, scope.entry) : undefined
    return field.discardIfEmpty && isEmpty(result) ? undefined : result
  }
  const { environment } = context
  return gated(field.when, field.onlyOnCreate ? gated('record_created', write, environment) : write, environment)
}

function compileLines(
  { loops, shape, firstOnly, hasSearches }: Lines,
  context: MapperContext,
): (scope: Scope) => Json[] {
  const writes = compileWrites(shape, context)
  const holdsValues = shape.fields.some(field => field.target.length === 0)
  return scope => {
    const turns = turnsOf(loops, scope.record, scope.elements, hasSearches)
    const lines = (firstOnly ? turns.slice(0, 1) : turns).map(elements => {
      const where = hasSearches ? located(loops, elements, scope.where ?? AT_THE_ROOT) : undefined
      return built(writes({ record: scope.record, entry: scope.entry, elements, where }))
    })
    if (holdsValues || lines.every(line => line === undefined)) return lines.filter(line => line !== undefined)
    return lines.map(line => line ?? {})
  }
}

type Write = [target: Target, value: Json]

function compileWrites({ fields, lists, searches }: Shape, context: MapperContext): (scope: Scope) => Write[] {
  let current: Scope
  const expressions = new Map(
    searches.map(({ lookup, criteria }) => [lookup, criteria && compileCriteria(criteria, context)]),
  )
  const line = {
    paths: () => Object.values(current.where?.lines ?? {}),
    criteria: (lookup: string) => expressions.get(lookup)?.(current),
  }
  const own = searches.length > 0 ? { ...context, lookups: context.lookups.on(line) } : context
  const readers = fields.map(field => compileField(field, own))
  // Lists with one name add their lines to one array.
  const arrays = [...Map.groupBy(lists, ({ target }) => target.join('\0')).values()].map(members => ({
    target: members[0].target,
    builders: members.map(lines => compileLines(lines, context)),
  }))
  return scope => {
    const writes: Write[] = []
    current = scope
    for (let at = 0; at < fields.length; at++) {
      const value = readers[at](scope)
      if (value !== undefined) writes.push([fields[at].target, value])
    }
    for (const { target, builders } of arrays) {
      const lines = builders.flatMap(build => build(scope))
      if (lines.length > 0) writes.push([target, lines])
    }
    return writes
  }
}

function built(writes: Write[]): Json | undefined {
  let result: Json | undefined
  for (const [target, value] of writes) result = merged(result, target, value)
  return result
}

/** What the rows write, in order. Each value is new. */
export function compileShape(shape: Shape, context: MapperContext): (record: Json, entry: Entry) => Write[] {
  const writes = compileWrites(shape, context)
  return (record, entry) => writes({ record, elements: {}, entry })
}

export function compileVersion1(plan: Version1, context: MapperContext): (record: Json, entry: Entry) => Json {
  const { shape, unsupported } = plan
  if (unsupported) {
    return () => {
      const message = `The mapping condition:"${unsupported}" not supported for the operation`
      throw new Fault('invalid_mapping_condition', message)
    }
  }
  const writes = compileShape(shape, context)
  return (record, entry) => built(writes(record, entry)) ?? {}
}
