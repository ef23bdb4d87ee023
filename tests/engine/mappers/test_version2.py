"""Mapper 2.0 and Transformation 2.0."""

import pytest

from tests.engine.mappers.mapping import (
    OMITTED,
    array,
    assert_same,
    each,
    failure,
    field,
    refusal,
    row,
    run,
    sent,
    transform_2,
    when,
)
from tests.support.flows import codes, counts

ORDER = {
    "no": "S1",
    "buyer": {"name": "A&B", "vip": True},
    "tags": ["new", "", None, "gift"],
    "packs": [
        {"id": "P", "items": [{"sku": "a", "n": "1"}, {"sku": "b", "n": "2"}]},
        {"id": "Q", "items": [{"sku": "c"}]},
    ],
}
GROUP = [{"no": "S1", "Unit Price": 4}, {"no": "S1", "Unit Price": 6}]
INCOMPATIBLE = "incompatible_destination_conversion"


@pytest.mark.parametrize(
    ("kind", "value", "expected"),
    [
        ("string", 1.5, "1.5"),
        ("string", False, "false"),
        ("string", " ", " "),
        ("string", {"a": [1]}, '{"a":[1]}'),
        ("string", ["a", 2], "a,2"),
        ("number", "0058", 58),
        ("number", " -1.5e2 ", -150),
        ("number", 0, 0),
        ("number", "", OMITTED),
        ("number", None, None),
        *(("boolean", value, True) for value in (True, "TRUE", "t", 1, "1")),
        *(("boolean", value, False) for value in (False, "False", "F", 0, "0")),
        ("object", {"a": {"b": 1}}, {"a": {"b": 1}}),
        ("object", OMITTED, OMITTED),
        ("stringarray", ["a"], OMITTED),
    ],
)
def test_data_types(ws, kind, value, expected):
    assert_same(sent(ws, field(value), mappings=[row("v", "$.v", kind)]), field(expected))


@pytest.mark.parametrize(
    ("kind", "value", "code"),
    [
        *(("number", value, "non_parsable_string") for value in ("1,250.00", "12 pcs", "0x10", "1e999", " ")),
        *(("number", value, INCOMPATIBLE) for value in (True, [1], {})),
        *(("boolean", value, INCOMPATIBLE) for value in ("yes", 2, [True], {})),
        *(("object", value, INCOMPATIBLE) for value in ('{"a": 1}', [{}])),
    ],
)
def test_a_value_of_the_wrong_type_fails_its_record_only(ws, kind, value, code):
    result = run(ws, [{"v": value}, {}], mappings=[row("v", "$.v", kind)])
    assert counts(result, "dst") == (1, 0, 1)
    assert tuple(result.errors.iloc[0][["code", "source"]]) == (code, "mapping")
    assert result.errors["message"][0].startswith("v: ")


@pytest.mark.parametrize(
    ("record", "extract", "expected"),
    [
        (ORDER, "plain text", "plain text"),
        (ORDER, "$.packs[1].items[0].sku", "c"),
        (ORDER, "$.packs[*].items[*].sku", "a,b,c"),
        (ORDER, "$..sku", "a,b,c"),
        (ORDER, "$.packs[-1:].id", "Q"),
        (ORDER, "$.packs[1,0].id", "Q,P"),
        (ORDER, "$.buyer.*", "A&B,true"),
        (ORDER, "$.packs.length", "2"),
        (ORDER, "$.packs[*].none", OMITTED),
        (ORDER, "$.packs.id", OMITTED),
        (ORDER, "$.buyer.constructor.name", OMITTED),
        (ORDER, "{{record.buyer.name}}/{{{record.buyer.name}}}", "A&amp;B/A&B"),
        (ORDER, "{{record.none}}", OMITTED),
        ({"Ship-to #": 1}, "$.Ship-to #", "1"),
        *(({"P.O.": 1}, extract, "1") for extract in ("$['P.O.']", '$["P.O."]', "$.[P.O.]")),
        (GROUP, "$[1].Unit Price", "6"),
        (GROUP, "$[*].[Unit Price]", "4,6"),
        (GROUP, "{{rows.0.no}}", "S1"),
        (GROUP, "$.no", OMITTED),
    ],
)
def test_extracts(ws, record, extract, expected):
    assert sent(ws, record, mappings=[row("v", extract)]) == field(expected)


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({}, [OMITTED, OMITTED, None]),
        ({"default": "7"}, [7] * 3),
        ({"default": ""}, [""] * 3),
        ({"default": None}, [None] * 3),
        (when("extract_not_empty"), [OMITTED] * 3),
    ],
)
def test_empty_sources(ws, fields, expected):
    result = run(ws, [{}, {"v": ""}, {"v": None}, {"v": 0}], mappings=[row("v", "$.v", "number", **fields)])
    assert list(result.sent()) == [*map(field, expected), {"v": 0}]


