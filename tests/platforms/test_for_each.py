"""Nashorn's `for each` gives the values that it should, and leaves every line and every text as it was."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from celigo_nb import ScriptError, ScriptSnap
from tests.support.fuzzing import seeded

# Each is JavaScript, and what it adds to `said`. `~` stands for any gap.
PLAIN = st.sampled_from(
    [
        ("said += 'for each (a in b)';", "for each (a in b)"),
        ("said += `for each (${'a' in {}} in b)`;", "for each (false in b)"),
        ("/for each (a in b)'/.test('') || (said += 'r');", "r"),
        ("/* for each (a in b) ' */ said += 4 / 2 / 1;", "2"),
        ("each('a' in { a: 1 });", "true"),
        ("{ ({ for: 1 }).for\neach('a' in {}); }", "false"),
        ("for (var key in { k: 1 }) said += key;", "k"),
    ]
)
COLLECTIONS = st.sampled_from(
    [
        ("[1, 2]", "12"),
        ("({ in: 3, each: 4 })", "34"),
        ("null", ""),
        ("[')', ('a' in {}) + 0]", ")0"),
        ("[9], [5]", "5"),
        ("(function () { for each (var v in [6]) return [v] })()", "6"),
    ]
)


def loop(declaration, collection, body, shows):
    inner = f"{{ said += x; {body[0]} }}" if shows else body[0]
    said = "".join(value * shows + body[1] for value in collection[1])
    return f"for~each~({declaration}x~in~{collection[0]}~)~{inner}", said


STATEMENTS = st.recursive(
    PLAIN,
    lambda inner: st.builds(loop, st.sampled_from(["var ", ""]), COLLECTIONS, inner, st.booleans()),
    max_leaves=3,
)


@seeded(50)
@given(st.lists(STATEMENTS, max_size=3), st.sampled_from([" ", "\n", "/* ) in */", "// (\n"]))
def test_any_mix_of_loops_and_look_alikes(statements, gap):
    body = "\n".join(code for code, _ in statements).replace("~", gap)
    source = f"var said = '', each = function (value) {{ said += value }};\n{body}\nthrow new Error('<' + said + '>')"
    with pytest.raises(ScriptError) as stopped:
        ScriptSnap(source).run([])
    line, said = source.count("\n") + 1, "".join(text for _, text in statements)
    assert f"line {line}: Error: <{said}>" in stopped.value.reason
