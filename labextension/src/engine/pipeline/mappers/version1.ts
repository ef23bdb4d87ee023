// Compiles version 1 rows to a closure: Mapper 1.0, Transformation 1.0 and response mappings.
import type { Entry } from '../entry'
import { isEmpty, isObject, type Json, merged, type Target } from '../json'
import type { Field, Lines, Shape, Template } from '../plan'
import { fixed, fromText } from './conversions'
import { type Elements, turnsOf, valuesOf } from './references'
import { compileValue, gated, type MapperContext } from './row-value'

interface Scope {
  record: Json
  elements: Elements
  entry: Entry
}

/** Gives undefined to write nothing. */
type Read = (scope: Scope) => Json | undefined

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

function compileSource({ source, dataType }: Field, context: MapperContext): Read {
  if (source === null) return () => undefined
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
    return (key, { entry }) => isEmpty(context.lookups.found(whenLookup, key, entry)) === (when === 'lookup_empty')
  }
  return when === 'extract_not_empty' && source ? value => !isEmpty(value) : () => true
}

function compileField(field: Field, context: MapperContext): Read {
  const { source, lookup } = field
  const read = compileSource(field, context)
  const applies = compileCondition(field, context)
  const valueFor = compileValue(field, fromText(field.dataType), context)
  const needsNoKey = source === null || (lookup !== null && context.lookups.isLive(lookup))
  // An empty key under discardIfEmpty is dropped before it can miss.
  const looksUpEmpty = lookup !== null && (needsNoKey || (field.default === undefined && !field.discardIfEmpty))

  function written(value: Json | undefined, entry: Entry): Json | undefined {
    if (source?.kind === 'constant') return fixed(value, field)
    if (!isEmpty(value) || looksUpEmpty) return valueFor(value ?? null, entry)
    if (field.default !== undefined) return fixed(field.default, field)
    return value === undefined ? field.unmatched : value
  }

  const write: Read = scope => {
    const value = read(scope)
    const result = applies(value, scope) ? written(value, scope.entry) : undefined
    return field.discardIfEmpty && isEmpty(result) ? undefined : result
  }
  const { environment } = context
  return gated(field.when, field.onlyOnCreate ? gated('record_created', write, environment) : write, environment)
}

function compileLines({ loops, shape }: Lines, context: MapperContext): (scope: Scope) => Json[] {
  const writes = compileWrites(shape, context)
  const holdsValues = shape.fields.some(field => field.target.length === 0)
  return scope => {
    const lines = turnsOf(loops, scope.record, scope.elements).map(elements => built(writes({ ...scope, elements })))
    if (holdsValues || lines.every(line => line === undefined)) return lines.filter(line => line !== undefined)
    return lines.map(line => line ?? {})
  }
}

type Write = [target: Target, value: Json]

function compileWrites({ fields, lists }: Shape, context: MapperContext): (scope: Scope) => Write[] {
  const readers = fields.map(field => compileField(field, context))
  // Lists with one name add their lines to one array.
  const arrays = [...Map.groupBy(lists, ({ target }) => target.join('\0')).values()].map(members => ({
    target: members[0].target,
    builders: members.map(lines => compileLines(lines, context)),
  }))
  return scope => {
    const writes: Write[] = []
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

export function compileVersion1(shape: Shape, context: MapperContext): (record: Json, entry: Entry) => Json {
  const writes = compileShape(shape, context)
  return (record, entry) => built(writes(record, entry)) ?? {}
}