@pytest.mark.parametrize(
    ("step", "expected"),
    [
        ({"adaptorType": "RDBMSImport"}, {"a": None}),
        ({"adaptorType": "FTPImport", "file": {"type": "csv"}}, {"a": None}),
        ({"adaptorType": "FTPImport", "file": {"type": "json"}}, {}),
        ({"adaptorType": "HTTPImport", "file": {"type": "csv"}}, {}),
    ],
)
def test_tables_gain_a_null_default(ws, step, expected):
    assert sent(ws, {}, mappings=[row("a", "$.a"), row("b", "$.b", **when("extract_not_empty"))], **step) == expected


def test_a_required_source_names_its_side(ws):
    required = row("v", "$.v", **when("fail_record_when_empty"))
    assert failure(ws, {"v": None}, mappings=[required]) == ("extract_empty", "v: Source field has no value")
    assert failure(ws, {}, transform=transform_2(required)) == ("extract_empty", "v: Input field has no value")


@pytest.mark.parametrize(
    ("kind", "constant", "expected"),
    [
        ("string", None, None),
        ("string", "", ""),
        ("objectarray", None, None),
        ("number", "5", 5),
        ("stringarray", "a, b", ["a", " b"]),
        ("stringarray", "", []),
        ("booleanarray", "t,0", [True, False]),
        ("object", '{"a": 1e999}', {"a": None}),
        ("objectarray", '{"a": 1}', [{"a": 1}]),
        ("objectarray", '[{"a": 1}, {}]', [{"a": 1}, {}]),
    ],
)
def test_hard_coded_values(ws, kind, constant, expected):
    assert_same(sent(ws, {}, mappings=[row("v", None, kind, hardCodedValue=constant)]), {"v": expected})


def test_objects_nest_and_read_from_the_root(ws):
    inner = row("in.ner", None, "object", mappings=[row("no", "$.no"), row("off", "$.no", status="Inactive")])
    rows = [
        row("outer", None, "object", mappings=[inner]),
        row("empty", None, "object", mappings=[row("x", "$.none")]),
        row("parked", None, "object", status="Draft", mappings=[row("x", "$.no")]),
        row("made", '{"no": "{{record.no}}" }', "object"),
        row("__proto__", "$.buyer", "object"),
        {},
    ]
    expected = {"outer": {"in.ner": {"no": "S1"}}, "made": {"no": "S1"}, "__proto__": ORDER["buyer"]}
    assert sent(ws, ORDER, mappings=rows) == expected


SKU = row("sku", "$.packs.items.sku")


