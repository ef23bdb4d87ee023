import json

import pytest

from celigo_nb import DocumentError
from celigo_nb.flows.cells.yaml_reading import MAX_DEPTH, CellYaml


def read(text):
    return CellYaml(text, "Cell").value


def refusal(text):
    with pytest.raises(DocumentError) as caught:
        read(text)
    assert len(str(caught.value).splitlines()) <= 4
    return str(caught.value)


@pytest.mark.parametrize("typed", ["00501", "501", "1.10", "1e3", "0x1F", "2024-01-31", "12:30", "true", "no", "1_000"])
def test_text_slots_stay_as_typed(typed):
    assert read(f"name: {typed}\n_id: {typed}") == {"name": typed, "_id": typed}
    assert read(f"mappings: {{zip: {typed}, settings: {typed}}}") == {"mappings": {"zip": typed, "settings": typed}}
    assert read(f"groupByFields: [{typed}]") == {"groupByFields": [typed]}
    assert read(f"_runNextFlowIds: [{typed}]") == {"_runNextFlowIds": [typed]}
    assert read(f"map: {{{typed}: x}}") == {"map": {typed: "x"}}


@pytest.mark.parametrize(
    ("typed", "value"),
    [("50", 50), ("-1.5", -1.5), ("True", True), ("null", None), ("~", None), ("", None), ("'50'", "50")]
    + [(text, text) for text in ("00501", "2024-01-31", "NO", "on", ".inf", "1e999", "1\u0662", "9" * 400)],
    ids=lambda each: str(each)[:12],
)
def test_elsewhere_only_json_scalars_are_converted(typed, value):
    assert read(f"settings:\n  id: {typed}") == {"settings": {"id": value}}


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("# top\nname: shop  # the shop's name\n#end", {"name": "shop"}),
        ("name: shop #", {"name": "shop"}),
        ("name: shop ## note", {"name": "shop"}),
        ('name: 5" disks # small', {"name": '5" disks'}),
        ("name: a#b", {"name": "a#b"}),
        ("name: 'Order #1' #first", {"name": "Order #1"}),
        ("pageSize: 5 #small", {"pageSize": 5}),
        ("preMap: s.f #tidy", {"preMap": "s.f"}),
        ("hooks: #none yet", {"hooks": None}),
        ("export: #source\n  name: a", {"export": {"name": "a"}}),
        ("filter: a == \"it's\" #don't", {"filter": 'a == "it\'s"'}),
        ('filter: a == "\\"" # quote', {"filter": 'a == "\\""'}),
        ("filter: a > 1\n  and b < 2", {"filter": "a > 1 and b < 2"}),
        ('filter: >-\n  "x #1" in a\n  or b', {"filter": '"x #1" in a or b'}),
        ("extract: Dear {{record.name}}", {"extract": "Dear {{record.name}}"}),
        ("extract: $.a[0].b", {"extract": "$.a[0].b"}),
        ("a: {b: 1, # one\n  c: [x, y],\n}", {"a": {"b": 1, "c": ["x", "y"]}}),
        ("---\na: 1\n...", {"a": 1}),
        ("\ufeffa: 1\r\nb:\r\n  - x # c\r\n", {"a": 1, "b": ["x"]}),
        ("a: &x {k: 1}\nb: *x", {"a": {"k": 1}, "b": {"k": 1}}),
        ("a: &x 1\nb: *x", {"a": 1, "b": 1}),
        (
            "- &x {k: 1}\n- &y {k: 2, m: 2}\n- {<<: [*x, *y], n: 3}",
            [{"k": 1}, {"k": 2, "m": 2}, {"k": 1, "m": 2, "n": 3}],
        ),
        ('a: "\\ud83d\\ude00"', {"a": "\U0001f600"}),
    ],
)
def test_valid_yaml_and_ordinary_comments_are_read(text, value):
    assert read(text) == value


DOCUMENT = {
    "name": 5,
    "description": "a # b \u2028 \x85 \x7f \U0001f600 \t \\ / {{x}}",
    "<<": {"id": [1]},
    "numbers": [1e-300, -0.5, 2**70, None, True],
}


@pytest.mark.parametrize(
    "style",
    [{}, {"indent": "\t"}, {"ensure_ascii": False}, {"separators": (",", ":")}, {"separators": ("\r\n,", "\n:\t")}],
)
def test_json_comes_through_unchanged(style):
    assert read(json.dumps(DOCUMENT, **style)) == DOCUMENT
    assert read("\ufeff" + json.dumps(DOCUMENT, **style)) == DOCUMENT


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("a: 1\nb: 2\na: 3", 3, '"a" is given twice'),
        ('{"a": 1,\r\n "a": 2}', 2, '"a" is given twice'),
        ("a:\n\tb: 1", 2, "tabs"),
        ("a: 1\n---\nb: 2", 2, "one flow"),
        ("a:\n  b: 1\n    c: 2", 3, "indentation"),
        ("a: {b: 1\nc: 2", 2, "brackets"),
        ("a: {name:shop}", 1, "a colon and a space"),
        ("a: 1\nb: x\u2028y", 2, "\\u2028"),
        ("a: 1\nb: x\x00", 2, "invisible"),
        ("!x a: 1", 1, "drops"),
        ('a: "\\U99999999"', 1, "not valid"),
        ("%YAML 1.9\n---\na: 1", 1, "not valid"),
        ("[" * (MAX_DEPTH + 2) + "]" * (MAX_DEPTH + 2), 1, "deep"),
    ],
)
def test_refusals_name_the_line(text, line, words):
    message = refusal(text)
    assert f"line {line}:" in message
    assert words in message
    assert "quote it" not in message


def test_aliases_cannot_multiply_without_end():
    lines = ["k0: &a0 [1, 1]", *(f"k{n}: &a{n} [*a{n - 1}, *a{n - 1}]" for n in range(1, 40))]
    assert "values at most" in refusal("\n".join(lines))


@pytest.mark.parametrize("separators", [(",", ":"), (", ", "\n\t:\t")])
def test_a_json_key_can_be_longer_than_yaml_allows(separators):
    value = {"settings": {"k" * 1800: [{"é" * 300: 1, "b": "x"}, "y"], "": None}}
    assert read(json.dumps(value, separators=separators)) == value
