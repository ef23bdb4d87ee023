// Compiles Mapper 2.0 and Transformation 2.0 rows to a closure.
import type { Entry } from '../entry'
import { Fault } from '../fault'
import { copy, isEmpty, isObject, type Json, type JsonObject, merged, put } from '../json'
import type { ArrayEntry, JsonPath, Row, Version2 } from '../plan'
import { ELEMENTS, type ElementType, elementTypeOf, fixed, fromText, isElement, parsed } from './conversions'
import { compilePath, matchesOf, runnable, valuesOf } from './json-path'
import { compileValue, gated, type MapperContext } from './row-value'

interface Scope {
  /** What `$` is: the record or its envelope, with each array being walked replaced by its current element. */
  root: Json
  /** What templates call the record. A row of a grouped record is still `rows`. */
  name: 'record' | 'rows'
  entry: Entry
}

/** Gives undefined to leave the field out. */
type Read = (scope: Scope) => Json | undefined

const lacksDataType: Read = () => {
  throw new Fault('mandatory_destination_datatype', 'Destination datatype is a required field.')
}

class Compiler {
  constructor(
    private readonly plan: Version2,
    private readonly context: MapperContext,
  ) {}

  object(rows: Row[]): (scope: Scope) => JsonObject {
    const readers = rows.map(row => this.row(row))
    return scope => {
      const mapped: JsonObject = {}
      for (let at = 0; at < rows.length; at++) {
        const value = readers[at](scope)
        if (value === undefined) continue
        if (rows[at].name !== '') put(mapped, rows[at].name, value)
        else if (isObject(value)) for (const key of Object.keys(value)) put(mapped, key, value[key])
      }
      return mapped
    }
  }

  row(row: Row): Read {
    if (row.isArrayOfArrays) return gated(row.when, lacksDataType, this.context.environment)
    const read = row.entries ? this.array(row, row.entries) : row.rows ? this.nested(row, row.rows) : this.leaf(row)
    return gated(row.when, read, this.context.environment)
  }

  private whenEmpty(row: Row, value?: null | ''): Json | undefined {
    if (row.when === 'extract_not_empty') return undefined
    if (row.when === 'fail_record_when_empty') {
      const message = `${this.plan.transforms ? 'Input' : 'Source'} field has no value`
      throw new Fault('extract_empty', row.name ? `${row.name}: ${message}` : message)
    }
    if (row.default !== undefined) return fixed(row.default, row)
    return value === null ? null : undefined
  }

  private source(source: Row['source']): Read {
    if (source === null) return () => undefined
    if (source.kind === 'constant') return () => source.value
    if (source.kind === 'jsonPath') {
      const find = compilePath(source.path)
      return scope => find(scope.root)
    }
    const render = this.context.environment.template(source.text, 'mapping', this.context.lookups)
    const { envelope } = this.plan
    return ({ root, name, entry }) => render({ [name]: envelope ? (root as JsonObject | null)?.[name] : root }, entry)
  }

  private leaf(row: Row): Read {
    const { source, lookup } = row
    if (source?.kind === 'constant' && lookup === null) return () => fixed(source.value, row)
    const read = this.source(source)
    // Text that a path finds is never an object, whatever it holds.
    const copiesObject = row.dataType === 'object' && source?.kind === 'jsonPath' && lookup === null
    const valueFor = compileValue(row, copiesObject ? ELEMENTS.object : fromText(row.dataType), this.context)
    const needsNoKey = source === null || (lookup !== null && this.context.lookups.isLive(lookup))
    const looksUpEmpty =
      lookup !== null && !(source && row.when === 'extract_not_empty') && (needsNoKey || row.default === undefined)
    return scope => {
      const value = read(scope)
      if (!isEmpty(value)) return valueFor(value, scope.entry)
      return looksUpEmpty ? valueFor(null, scope.entry) : this.whenEmpty(row, value)
    }
  }