@pytest.mark.parametrize(
    ("kind", "entries", "expected"),
    [
        ("string", ["$.packs[*].id", "$.no", "{{record.no}},2"], ["P", "Q", "S1", "S1,2"]),
        ("string", ["$.tags"], ORDER["tags"]),
        ("string", [{"extract": "$.tags[*]", **when("extract_not_empty")}], ["new", "gift"]),
        ("string", [{"extract": "$.tags[*]", "default": "-"}], ["new", "-", "-", "gift"]),
        ("number", ["$..n", {"extract": "$.none[*]", "default": "9"}], [1, 2, 9]),
        ("boolean", ["$.buyer.vip"], [True]),
        ("string", ["$.none[*]"], OMITTED),
        ("object", ["$.buyer", "$.packs[1].items[*]"], [ORDER["buyer"], {"sku": "c"}]),
        ("object", ['{"a": "{{record.no}}" }', '[{}, {"b": "{{record.no}}" }]'], [{"a": "S1"}, {}, {"b": "S1"}]),
        ("object", [each("$", row("a", "$.no")), each(None, row("b", "fee"))], [{"a": "S1"}, {"b": "fee"}]),
        (
            "object",
            [each("$.packs[*].items[*]", SKU, row("in", "{{record.packs.id}}"), row("of", "$.no"))],
            [{"sku": sku, "in": pack, "of": "S1"} for sku, pack in ("aP", "bP", "cQ")],
        ),
        (
            "object",
            [each("$.packs[*]", array("all", "object", each("$.packs.items[*]", SKU)))],
            [{"all": [{"sku": "a"}, {"sku": "b"}]}, {"all": [{"sku": "c"}]}],
        ),
        ("object", [each("$.packs[*]", row("a", "$.id"), row("b", "$.packs[*].id"))], [{}, {}]),
        ("object", [each("$.packs", row("a", "$.packs.id"))], [{}, {}]),
    ],
)
def test_array_entries(ws, kind, entries, expected):
    assert_same(sent(ws, ORDER, mappings=[array("v", kind, *entries)]), field(expected))


def test_the_rows_of_a_grouped_record(ws):
    per_row = each("$[*]", row("price", "$.Unit Price", "number"), row("no", "{{rows.no}}"))
    mapped = [{"price": 4, "no": "S1"}, {"price": 6, "no": "S1"}]
    assert sent(ws, GROUP, mappings=[array("v", "object", per_row), array("lost", "object", "$[0]", per_row)]) == {
        "v": mapped
    }
    assert sent(ws, GROUP, mappings=[array("", "object", per_row)]) == mapped
    assert sent(ws, {}, mappings=[array("", "object", per_row)]) == []


@pytest.mark.parametrize(
    ("mapping", "code", "words"),
    [
        (row("v", "$.packs[*].items.length", "number"), INCOMPATIBLE, "array (source) to number"),
        (row("v", "{{record.no}}", "object"), INCOMPATIBLE, "You can't map string (source) to object (destination)"),
        (array("v", "object", "$.packs[*].id"), INCOMPATIBLE, "string (source) to objectarray"),
        (array("v", "number", "$.packs[*].id"), "non_parsable_string", "v: String contains alpha"),
        (array("v", "object", each("$.no[*]", SKU, **when("fail_record_when_empty"))), "extract_empty", "v: Source"),
        (row("v", "$.none[?(@.a)]"), "invalid_json_path", "Eval [?(expr)] prevented in JSONPath expression."),
        (array("v", "object", each("$.packs[(1)]", SKU)), "invalid_json_path", "prevented"),
        (row("v", "{{shout record.no}}"), "cannot_evaluate_handlebars", 'Missing helper: "shout"'),
        (row("v", "$.no", "arrayarray"), "mandatory_destination_datatype", "Destination datatype is a required field."),
        (row("v", "$.no", generateDateTimezone="Mars/Base"), "invalid_timezone", "Mars/Base"),
        (row("v", "$.no", extractDateTimezone="constructor"), "invalid_timezone", "no IANA time zone"),
    ],
)
def test_failures(ws, mapping, code, words):
    found, message = failure(ws, ORDER, mappings=[mapping])
    assert found == code
    assert words in message


