import { indentService } from '@codemirror/language'

// The groups are what stands before the key (its indent and any list dashes), and the value without its comment.
const ENTRY = /^(\s*(?:-\s+)*)[^\s#{[][^#]*?:(?=\s|$)(.*?)(?:\s#.*)?$/
const VALUE_IS_BELOW = /^\s*(?:[|>][-+]?\s*)?$/
const BRACKET_IS_OPEN = /[{[,]\s*$/

/** Indents a new line by the one above. CodeMirror's YAML stays level after `key:`, and jumps left at a cell's end. */
export const indentByLineAbove = indentService.of((context, position) => {
  const { text } = context.lineAt(position, -1)
  if (context.simulatedBreak !== position || BRACKET_IS_OPEN.test(text)) return undefined
  const entry = ENTRY.exec(text)
  if (!entry) return context.lineIndent(position, -1)
  const [, beforeKey, value] = entry
  return beforeKey.length + (VALUE_IS_BELOW.test(value) ? context.unit : 0)
})