  private nested(row: Row, rows: Row[]): Read {
    const build = this.object(rows)
    return scope => {
      const mapped = build(scope)
      return Object.keys(mapped).length > 0 ? mapped : this.whenEmpty(row)
    }
  }

  private array(row: Row, entries: ArrayEntry[]): Read {
    const type = elementTypeOf(row.dataType)
    const builders = entries.map(entry => {
      // An entry converts each element as a row of the element's type would.
      const element = { ...row, dataType: type, when: entry.when, default: entry.default }
      const build = entry.rows ? this.mappedElements(entry, entry.rows) : this.copiedElements(entry, element, row)
      return (scope: Scope) => {
        const elements = build(scope)
        if (elements.length > 0) return elements
        const fallback = this.whenEmpty(element)
        return fallback === undefined ? [] : [fallback]
      }
    })
    return scope => {
      const elements = builders.flatMap(build => build(scope))
      return elements.length > 0 ? elements : this.whenEmpty(row)
    }
  }

  private mappedElements(entry: ArrayEntry, rows: Row[]): (scope: Scope) => Json[] {
    const build = this.object(rows)
    if (!entry.source) return scope => [build(scope)]
    const { path } = entry.source as JsonPath
    return scope =>
      matchesOf(scope.root, runnable(path)).flatMap(({ value, composite }) => {
        const inner = { ...scope, root: composite }
        // Without [*] the array stays an array, so the rows find nothing in it.
        if (Array.isArray(value) && path!.at(-1) !== null) return value.map(() => build(inner))
        return isEmpty(value) ? [] : [build(inner)]
      })
  }

  private copiedElements(entry: ArrayEntry, element: Row, row: Row): (scope: Scope) => Json[] {
    const type = element.dataType as ElementType
    const find = this.elementSource(entry, type)
    const valueFor = compileValue(element, value => ELEMENTS[type](value, row), this.context)
    const one = (value: Json, scope: Scope) => {
      if (!isEmpty(value)) return valueFor(value, scope.entry)
      if (entry.when === 'extract_not_empty') return undefined
      if (entry.default !== undefined) return fixed(entry.default, element)
      return isElement(value, type) ? value : undefined
    }
    return scope =>
      find(scope)
        .map(value => one(value, scope))
        .filter(value => value !== undefined)
  }

  private elementSource({ source }: ArrayEntry, type: ElementType): (scope: Scope) => Json[] {
    const spread = (value: Json | undefined) => (isEmpty(value) ? [] : [value].flat())
    if (source?.kind === 'jsonPath' && source.path?.some(segment => typeof segment !== 'string')) {
      return scope => valuesOf(scope.root, source.path!).flat()
    }
    const read = this.source(source)
    return source?.kind === 'template' && type === 'object'
      ? scope => spread(parsed(read(scope)!))
      : scope => spread(read(scope))
  }
}

export function compileVersion2(plan: Version2, context: MapperContext): (record: Json, entry: Entry) => Json {
  const compiler = new Compiler(plan, context)
  const { job = {}, testMode = false, settings = {} } = context.environment.variables
  const isWholeOutput = plan.rows.length === 1 && plan.rows[0].name === '' && plan.rows[0].dataType === 'objectarray'
  const wholeOutput = isWholeOutput ? compiler.row(plan.rows[0]) : null
  const build = wholeOutput ? (scope: Scope) => [wholeOutput(scope) || []].flat() : compiler.object(plan.rows)
  const create = (record: Json, entry: Entry) => {
    const name = Array.isArray(record) ? 'rows' : 'record'
    if (!plan.envelope) return build({ root: record, name, entry })
    const { fileMeta } = context.environment.variables
    return build({ root: { [name]: record, job, testMode, settings, ...(fileMeta ? { fileMeta } : {}) }, name, entry })
  }
  if (!plan.modifies) return create
  return (record, entry) => (isObject(record) ? merged(copy(record), [], create(record, entry)) : copy(record))
}
