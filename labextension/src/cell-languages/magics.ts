import { javascriptLanguage } from '@codemirror/lang-javascript'
import { jsonLanguage } from '@codemirror/lang-json'
import { yamlLanguage } from '@codemirror/lang-yaml'
import type { Extension } from '@codemirror/state'
import { magicCell } from './magic-cell'
import { indentByLineAbove } from './yaml-indent'

const javascript = magicCell(javascriptLanguage)
const json = magicCell(jsonLanguage)
const yaml = [magicCell(yamlLanguage), indentByLineAbove]

const MAGICS = new Map<string, (body: string) => Extension>([
  ['celigo_script', () => javascript],
  ['celigo_hook', () => javascript],
  ['celigo_flow', body => (/^\s*\{/.test(body) ? json : yaml)],
])

/** The editor support for a cell, if it starts with one of our magics. One language always gives the same object. */
export function supportFor(source: string): Extension | undefined {
  const [line, magic] = /^%%(\S+).*/.exec(source) ?? ['', '']
  return MAGICS.get(magic)?.(source.slice(line.length))
}
