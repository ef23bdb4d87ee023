import pytest

from celigo_nb import DocumentError
from tests.support.flows import counts, define, ids, linear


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
        (["greaterthanequals", field("number"), 7], "7", True),
        (["lessthanequals", field("number"), 7], 7.5, False),
        (["not", ["equals", ["abs", field("number")], 3]], -3, False),
        (["notempty", field("string", "record.v")], "a", False),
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
        (["matches", "b", field("string")], "^[a-c]$", True),
        (["matches", "b", field("string")], "(", "fails"),
        (["equals", "{{uppercase record.v}}", "A&B"], "a&b", True),
        (["equals", "{{{record.v}}}", "7"], 7, True),
        (["empty", "{{v}}"], "a", True),
        (["empty", ["number", "{{record.v}}"]], None, True),
        (["lessthan", ["number", "{{add record.v settings.flow.least}}"], 10], 4, True),
        (["equals", ["number", '{{dateFormat "x" record.v}}'], NEW_YEAR], "2026-01-01", True),
        (["equals", "{{record.v}}{{record.v}}", field("string")], "{{record.v}}{{record.v}}", True),
        (["equals", "{{record.v}} ", "a "], "a", False),
        (["notempty", "{{dateAdd record.v 1}}"], ABSENT, "fails"),
    ],
)
def test_rules(ws, rules, value, expected):
    assert filtered(ws, rules, {} if value is ABSENT else {"v": value}) == expected


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        *(
            ([name, field("string")], f"Invalid operation: {name}.")
            for name in ("isempty", "isnotempty", "anyof", "date", "datetime", "timestamp")
        ),
        (["equals", ["settings", "flow.a"], "a"], "Field operation settings must be called by a Type Conversion"),
        (["equals", field("number"), "5"], "Argument #2 for operation equals is a different data type: string."),
        (["equals", field("number")], "takes 2 argument"),
        (field("string"), "must be a test"),
        (["matches", field("string"), "(a"], "Invalid regular expression: /(a/"),
        (["equals", "{{record.v}}", 5], "Argument #2 for operation equals is a different data type: number."),
        (["equals", ["epochtime", "{{record.v}}"], 5], "invalid datetime format"),
        (["empty", "{{trim (first v)}}"], 'expression "{{trim (first v)}}". Missing helper: "first"'),
        (["empty", "{{record.v[0]}}"], 'Failed to evaluate handlebars expression "{{record.v[0]}}". Parse error'),
    ],
)
def test_refused_rules(ws, rules, message):
    with pytest.raises(DocumentError) as refusal:
        filtered(ws, rules, {})
    assert message in str(refusal.value)
    assert refusal.value.place.path[-1] == "filter"


def test_a_template_fails_only_the_record_that_it_cannot_render(ws):
    source = {"filter": {"type": "expression", "expression": {"rules": ["notempty", "{{jsonParse record.v}}"]}}}
    run = define(ws, linear(source)).run("f", [{"id": 1, "v": "{"}, {"id": 2, "v": "5"}])
    assert ids(run.sent()) == [2]
    assert list(run.errors["code"]) == ["handlebars_template_parse_error"]


def test_templates_render_after_a_script_adds_to_the_prototypes(ws):
    script = """
        const names = 'extra each size clone isEmpty contains equals hash helpers partial data toHTML fn first last'
        for (const name of names.split(' ')) Object.prototype[name] = Array.prototype[name] = () => 'inherited'
        function keep(options) { return options.record }
    """
    template = (
        '{{join "|" record.extra (sort record.v) (dateFormat "YYYY" 0) (hash "md5" "hex" "") (htmlDecode "&lt;")}}'
    )
    rules = ["equals", template, "|a|b|1970|d41d8cd98f00b204e9800998ecf8427e|<"]
    step = {"import": {"name": "dst", "filter": {"type": "expression", "expression": {"rules": rules}}}}
    run = define(ws, linear({"transform": "s.keep"}, step), script).run("f", [{"id": 1, "v": ["b", "a"]}])
    assert ids(run.sent()) == [1], list(run.errors["message"])
