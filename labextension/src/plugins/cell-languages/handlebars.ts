import { StreamLanguage, type StringStream } from '@codemirror/language'

interface State {
  within: 'text' | 'tag' | 'comment'
  /** The end of the comment that is open. */
  closer: string
  /** Whether the next word starts a tag or a subexpression, where a helper's name stands. */
  atStart: boolean
}

const PATH = /^(?:\[[^\]]*\]?|[^\s"'()=[{}~])+/

function inText(stream: StringStream, state: State): string | null {
  if (stream.match(/^\{\{~?!(?:--)?/)) {
    state.within = 'comment'
    state.closer = stream.current().endsWith('--') ? '--}}' : '}}'
    return 'comment'
  }
  if (stream.match(/^\{\{\{?~?/)) {
    state.within = 'tag'
    state.atStart = true
    return 'operator'
  }
  if (!stream.match(/^\\\{+|^[^\\{]+/)) stream.next()
  return null
}

function inTag(stream: StringStream, state: State): string | null {
  if (stream.eatSpace()) return null
  const { atStart } = state
  state.atStart = stream.peek() === '('
  if (stream.match(/^~?\}\}\}?/)) {
    state.within = 'text'
    return 'operator'
  }
  if (stream.match(/^"(?:\\.|[^"])*"?|^'(?:\\.|[^'])*'?/)) return 'string'
  if (stream.match(/^(?:-?[\d.]+|true|false|null)(?=[\s)}~]|$)/)) return 'number'
  if (stream.match(PATH)) {
    const isHelper = /^(?:[#/^]|else$)/.test(stream.current()) || (atStart && stream.match(/^\s+[^\s}~]/, false))
    return isHelper ? 'keyword' : 'propertyName'
  }
  stream.next()
  return null
}

function inComment(stream: StringStream, state: State): string {
  if (stream.skipTo(state.closer) && stream.match(state.closer)) state.within = 'text'
  else stream.skipToEnd()
  return 'comment'
}

/** Colours a template's tags. CodeMirror's own packages have no Handlebars. */
export const handlebarsLanguage = StreamLanguage.define<State>({
  name: 'handlebars',
  startState: () => ({ within: 'text', closer: '', atStart: false }),
  token: (stream, state) => ({ text: inText, tag: inTag, comment: inComment })[state.within](stream, state),
  languageData: { commentTokens: { block: { open: '{{!--', close: '--}}' } } },
})
