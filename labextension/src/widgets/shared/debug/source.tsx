// A script's lines, coloured as JupyterLab's editor colours them.
import type { ComponentChild } from 'preact'

const KEYWORDS =
  'async await break case catch class const continue default delete do else export false finally for function if ' +
  'import in instanceof let new null of return switch this throw true try typeof undefined var while yield'

// Colour is all that this decides, which is not worth a parser in every saved widget.
const TOKENS = {
  comment: /\/\/.*|\/\*[^]*?\*\//,
  string: /'(?:\\.|[^'\\\n])*'|"(?:\\.|[^"\\\n])*"|`(?:\\[^]|[^`\\])*`/,
  keyword: new RegExp(`(?<![\\w$.])(?:${KEYWORDS.replaceAll(' ', '|')})(?![\\w$])`),
  number: /(?<![\w$])\d[\w.]*/,
}
const KINDS = Object.keys(TOKENS)
const GROUPS = Object.values(TOKENS).map(token => `(${token.source})`)
const TOKEN = new RegExp(`${GROUPS.join('|')}|[\\w$]+|\\s+|[^]`, 'gu')

/** The coloured pieces of each line. A comment or a template can span lines, so they are read together. */
export function coloured(lines: { text: string }[]): ComponentChild[][] {
  const pieces: ComponentChild[][] = [[]]
  const source = lines.map(line => line.text).join('\n')
  for (const [token, ...groups] of source.matchAll(TOKEN)) {
    const kind = KINDS[groups.findIndex(Boolean)]
    for (const [index, text] of token.split('\n').entries()) {
      if (index > 0) pieces.push([])
      pieces.at(-1)!.push(kind ? <span class={`cx-js-${kind}`}>{text}</span> : text)
    }
  }
  return pieces
}
