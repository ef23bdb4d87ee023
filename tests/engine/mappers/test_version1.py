"""Mapper 1.0, Transformation 1.0 and response mappings."""

import pytest

from tests.engine.mappers.mapping import (
    OMITTED,
    assert_same,
    failure,
    field,
    lines,
    pair,
    refusal,
    row,
    run,
    sent,
    transform_1,
    when,
)
from tests.support.flows import codes

ORDER = {
    "no": "S1",
    "Ship To": {"city": "Graz"},
    "notes": ["x", "y", "z"],
    "packs": [{"id": "P", "items": [{"sku": "a"}, {"sku": "b"}]}, {"id": "Q", "late": True, "items": [{"sku": "c"}]}],
}
GROUP = [{"no": "S1", "Unit Price": 4}, {"no": "S2", "Unit Price": 6}]
XML = {"$": {"id": "7"}, "Head": [{"No": [{"_": "S1"}]}], "Line": [{"Sku": [{"_": "a"}]}, {"Sku": [{"_": "b"}]}]}


def mapped(ws, record, *fields, lists=(), **step):
    return sent(ws, record, mapping={"fields": list(fields), "lists": list(lists)}, **step)


def in_netsuite(*fields, lists=()):
    return {"netsuite_da": {"mapping": {"fields": list(fields), "lists": list(lists)}}}


@pytest.mark.parametrize(
    ("record", "rules", "expected"),
    [
        (ORDER, {"a.b": "[Ship To].city", "a.c": "notes[2]", "d": "$.no"}, {"a": {"b": "Graz", "c": "z"}, "d": "S1"}),
        (ORDER, {"a[1].no": "no", "b.1": "no"}, {"a": [None, {"no": "S1"}], "b": {"1": "S1"}}),
        (ORDER, {"a[*].no": "no", "a[*].first": "notes.0"}, {"a": [{"no": "S1", "first": "x"}]}),
        (ORDER, {"a.*.late": "packs[*].late"}, {"a": [{}, {"late": True}]}),
        (ORDER, {"late": "packs[*].late", "none": "none", "also[*].x": "none[*].x"}, {"late": True}),
        (ORDER, {"a[*]": "packs[*].items[*].sku"}, {"a": ["a", "b", "c"]}),
        (
            ORDER,
            {"a[*].id": "packs[*].id", "a[*].b[*].sku": "packs[*].items[*].sku"},
            {"a": [{"id": "P", "b": [{"sku": "a"}, {"sku": "b"}]}, {"id": "Q", "b": [{"sku": "c"}]}]},
        ),
        (
            ORDER,
            {"a[*].id": "packs[*].id", "a[*].note": "notes[*]"},
            {"a": [{"id": "P", "note": "x"}, {"id": "Q", "note": "y"}, {"note": "z"}]},
        ),
        (ORDER, {"__proto__.a": "no", "b": "constructor"}, {"__proto__": {"a": "S1"}}),
        (ORDER, {"a": "notes", "a.length": "no"}, {"a": {"length": "S1"}}),
        (ORDER, {"a[*].no": "*.no"}, {"a": [{"no": "S1"}]}),
        (GROUP, {"no": "*.no", "a[*].p": "*.[Unit Price]"}, {"no": "S1", "a": [{"p": 4}, {"p": 6}]}),
        (GROUP, {"first": "no", "second": "1.no"}, {"first": "S1", "second": "S2"}),
        (GROUP, {"*.ref": "*.no"}, [{"ref": "S1"}, {"ref": "S2"}]),
        (XML, {"no": "/Head/No", "id": "/@id", "same": "$.id"}, {"no": "S1", "id": "7", "same": "7"}),
        (XML, {"a[*].sku": "/Line[*]/Sku"}, {"a": [{"sku": "a"}, {"sku": "b"}]}),
    ],
)
def test_paths_mean_the_same_in_transformations_and_mappings(ws, record, rules, expected):
    fields = [pair(generate, extract) for generate, extract in rules.items()]
    assert sent(ws, record, transform=transform_1(*fields)) == expected
    assert mapped(ws, record, *fields, inputContext="envelope") == expected


def test_older_transformations_keep_their_rules_at_the_top(ws):
    older = {"version": "1", "rules": [[pair("a", "no")], [pair("b", "no")]]}
    assert sent(ws, ORDER, transform=older) == {"a": "S1", "b": "S1"}
    assert sent(ws, ORDER, transform=older | transform_1(pair("c", "no"))) == {"c": "S1"}


