"""Random scripts that use the whole language. Each notes all that happens, errors' words included, in `seen`."""

import re

# E is an expression, S a statement, B some statements, and N a name that is new for each use of the template.
EXPRESSIONS = [
    "(E, E)", "(E ? E : E)", "(E && E)", "(E || E)", "(E ?? E)", "(a = E)", "(b ||= E)", "(o.n += 1)", "a++", "--b",
    "[E, ...list]", "({ a, [key]: E, ...o })", "`${E}\n-`", "tag`x${E}`", "typeof missing", "void E", "o?.deep?.[key]",
    "list.map(N => E)", "list.map(({ length }, N) => ({ N }))", "list.map(({ length },) => length)", "(() => (E))()",
    "list.filter(function ({ length }) { return arguments.length })", "((N = E ? 1 : 2, ...rest) => [N, rest])()",
    "(function N() { 'use strict'; return this })()", "(function (N) { N = 2; return arguments[0] })(1)",
    "[...(function* () { yield E; B; return 1 })()]", "(async () => { await 1 }).constructor.name", "spy.x", "trap.x",
    "new (class { #p = E; static s = () => 1; get p() { return this.#p } })().p", "(N => N => N)(1).length",
    "({ m() { return super.toString.name }, set s(N) { a = N } }).m()", "o.missing.field", "o.n()", "[...o.n]",
    "list.find(N => N === 9).id", "delete o.gone", "eval('a')", "/a(?<N>b)/.exec('ab')?.groups", "String(10n ** 2n)",
    "new Map([[1, E]]).size", "list.reduce((sum, N) => sum + N, 0)", "note(E)", "Object.assign(o, { m: 1 }).m",
]  # fmt: skip
ATOMS = ["a", "b", "1", "0", "'text'", "null", "undefined", "o.n", "list[a]", "record.id", "spy.x", "key in o"]
STATEMENTS = [
    "note(E)", "a = E", "{ const N = E; note(N) }", "var N = E, N2", "{ let { N = E, ...N2 } = o; note(N) }",
    "if (E) S\nelse S", "if (E) { B } else if (E) { B }", "spy.x = E", "o[key] = 1",
    "for (let N = 0; N < 3; N++) S", "for (const N of list) { if (E) continue\nB }", "for (var N in o) note(N)",
    "for (const [N] of Object.entries(o)) { B; break }", "{ let N = 2; while (N--) S }", "do S\nwhile (false)",
    "N: for (;;) { for (const x of list) { B; break N } }", "N: { B; break N }",
    "N: N2: for (const x of list) continue N",
    "switch (E) { case 1: B\ncase 0: note(0); break\ndefault: B }", "try { B } catch (N) { note(N.message) }",
    "try { B; throw new Error('x') } catch { B } finally { B }", "note((() => { try { return E } finally { B } })())",
    "{ note(N()); function N() { B\nreturn } }", "{ const N = () => {}; note(N.name) }",
    "{ class N { static { B } constructor() { note(new.target.name) } }; new (class extends N {})() }",
    "{ const N = []; for (let i = 0; i < 2; i++) N.push(() => i); note(N.map(f => f())) }",
    "try { note(N); let N } catch (e) { note(e.message) }",
    "try { const { N } = o.missing } catch (e) { note(e.message) }",
    "note((function () { var N = 1; function N() {} return typeof N })())", "console.log(E)", "calls++", "debugger",
    "trap.list.push(1)",
]  # fmt: skip
# These cannot be the body of an `if`, or cannot stand in a class.
OUTERMOST = [
    "[a, b] = [b, a]", "if (E);", "with (o) note(n)", "a\n++\nb", "if (E) function N() {}\nelse note(1)",
    "note((() => { return(E)/* c */ })()) // c",
]  # fmt: skip

_FRAME = """let calls = 0
function preMap({ data }) {
  return data.map(record => {
    const seen = [], note = value => (seen.push(JSON.stringify(value) ?? typeof value), value)
    const spy = { get x() { return note('got') }, set x(value) { note('set') }, toJSON: () => note('json') }
    const traps = ['get', 'ownKeys', 'getOwnPropertyDescriptor', 'getPrototypeOf']
    const handler = Object.fromEntries(traps.map(t => [t, (...all) => (note(t), Reflect[t](...all))]))
    const trap = new Proxy({ list: [] }, handler)
    const o = { n: 1, deep: {} }, list = [1, 2], key = 'k', tag = (parts, value) => [parts.raw, value]
    let a = record.id, b = 0
BODY
    note([a, b, o, calls])
    return { data: { seen } }
  })
}"""


def random_script(pick):
    names = iter(range(10_000))

    def filled(template, depth):
        name = f"v{next(names)}"
        return re.sub(r"\b([ESB]\b|N(?=2?\b))", lambda m: part(m[1], depth) if m[1] != "N" else name, template)

    def part(kind, depth):
        if kind == "E":
            return filled(pick.choice(EXPRESSIONS), depth - 1) if depth > 0 else pick.choice(ATOMS)
        if kind == "B":
            return ";\n".join(part("S", depth) for _ in range(pick.randint(0, 2)))
        return filled(pick.choice(STATEMENTS), depth - 1) if depth > 0 else "note(a)"

    guarded = "try {{ {}\n}} catch (e) {{ note(e.message) }}".format
    body = (guarded(filled(pick.choice(STATEMENTS + OUTERMOST), 2)) for _ in range(25))
    return _FRAME.replace("BODY", "\n".join(body))
