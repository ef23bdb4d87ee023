import pytest
from flows import counts, define, linear

from celigo_nb import DocumentError


def field(conversion, path="v"):
    return [conversion, ["extract", path]]


def filtered(ws, rules, record):
    source = {"filter": {"type": "expression", "expression": {"version": "1", "rules": rules}}}
    run = define(ws, linear(source) | {"settings": {"least": "5"}}).run("f", [record])
    return {(1, 0, 0): True, (0, 1, 0): False, (0, 0, 1): "fails"}[counts(run, "src")]


ABSENT = object()
NEW_YEAR = 1767225600000


@pytest.mark.parametrize(
    ("rules", "value", "expected"),
    [
        (["equals", field("string"), "7"], 7, True),
        (["lessthan", field("string"), "9"], "10", True),
        (["equals", field("string"), ""], ABSENT, False),
        (["notequals", field("string"), "a"], None, True),
        (["contains", field("string"), "undef"], ABSENT, False),
        (["doesnotcontain", field("string"), "a"], ABSENT, True),
        (["matches", field("string"), r"\S"], ABSENT, True),
        (["matches", field("string"), "^a"], "Ab", False),
        (["startswith", ["lowercase", field("string")], "a"], "Ab", True),
        (["equals", field("number"), 0], ABSENT, True),
        (["equals", field("number"), 1200.5], "1,200.5", True),
        (["lessthan", field("number"), 1], "many", False),
        (["equals", ["ceiling", ["divide", field("number"), 4]], 2], 5, True),
        (["notempty", field("number")], 0, True),
        (["empty", field("number")], None, True),
        (["equals", field("boolean"), True], "true", True),
        (["equals", field("boolean"), False], None, False),
        (["equals", field("epochtime"), NEW_YEAR], "2026-01-01", True),
        (["equals", field("epochtime"), NEW_YEAR], "2026-01-01 02:00+02", True),
        (["equals", field("epochtime"), NEW_YEAR], "2025-12-31T19:00:00.000-0500", True),
        (["notequals", field("epochtime"), 0], None, False),
        (["greaterthan", field("epochtime"), 0], str(NEW_YEAR), "fails"),
        (["greaterthan", field("epochtime"), 0], "2026-02-30", "fails"),
        (["or", ["empty", field("string")], ["greaterthan", field("epochtime"), 0]], "", "fails"),
        (["equals", field("string", "v[1].[a.b]"), "x"], [0, {"a.b": "x"}], True),
        (["notempty", field("string", "v.constructor")], {}, False),
        (["greaterthan", field("number"), ["number", ["settings", "flow.least"]]], 6, True),
        (["greaterthan", field("number"), ["number", ["settings", "export.least"]]], 6, False),
    ],
)
def test_rules(ws, rules, value, expected):
    assert filtered(ws, rules, {} if value is ABSENT else {"v": value}) == expected


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        (["isempty", field("string")], "Invalid operation: isempty."),
        (["equals", ["settings", "flow.a"], "a"], "Field operation settings must be called by a Type Conversion"),
        (["equals", field("number"), "5"], "Argument #2 for operation equals is a different data type: string."),
        (["equals", field("number")], "takes 2 argument"),
        (field("string"), "must be a test"),
    ],
)
def test_refused_rules(ws, rules, message):
    with pytest.raises(DocumentError) as refusal:
        filtered(ws, rules, {})
    assert message in str(refusal.value)