def test_lists(ws):
    fee = {"generate": "sku", "hardCodedValue": "fee"}
    columns = [pair("sku", "packs[*].items[*].sku"), pair("in", "packs[*].id"), pair("head", "packs[0].id")]
    expected = [{"sku": sku, "in": pack, "head": "P"} for sku, pack in ("aP", "bP", "cQ")]
    lists = [lines("doc.items", *columns), lines("doc.items", fee), lines("unset")]
    assert mapped(ws, ORDER, lists=lists) == {"doc": {"items": [*expected, {"sku": "fee"}]}}


def test_templates_use_bare_names_and_wildcards(ws):
    fields = [pair("a", "{{no}} {{[Ship To].city}} {{$.no}} {{packs[*].id}} [*]"), pair("b", "{{record.no}}")]
    late = pair("id", "{{#if packs[*].late}}!{{/if}}{{{packs[*].id}}}")
    expected = {"a": "S1 Graz S1 P [*]", "all": [{"id": "P"}, {"id": "!Q"}]}
    assert mapped(ws, ORDER, *fields, lists=[lines("all", late)]) == expected
    per_row = lines("all", pair("v", "{{no}}: {{*.[Unit Price]}}"))
    assert mapped(ws, GROUP, lists=[per_row]) == {"all": [{"v": "S1: 4"}, {"v": "S1: 6"}]}


@pytest.mark.parametrize(
    ("value", "options", "expected"),
    [
        (7, {}, 7),
        (7, {"dataType": "String"}, "7"),
        ("07", {"dataType": "number"}, 7),
        ("T", {"dataType": "boolean"}, True),
        ("a,b", {"dataType": "stringarray"}, ["a", "b"]),
        (["1", 2], {"dataType": "numberarray"}, [1, 2]),
        ('{"a": [1]}', {"dataType": "json"}, {"a": [1]}),
        (OMITTED, {}, OMITTED),
        (None, {}, None),
        ("", {}, ""),
        *((empty, {"default": "3", "dataType": "number"}, 3) for empty in (OMITTED, None, "")),
        *((empty, {"discardIfEmpty": True, "default": None}, OMITTED) for empty in (OMITTED, None, "")),
        (0, {"discardIfEmpty": True}, 0),
        (None, {"default": "3", **when("extract_not_empty")}, OMITTED),
        ("1.2.2025", {"extractDateFormat": "D.M.YYYY", "generateDateFormat": "MM/DD"}, "02/01"),
        (5, when("expression", expression="{{#if v}}true{{/if}}"), 5),
        (0, when("expression", expression="{{#if v}}true{{else}}false{{/if}}"), OMITTED),
        ("in", {"lookupName": "known"}, "1"),
        ("in", when("lookup_not_empty", lookupName="known"), "in"),
        ("out", when("lookup_not_empty", lookupName="known"), OMITTED),
        ("in", when("lookup_empty", lookupName="known"), OMITTED),
        ("out", when("lookup_empty", lookupName="known"), "out"),
    ],
)
def test_options(ws, value, options, expected):
    known = {"name": "known", "map": {"in": 1}, "allowFailures": False}
    assert_same(mapped(ws, field(value), pair("v", "v", **options), lookups=[known]), field(expected))


def test_an_array_type_takes_every_match(ws):
    assert mapped(ws, ORDER, pair("v", "packs[*].id", dataType="stringarray")) == {"v": ["P", "Q"]}


def test_a_failed_conversion_names_the_row(ws):
    mapping = {"fields": [pair("a.b", "no", dataType="number")]}
    assert failure(ws, ORDER, mapping=mapping) == ("non_parsable_string", "a.b: String contains alpha characters")


def test_the_last_value_wins_unless_an_earlier_one_is_immutable(ws):
    fields = [
        pair("a", "no"),
        pair("a", "notes.0"),
        pair("a", "none"),
        pair("b", "no", immutable=True),
        pair("b", "notes.0"),
    ]
    assert mapped(ws, ORDER, *fields) == {"a": "x", "b": "S1"}


def test_version_2_rows_win(ws):
    assert mapped(ws, ORDER, pair("old", "no"), mappings=[row("new", "$.no")]) == {"new": "S1"}
    assert mapped(ws, ORDER, pair("old", "no"), mappings=[], **in_netsuite()) == {"old": "S1"}