@pytest.mark.parametrize(
    ("value", "reading", "writing", "expected"),
    [
        ("31/12/2025", ("DD/MM/YYYY", None), ("YYYY-MM-DD", None), "2025-12-31"),
        ("2025-07-01 09:00", ("YYYY-MM-DD HH:mm", "Europe/Paris"), ("HH:mm z", "America/Chicago"), "02:00 CDT"),
        ("2025-01-01T09:00:00", ("ISO8601", "Asia/Tokyo"), (None, None), "2025-01-01T00:00:00.000Z"),
        ("2025-01-01T09:00:00+01:00", (None, "Asia/Tokyo"), (None, "Asia/Dubai"), "2025-01-01T12:00:00+04:00"),
        ("2025-1-2 7:30:00", (None, None), ("D MMM HH:mm", None), "2 Jan 07:30"),
        ("31/12/2025", (None, None), ("YYYY", None), "Invalid date"),
        (1_700_000_000_000, (None, None), ("X", None), "Invalid date"),
        (86_400_000, ("x", None), ("X", None), "86400"),
        ("86400", ("X", "Asia/Tokyo"), ("DD HH", None), "02 00"),
        (None, (None, None), ("YYYY", None), None),
    ],
)
def test_dates(ws, value, reading, writing, expected):
    names = ("extractDateFormat", "extractDateTimezone", "generateDateFormat", "generateDateTimezone")
    dates = dict(zip(names, (*reading, *writing), strict=True))
    assert sent(ws, {"v": value}, mappings=[row("v", "$.v", **dates)]) == {"v": expected}


def test_an_unreadable_date_is_a_finding_that_counts_records(ws):
    rows = [row(name, "$.v", generateDateFormat="YYYY") for name in "ab"]
    result = run(ws, [{"v": "soon"}, {"v": "2025-01-01"}], mappings=rows)
    assert result.findings[["code", "records"]].values.tolist() == [["invalid-date-written", 1]]


@pytest.mark.parametrize(
    ("rows", "expected", "idle"),
    [
        ([row("", "$.no"), row("n", "$.no")], {"n": "S1"}, 1),
        ([row("", "$.no")], {}, 1),
        ([row("", None, "object", mappings=[row("a", "$.no")]), row("b", "$.no")], {"a": "S1", "b": "S1"}, 0),
        (
            [row("in", None, "object", mappings=[row("", None, "object", mappings=[row("a", "1")])])],
            {"in": {"a": "1"}},
            0,
        ),
        ([row("", None, "object", mappings=[row("a", "$.no")])], {"a": "S1"}, 0),
        ([array("", "object", each("$", row("a", "$.no"))), row("", "$.no")], [{"a": "S1"}], 1),
        ([array("", "object", each("$", row("a", "$.no"))), row("n", "$.no")], {"n": "S1"}, 1),
    ],
)
def test_rows_without_a_destination(ws, rows, expected, idle):
    result = run(ws, [ORDER], mappings=rows)
    assert (result.sent(), list(result.findings["code"])) == ([expected], ["row-without-destination"] * idle)


def test_an_array_of_arrays_fails_only_the_records_that_reach_it(ws):
    rows = [array("v", "object", each("$.a[*]", row("grid", "$.a", "arrayarray")))]
    result = run(ws, [{"id": 1, "a": [{}]}, {"id": 2, "a": []}], mappings=rows)
    assert (list(result.errors["trace_key"]), list(result.findings["code"])) == (["1"], ["array-of-arrays"])


def test_the_envelope_moves_paths_and_not_templates(ws):
    rows = [
        row("no", "$.record.no"),
        row("bare", "$.no"),
        row("region", "$.settings.flow.region"),
        row("job", "$.job.type"),
        row("test", "$.testMode", "boolean"),
        array("packs", "object", each("$.record.packs[*]", row("id", "{{record.packs.id}}"))),
    ]
    mapped = sent(ws, ORDER, mappings=rows, inputContext="envelope", flow={"settings": {"region": "EU"}})
    assert mapped == {"no": "S1", "region": "EU", "job": "import", "test": False, "packs": [{"id": "P"}, {"id": "Q"}]}


