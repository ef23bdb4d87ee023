// Handlebars takes quadratic time over deep nesting and long paths, so those are refused before it starts on them.
const MAX_LENGTH = 200_000
const MAX_DEPTH = 200

export function checkSource(source: string): void {
  if (source.length > MAX_LENGTH) throw new Error(`A template can be ${MAX_LENGTH} characters long at most.`)
  let depth = 0
  for (const [mark] of source.matchAll(/\{\{~?(?:[#/]|\^(?![\s~]*}}))|[()]/g)) {
    depth = mark === ')' || mark.endsWith('/') ? Math.max(0, depth - 1) : depth + 1
    if (depth > MAX_DEPTH) throw new Error(`Blocks and parentheses can be nested ${MAX_DEPTH} deep at most.`)
  }
}

export function checkPath({ parts }: hbs.AST.PathExpression): void {
  if (parts.length > MAX_DEPTH) throw new Error(`A path can be ${MAX_DEPTH} fields long at most.`)
}
