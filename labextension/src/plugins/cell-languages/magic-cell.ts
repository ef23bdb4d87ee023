import { Language, indentUnit } from '@codemirror/language'
import { EditorState, type Extension } from '@codemirror/state'
import { MagicCellParser } from './parser'

// `#` there makes the cell Python, whose own toggle then brings the magic back.
const pythonCommentsOnMagicLine = EditorState.languageData.of((state, position) =>
  position <= state.doc.line(1).to ? [{ commentTokens: { line: '#' } }] : [],
)

/** Editor support for a cell made of a magic's line and then a body in another language. */
export function magicCell(body: Language, indent = '  '): Extension {
  const cell = new Language(body.data, new MagicCellParser(body), [], body.name)
  return [pythonCommentsOnMagicLine, cell.extension, indentUnit.of(indent)]
}
