// Nashorn's `for each (x in values)`, which V8 lacks, rewritten as `for...of` with every line in its place.
import { type Token, tokenizer, tokTypes } from 'acorn'
import { entriesOf } from './collections'

export const EACH_VALUE = '$eachValue'

export function eachValue(collection: object | null | undefined): Iterable<unknown> {
  if (collection === null || collection === undefined) return []
  if (Symbol.iterator in collection && !entriesOf(collection)) return collection as Iterable<unknown>
  return entriesOf(collection)?.values() ?? Object.values(collection)
}

const isEach = (code: string, tokens: Token[], at: number) =>
  code.slice(tokens[at].start, tokens[at].end) === 'each' &&
  tokens[at - 1]?.type === tokTypes._for &&
  ![tokTypes.dot, tokTypes.questionDot].includes(tokens[at - 2]?.type)

function tokensOf(code: string): Token[] {
  const tokens: Token[] = []
  try {
    const reader = tokenizer(code, { ecmaVersion: 'latest' })
    for (const token of reader) {
      // Only after the parentheses of a `for` does it take a slash for the start of a pattern.
      if (isEach(code, tokens, tokens.push(token) - 1)) Object.assign(reader, { type: tokTypes._for })
    }
  } catch {
    // The parser will report it, with its line.
  }
  return tokens
}

export function withoutForEach(code: string): string {
  const tokens = tokensOf(code)
  const edits: [Token, string][] = []
  tokens.forEach((token, at) => {
    if (!isEach(code, tokens, at)) return
    let keyword: Token | undefined
    for (let end = at + 1, depth = 0; end < tokens.length; end++) {
      const { type } = tokens[end]
      if (type === tokTypes._in) keyword ??= tokens[end]
      depth += type === tokTypes.parenL ? 1 : type === tokTypes.parenR ? -1 : 0
      if (depth > 0) continue
      if (keyword) edits.push([token, ''], [keyword, `of ${EACH_VALUE}((`], [tokens[end], ')))'])
      break
    }
  })
  edits.sort(([one], [other]) => other.start - one.start)
  return edits.reduce((text, [{ start, end }, put]) => text.slice(0, start) + put + text.slice(end), code)
}
