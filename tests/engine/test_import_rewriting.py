"""`import` and `export` are blanked out of a script, and nothing else in it moves."""

from hypothesis import given
from hypothesis import strategies as st

from celigo_nb import ScriptError
from tests.support.fuzzing import seeded

# What is blanked, then what is kept. `#` stands for a number of its own, and `~` for any gap.
STATEMENTS = [
    ("import~a#~from~'dayjs'", ""),
    ('import~*~as~b#~from~"sjcl"', ""),
    ("import~{~exports~as~é#~,~}~from~'integrator-api'", ""),
    ("import~'day\\\njs'", ""),
    ("export~{~}", ""),
    ("export~", "function f#() {}"),
    ("export~", "const c# = `import x from 'y'`"),
    ("", "var s# = \"import a from 'b'; export {}\""),
    ("", "var t# = `\nimport a from 'b'\n${`export ${'😀'}`}`"),
    ("", "var r# = /import '[/]'/"),
    ("", "var o# = { import: 1, export() {} }.import"),
    ("", "/*\nimport a from 'b'\n*/ void 0"),
    ("", "// export default 1\n void 0"),
    ("", "imported = 010"),
]
GAPS = st.sampled_from([" ", "\n", "\r\n", "\u2028", "\t", "/* 😀 ' */", "// from 'x'\n"])
ENDS = st.sampled_from(["\n", "\r", "\r\n", "\u2029"])
TOKENS = ["import", "export", "default", "from", "as", "async", "await", ".meta", "with", "'dayjs'", *"*{}()a;,\n`/"]
TOKENS += ["function f(){}", "class A{}", "const b=1", "-->", "<!--", "\ud800", "=>", "import 'sjcl'", "export {}"]


def blanked(text):
    spaces = "".join(each if each in "\r\n\u2028\u2029" else " " * (1 + (ord(each) > 0xFFFF)) for each in text[1:])
    return text and f";{spaces}"


@seeded(100)
@given(st.lists(st.tuples(st.sampled_from(STATEMENTS), GAPS, ENDS), max_size=6))
def test_only_module_syntax_is_blanked(ws, statements):
    source = expected = ""
    for number, (parts, gap, end) in enumerate(statements):
        gone, kept = (part.replace("#", str(number)).replace("~", gap) for part in parts)
        source, expected = source + gone + kept + end, expected + blanked(gone) + kept + end
    script = ws._state.pool.inspect("s", source)
    assert script.code == expected
    assert len(script.imports) == sum(gone.startswith("import") for (gone, _), *_ in statements)
    assert not ws._state.pool.inspect("s", script.code).imports


@seeded(200)
@given(st.lists(st.sampled_from(TOKENS), max_size=7).map(" ".join))
def test_any_text_is_refused_or_gives_code_that_parses(ws, source):
    try:
        code = ws._state.pool.inspect("s", source).code
    except ScriptError as error:
        assert 'Script "s", line ' in str(error)
    else:
        assert code.count("\n") == source.count("\n")
        assert ws._state.pool.inspect("s", code).code == code


def test_a_script_of_many_imports_is_read(ws):
    assert len(ws._state.pool.inspect("s", "import 'sjcl'\n" * 100_000).imports) == 100_000
