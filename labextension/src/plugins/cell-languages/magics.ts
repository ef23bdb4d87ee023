import { javascriptLanguage } from '@codemirror/lang-javascript'
import { jsonLanguage } from '@codemirror/lang-json'
import { pythonLanguage } from '@codemirror/lang-python'
import { yamlLanguage } from '@codemirror/lang-yaml'
import { indentService, StreamLanguage } from '@codemirror/language'
import { ruby as rubyMode } from '@codemirror/legacy-modes/mode/ruby'
import type { Extension } from '@codemirror/state'
import { handlebarsLanguage } from './handlebars'
import { magicCell } from './magic-cell'

// The groups are what stands before the key (its indent and any list dashes), and the value without its comment.
const ENTRY = /^(\s*(?:-\s+)*)[^\s#{[][^#]*?:(?=\s|$)(.*?)(?:\s#.*)?$/
const VALUE_IS_BELOW = /^\s*(?:[|>][-+]?\s*)?$/
const BRACKET_IS_OPEN = /[{[,]\s*$/

/** Indents a new line by the one above. CodeMirror's YAML stays level after `key:`, and jumps left at a cell's end. */
const indentByLineAbove = indentService.of((context, position) => {
  const { text } = context.lineAt(position, -1)
  if (context.simulatedBreak !== position || BRACKET_IS_OPEN.test(text)) return undefined
  const entry = ENTRY.exec(text)
  if (!entry) return context.lineIndent(position, -1)
  const [, beforeKey, value] = entry
  return beforeKey.length + (VALUE_IS_BELOW.test(value) ? context.unit : 0)
})

const javascript = magicCell(javascriptLanguage)
const json = magicCell(jsonLanguage)
const yaml = [magicCell(yamlLanguage), indentByLineAbove]
const handlebars = magicCell(handlebarsLanguage)
const yamlOrJson = (body: string) => (/^\s*\{/.test(body) ? json : yaml)

const python = magicCell(pythonLanguage, '    ')
const ruby = magicCell(StreamLanguage.define(rubyMode))

function snapLanguage(line: string): Extension {
  const language = /--language[\s=]+["']?(\w+)/.exec(line)?.[1].toLowerCase()
  return language === 'python' ? python : language === 'ruby' ? ruby : javascript
}

const MAGICS = new Map<string, (body: string, line: string) => Extension>([
  ['celigo_script', () => javascript],
  ['celigo_hook', () => javascript],
  ['celigo_exercise', () => javascript],
  ['celigo_flow', yamlOrJson],
  ['celigo_mapping', yamlOrJson],
  ['celigo_template', () => handlebars],
  ['js_mapper', () => javascript],
  ['script_snap', (_, line) => snapLanguage(line)],
])

/** The editor support for a cell, if it starts with one of our magics. One language always gives the same object. */
export function supportFor(source: string): Extension | undefined {
  const [line, magic] = /^%%(\S+).*/.exec(source) ?? ['', '']
  return MAGICS.get(magic)?.(source.slice(line.length), line)
}
