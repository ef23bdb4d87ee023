// The text of `console.table`.
import { readable } from './readable'

const MAX_ROWS = 20
const [INDEX, VALUES] = ['(index)', 'Values']

function entriesOf(data: object): [unknown, unknown][] {
  if (data instanceof Map) return [...(data as Map<unknown, unknown>)]
  return Object.entries(data instanceof Set ? [...(data as Set<unknown>)] : data)
}

function cellsOf(row: unknown): [column: string, text: string][] {
  const fields = typeof row === 'object' && row !== null && !(row instanceof Error) ? entriesOf(row) : []
  const cells: [unknown, unknown][] = fields.length > 0 ? fields : [[VALUES, row]]
  return cells.map(([column, value]) => [readable(column), readable(value)])
}

/** The table, and its cells by their names. A column's name stands far from its values, which would hide a secret. */
export function table(data: object, chosen: unknown): { text: string; cells: object[] } {
  const entries = entriesOf(data)
  const rows = entries.slice(0, MAX_ROWS).map(([index, row]) => new Map([[INDEX, readable(index)], ...cellsOf(row)]))
  const names = Array.isArray(chosen) ? chosen.map(readable) : rows.flatMap(row => [...row.keys()])
  const columns = [...new Set([INDEX, ...names])]
  const lines = [columns, ...rows.map(row => columns.map(column => row.get(column) ?? ''))]
  const widths = columns.map((_, at) => Math.max(...lines.map(line => line[at].length)))
  const padded = (line: string[]) => line.map((cell, at) => cell.padEnd(widths[at])).join(' | ')
  const more = entries.length > MAX_ROWS ? `\n… ${entries.length - MAX_ROWS} more rows` : ''
  return {
    text: lines.map(line => padded(line).trimEnd()).join('\n') + more,
    cells: rows.map(row => ({ ...Object.fromEntries(row), [row.get(INDEX)!]: row.get(VALUES) })),
  }
}