def test_netsuite(ws):
    body = [
        pair("memo", "none"),
        pair("ship.city", "no"),
        pair("tranid", "no"),
        pair("tranid", "none", discardIfEmpty=True),
    ]
    rate = {"generate": "rate", "hardCodedValue": "0"}
    item = lines("item", pair("item", "packs[*].id"), pair("late", "packs[*].late"), rate, pair("rate", "no"))
    assert sent(ws, ORDER, **in_netsuite(*body, lists=[item])) == {
        "memo": "",
        "ship.city": "S1",
        "item": [{"item": "P", "rate": "0"}, {"item": "Q", "late": True, "rate": "0"}],
    }


@pytest.mark.parametrize(
    "step",
    [
        in_netsuite(pair("v", "no", **when("ignore_if_set"))),
        in_netsuite(pair("v", "no", dataType="currency")),
    ],
)
def test_what_only_netsuite_can_do_is_a_finding(ws, step):
    result = run(ws, [ORDER], **step)
    assert (list(result.sent()), codes(result)) == ([{"v": "S1"}], {"not-simulated"})


@pytest.mark.parametrize(
    ("setup", "words"),
    [
        (
            {"mapping": {"fields": [pair("v", "no", hardCodedValue="x")]}},
            "mapping.fields[0]: A row takes an extract or",
        ),
        ({"mapping": {"lists": [lines("", pair("v", "no"))]}}, "mapping.lists[0]: One or more destination"),
        ({"mapping": {"fields": [pair("v[99999999]", "no")]}}, "10000 at most"),
        ({"mapping": {"fields": [pair("v", "a[*]" * 200)]}}, "50 deep"),
        ({"mapping": {"fields": [pair("v", "no", **when("ignore_if_set"))]}}, "not a value of when"),
        ({"mapping": {"fields": [pair("v", "no", **when("lookup_empty"))]}}, "needs a lookupName"),
        (in_netsuite(pair("v", "no", **when("expression"))), "netsuite_da.mapping.fields[0].conditional.when"),
        ({"transform": transform_1(pair("", "no"))}, "transform.expression.rules[0][0]"),
        ({"transform": {"rules": [pair("v", "no")]}}, "transform.rules[0]: Version 1 rules are a list within"),
        ({"merge": {"lists": [lines("*", pair("[*]", "id"))]}}, "responseMapping.lists[0].fields[0]"),
    ],
)
def test_refusals(ws, setup, words):
    assert words in str(refusal(ws, **setup))


BODY = {"id": "N1", "data": [{"sku": "a"}, {"sku": "b"}], "none": [], "blank": None}


@pytest.mark.parametrize(
    ("fields", "lists", "added"),
    [
        (
            [pair("a", "data[1].sku"), pair("b", "data.1.sku"), pair("n", "data.length")],
            [],
            {"a": "b", "b": "b", "n": 2},
        ),
        ([pair("a", "data"), pair("b", "blank"), pair("c", "none[0].sku")], [], {"a": BODY["data"], "b": None}),
        ([pair("a", "{{#if none.length}}yes{{else}}no{{/if}} {{statusCode}}")], [], {"a": "no 200"}),
        ([pair("a", "data[*].sku"), pair("b", "sku")], [], {}),
        ([pair("own[0].id", "id"), pair("own.0.n", "statusCode")], [], {"own": [{"k": 1, "id": "N1", "n": 200}]}),
        (
            [],
            [lines("x.all", pair("s", "data[*].sku"), pair("of", "id"))],
            {"x": {"all": [{"s": "a", "of": "N1"}, {"s": "b", "of": "N1"}]}},
        ),
        ([], [lines("own", pair("s", "none[*].sku")), lines("b", pair("s", "sku"))], {}),
        ([None], [{"fields": []}], {}),
    ],
)
def test_response_mapping(ws, fields, lists, added):
    record = {"own": [{"k": 1}]}
    result = run(
        ws, [record, [record] * 2], responses={"dst": lambda _: BODY}, merge={"fields": fields, "lists": lists}
    )
    assert result.output("dst") == [record | added, [record | added] * 2]


def test_wrapped_response_rules_are_erased_with_a_finding(ws):
    result = run(ws, [{}], merge={"fields": {"type": [pair("a", "id")]}, "lists": {"type": []}})
    assert (list(result.output("dst")), codes(result)) == ([{}], {"hook-on-wrong-step"})