def test_transformation_modes(ws):
    rows = [row("no", "$.none"), row("tags", "$.no"), row("buyer", None, "object", mappings=[row("name", "C")])]
    made = {"tags": "S1", "buyer": {"name": "C"}}
    assert sent(ws, ORDER, transform=transform_2(*rows, mode="create")) == made
    assert sent(ws, GROUP, transform=transform_2(*rows, mode="modify")) == GROUP
    result = run(ws, [ORDER], transform=transform_2(*rows, mode="modify"))
    assert result.sent() == [ORDER | made | {"buyer": {"name": "C", "vip": True}}]
    assert result.stage("src", "transform").input == [ORDER]


def test_a_transformation_goes_by_its_version(ws):
    transform = transform_2(row("new", "$.no"))
    transform["expression"]["rules"] = [[{"extract": "no", "generate": "old"}]]
    assert sent(ws, ORDER, transform=transform) == {"new": "S1"}
    transform["expression"]["rulesTwoDotZero"]["mappings"] = []
    assert sent(ws, ORDER, transform=transform) == ORDER


@pytest.mark.parametrize(
    ("extract", "expected"), [("{{{headers.etag}}}", {"not-simulated"}), ("{{record.headers.a}}", set())]
)
def test_response_headers_are_said_to_be_missing(ws, extract, expected):
    assert codes(run(ws, [ORDER | {"headers": {"a": 1}}], transform=transform_2(row("v", extract)))) == expected


def test_fields_from_one_source_object_stay_apart(ws):
    ws.define_script("s", "function f(o) { return o.postMapData.map(data => (data.a.n++, data.c.n++, { data })) }")
    hook = {"postMap": {"_scriptId": ws.documents()["scripts"][0]["_id"], "function": "f"}}
    rows = [row("a", "$.v", "object"), row("b", "$.v", "object"), row("c", None, "object", hardCodedValue={"n": 0})]
    result = run(ws, [{"v": {"n": 0}}] * 2, mappings=rows, hooks=hook)
    assert result.sent() == [{"a": {"n": 1}, "b": {"n": 0}, "c": {"n": 1}}] * 2


def nested(depth):
    return row("v", None, "object", mappings=[nested(depth - 1)]) if depth else row("v", "$.v")


REQUIRED = when("fail_record_when_empty")


@pytest.mark.parametrize(
    ("mapping", "code", "words"),
    [
        (row("v", "$.v", None), "mandatory_destination_datatype", "is a required"),
        (row("v", "$.v", "date"), "mandatory_destination_datatype", "Destination datatype is a required field"),
        (row("v", "$.v", status=None), "status_field_absent", "must have status field"),
        (row("v", "$.v", status="active"), "invalid_status_enums", 'Did you mean "Active"'),
        (row("v", "$.v", "object", mappings=[SKU]), None, '"extract" should not be present'),
        (row("v", "$.v", "objectarray"), None, '"buildArrayHelper" or "hardCodedValue" must be present'),
        (array("v", "string", "text"), None, "buildArrayHelper[0].extract: extract only supports json path"),
        (array("v", "object", each("{{a}}", SKU)), None, "not simulated"),
        (array("v", "string", {"extract": "$.v", "default": "", **REQUIRED}), "unsupported_mapping", '"default"'),
        *((row("v", **{key: "x"}, **REQUIRED), "unsupported_mapping", key) for key in ("lookupName", "hardCodedValue")),
        (row("v", "$.v", **when("lookup_empty")), None, "conditional.when"),
        (row("v", "$." + "v" * 1023), "size_limit_exceeded", "1024 characters"),
        (row("v", None, "object", hardCodedValue="[{}]"), None, "must be a JSON object"),
        (row("v", None, "objectarray", hardCodedValue="a,b"), None, "must be a JSON object"),
        (nested(60), None, "50 deep"),
    ],
)
def test_refusals_name_the_row(ws, mapping, code, words):
    error = refusal(ws, mappings=[row("fine", "$." + "v" * 1022), mapping])
    assert (error.code, error.place.path[:2]) == (code, ("mappings", 1))
    assert words in str(error)
