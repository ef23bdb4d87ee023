"""A value is read as it was meant, or the line that the refusal offers is."""

import re

import pytest

from celigo_nb import DocumentError
from celigo_nb.flows.cells.yaml_reading import CellYaml

TRAPS = [
    ("filter", 'name == "Order #1"'),
    ("filter", "name == \"a # b\" and x == 'c'"),
    ("filter", '"vip" in tags'),
    ("filter", "'a' in tags and b == 'c'"),
    ("filter", "`Order Total` > 5"),
    ("filter", "`Order #` > 5"),
    ("filter", 'status in ["a", "b"]'),
    ("filter", 'status in ("a", "b")'),
    ("filter", 'status in {"a", "b"}'),
    ("filter", 'note == "a, b: c"'),
    ("filter", 'note == "x: y"'),
    ("filter", 'note == "}"'),
    ("filter", "lines[0].qty > 1"),
    ("filter", "!active"),
    ("extract", "{{record.id}}"),
    ("extract", "{{{record.id}}}"),
    ("extract", "{{record.first}} {{record.last}}"),
    ("extract", "{{#if record.a}}x{{else}}y{{/if}}"),
    ("extract", '{{join ", " record.tags}}'),
    ("extract", "No. {{record.id}}"),
    ("extract", "$.lines[0].sku"),
    ("extract", "$['a.b']"),
    ("body", '{"id": {{record.id}}}'),
    ("schedule", "? 5 6 ? * *"),
    ("schedule", "? 5 8,17 ? * 1-5"),
    ("schedule", "* * * * *"),
    ("name", "Order #1"),
    ("name", "#1"),
    ("name", "Smith, John"),
    ("name", "Bob's, Jo's"),
    ("name", "Step 1: orders"),
    ("name", "[EU] orders"),
    ("name", "[draft]"),
    ("name", "{draft}"),
    ("name", "&co ltd"),
    ("name", "*starred"),
    ("name", "!urgent orders"),
    ("name", "@home"),
    ("name", "%done"),
    ("name", "> 5"),
    ("hardCodedValue", "#fff"),
]
LAYOUTS = {
    "block": "a:\n  - b: 1\n    ENTRY\n    c: 2",
    "after a dash": "a:\n  - ENTRY\n    b: 1\n    c: 2",
    "with a remark": "a:\n  - b: 1\n    ENTRY  # it's a remark\n    c: 2",
    "crlf": "a:\r\n  - b: 1\r\n    ENTRY\r\n    c: 2\r\n",
    "first in braces": "a:\n  - {ENTRY, b: 1, c: 2}",
    "last in braces": "a: [{b: 1, c: 2, ENTRY}]  # remark",
    "braces over lines": "a: [{\n  b: 1,\n  ENTRY,\n  c: 2}]",
    "all braces": "{a: [{b: 1, ENTRY, c: 2}]}",
}


def following_advice(text):
    try:
        return CellYaml(text, "Cell").value
    except DocumentError as error:
        advice = re.search(r"line (\d+):.*quote it:\n    (.*)\nin place of\n", str(error))
        assert advice, str(error)
    lines = text.split("\n")
    number = int(advice[1]) - 1
    lines[number] = re.match(" *", lines[number])[0] + advice[2]
    return CellYaml("\n".join(lines), "Cell").value


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
@pytest.mark.parametrize(("key", "value"), TRAPS)
def test_the_offered_line_means_what_was_typed(key, value, layout):
    assert following_advice(layout.replace("ENTRY", f"{key}: {value}")) == {"a": [{"b": 1, key: value, "c": 2}]}


@pytest.mark.parametrize(
    ("text", "value"),
    [
        (
            "m: {a: $.a[0], b: {extract: {{x}}}, c: 'x, y'}",
            {"m": {"a": "$.a[0]", "b": {"extract": "{{x}}"}, "c": "x, y"}},
        ),
        ("relativeURI: [/a/{{id}}, /b]", {"relativeURI": ["/a/{{id}}", "/b"]}),
        ("body:\n  - {{record}}", {"body": ["{{record}}"]}),
        ('extract: "\\d+"', {"extract": "\\d+"}),
        ("settings:\n  color: #fff", {"settings": {"color": "#fff"}}),
        ("mappings:\n  Order Id: {{record.id}}", {"mappings": {"Order Id": "{{record.id}}"}}),
        ("mappings:\n  Total (€): {{record.id}}", {"mappings": {"Total (€)": "{{record.id}}"}}),
        ("a: &x 1\nb: {c: *x, d: $.a[0]}", {"a": 1, "b": {"c": 1, "d": "$.a[0]"}}),
    ],
)
def test_only_the_values_that_need_quotes_get_them(text, value):
    assert following_advice(text) == value
