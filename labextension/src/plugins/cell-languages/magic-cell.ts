import { indentUnit, Language, languageDataProp } from '@codemirror/language'
import { EditorState, type Extension } from '@codemirror/state'
import { EditorView } from '@codemirror/view'
import {
  type Input,
  NodeType,
  parseMixed,
  Parser,
  type ParseWrapper,
  type PartialParse,
  Tree,
  type TreeFragment,
} from '@lezer/common'
import { styleTags, tags } from '@lezer/highlight'

// `#` there makes the cell Python, whose own toggle then brings the magic back.
const pythonCommentsOnMagicLine = EditorState.languageData.of((state, position) =>
  position <= state.doc.line(1).to ? [{ commentTokens: { line: '#' } }] : [],
)

// style/cells.css raises the contrast of the theme's colours within this class.
const ourClass = EditorView.editorAttributes.of({ class: 'celigo-nb-cell' })

/** Editor support for a cell made of a magic's line and then a body in another language. */
export function magicCell(body: Language, indent = '  '): Extension {
  const cell = new Language(body.data, new MagicCellParser(body), [], body.name)
  return [pythonCommentsOnMagicLine, ourClass, cell.extension, indentUnit.of(indent)]
}

const MAGIC_LINE = NodeType.define({ id: 1, name: 'MagicLine', props: [styleTags({ MagicLine: tags.meta })] })
const BODY = NodeType.define({ id: 2, name: 'Body' })

/** Parses from line 2 only: to the body's parser, the magic's line is a syntax error that spoils what follows. */
class MagicCellParser extends Parser {
  private readonly cell: NodeType
  private readonly parseBody: ParseWrapper

  constructor({ data, parser }: Language) {
    super()
    // The end of the cell is outside the body's node, and must still comment and close brackets as the body does.
    this.cell = NodeType.define({ id: 0, name: 'MagicCell', top: true, props: [[languageDataProp, data]] })
    this.parseBody = parseMixed(node => (node.type === BODY ? { parser } : null))
  }

  createParse(
    input: Input,
    fragments: readonly TreeFragment[],
    ranges: readonly { from: number; to: number }[],
  ): PartialParse {
    const { length } = input
    const bodyStart = input.read(0, length).indexOf('\n') + 1 || length
    const parts = [new Tree(MAGIC_LINE, [], [], bodyStart), new Tree(BODY, [], [], length - bodyStart)]
    const tree = new Tree(this.cell, parts, [0, bodyStart], length)
    const split: PartialParse = { advance: () => tree, parsedPos: length, stopAt() {}, stoppedAt: null }
    return this.parseBody(split, input, fragments, ranges)
  }
}
