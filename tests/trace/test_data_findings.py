import pandas as pd
import pytest
import yaml

from celigo_nb import Lookup
from tests.support.flows import branched, codes, define, into, linear, rows

ORDER = {"id": 1, "status": "paid", "ship": {"zip": "1"}, "a.b": 1, "lines": [{"sku": "A"}]}


def only(run, code):
    (found,) = run.findings[run.findings["code"] == code].itertuples()
    return found


def routed(ws, *conditions, mode="first_matching_branch"):
    branches = [
        {"name": "ABC"[n], "pageProcessors": [into(f"to{n}")], **({"inputFilter": each} if each else {})}
        for n, each in enumerate(conditions)
    ]
    return define(ws, branched(branches, routeRecordsTo=mode)).run("f", rows(5))


@pytest.mark.parametrize(
    ("conditions", "expected"),
    [
        (("id > 3", "id > 1", None), set()),
        (("id > 0", None), set()),
        (("id > 0", "id > 3"), {"shadowed-branch"}),
        ((None, None), {"shadowed-branch"}),
        (("id > 9", None), {"empty-branch"}),
    ],
)
def test_branches_that_take_nothing(ws, conditions, expected):
    assert codes(routed(ws, *conditions)) == expected


def test_a_shadowed_branch_names_its_shadow_and_counts_its_records(ws):
    found = only(routed(ws, "id == 1", "id > 1", "id > 3"), "shadowed-branch")
    assert (found.records, found.fix.startswith('Move "C" above "B"')) == (2, True)


@pytest.mark.parametrize(
    ("fields", "advice"),
    [
        ({"filter": 'Status != "x"'}, 'Did you mean "status"?'),
        ({"filter": 'record.status != "x"'}, 'Did you mean "status"?'),
        ({"filter": 'lines.sku == "A"'}, 'Did you mean "lines[0].sku"?'),
        ({"filter": 'sku == "A"'}, 'Did you mean "lines[0].sku"?'),
        ({"filter": 'ship.status == "A"'}, 'Did you mean "status"?'),
        ({"filter": 'lines[4].sku == "A"'}, "Check the path"),
        ({"filter": "status.length > 2"}, "Check the path"),
        ({"filter": "status == paid"}, 'For the text, write "paid".'),
        ({"filter": 'status in ["open", paid]'}, 'For the text, write "paid".'),
        ({"mappings": {"n": {"extract": "$.lines.sku", "dataType": "boolean"}}}, 'Did you mean "$.lines[0].sku"?'),
        ({"mappings": {"z": "$.status"}, "inputContext": "envelope"}, 'Did you mean "$.record.status"?'),
        (
            {"mappings": {"z": {"buildArrayHelper": [{"extract": "$.lines", "mappings": {"s": "$.lines.sku"}}]}}},
            '"$.lines[*]"',
        ),
        ({"mapping": {"fields": [{"extract": "lines.sku", "generate": "s"}]}}, 'Did you mean "lines[0].sku"?'),
        ({"mapping": {"fields": [{"extract": "lines[*].skus", "generate": "s[*].s"}]}}, 'Did you mean "lines[*].sku"?'),
        ({"filter": "a.b != 2"}, "part of one field's name"),
        ({"mappings": {"z": "$.zip"}}, 'Did you mean "$.ship.zip"?'),
        ({"mappings": {"z": "$.lines.sku"}}, 'Did you mean "$.lines[*].sku"?'),
        ({"mappings": {"z": "{{record.ship.zp}}"}}, 'Did you mean "record.ship.zip"?'),
        ({"mappings": {"z": {"extract": "$.staus", "default": ""}}}, 'Did you mean "$.status"?'),
        ({"mapping": {"fields": [{"extract": "weight", "generate": "w"}]}}, "Check the path"),
        ({"http": {"method": ["POST"], "body": ["{{record.ship.zap}}"]}}, 'Did you mean "record.ship.zip"?'),
    ],
)
def test_a_field_that_no_record_has(ws, fields, advice):
    assert advice in only(define(ws, linear(None, into("dst", **fields))).run("f", [ORDER]), "unknown-field").fix


def test_a_lookup_tables_key_is_checked_too(ws):
    define(ws, linear(None, {"lookup": {"name": "t"}, "responseMapping": {"x": "data"}}))
    run = ws.run("f", {"src": [ORDER], "t": Lookup(pd.DataFrame({"k": [1]}), {"idd": "k"})})
    assert only(run, "unknown-field").fix == 'Did you mean "id"?'


def test_fields_that_one_record_has_or_that_are_provided_for_are_sound(ws):
    mappings = {
        "rare": "$.rare",
        "note": {"extract": "$.remark", "default": "none"},
        "n": "{{record.lines.length}} {{#if record.gift}}{{record.gift}}{{/if}}",
        "skus": {
            "dataType": "objectarray",
            "buildArrayHelper": [{"extract": "$.lines[*]", "mappings": {"s": "$.lines.sku"}}],
        },
    }
    records = [ORDER | {"id": n} for n in range(3000)] + [ORDER | {"id": -1, "rare": None}]
    assert (
        codes(define(ws, linear({"filter": "erpNumber is None"}, into("dst", mappings=mappings))).run("f", records))
        == set()
    )


def test_optional_fields_are_not_mistaken_for_their_neighbours(ws):
    record = {"id": 1, "discounts": [], "bill": {"phone": "1"}, "shipping_address": {"address1": "x", "country": "y"}}
    paths = ["ship.phone", "shipping_address.address2", "shipping_address.company"]
    mappings = {path: {"extract": f"$.{path}", "default": ""} for path in paths} | {
        "codes": "$.discounts[*].code",
        "each": {"buildArrayHelper": [{"extract": "$.discounts[*]", "mappings": {"c": "$.discounts.code"}}]},
        "size": "{{record.bill.phone.length}} {{! record.gone }}",
    }
    assert codes(define(ws, linear(None, into("dst", mappings=mappings))).run("f", [record])) == set()


@pytest.mark.parametrize(
    ("fields", "code", "advice"),
    [
        ({"filter": "id > settings.flow.leest"}, "unknown-setting", '"settings.flow.least"'),
        ({"filter": "id > settings.integration.least"}, "unknown-setting", '"settings.flow.least"'),
        ({"filter": "id > settings.flow.other"}, "unknown-setting", "Add it"),
        ({"filter": "id > settings.least"}, "unknown-field", '"settings.flow.least"'),
        ({"mappings": {"n": "{{settings.flow.Least}}"}}, "unknown-setting", '"settings.flow.least"'),
        (
            {"mappings": {"n": "$.settings.flow.leas"}, "inputContext": "envelope"},
            "unknown-setting",
            '"$.settings.flow',
        ),
    ],
)
def test_a_misspelt_setting(ws, fields, code, advice):
    run = define(ws, linear(None, into("dst", **fields)) | {"settings": {"least": 0}}).run("f", rows(1))
    assert (codes(run), advice in only(run, code).fix) == ({code}, True)


@pytest.mark.parametrize(
    ("condition", "records"),
    [
        ("total < 10", 3),
        ("not total < 10", 3),
        ("total * id <= 10 and id > 2", 2),
        ("total > 10", 0),
        ("total != 10", 0),
        ("id + total < 10", 0),
        ("total is not None and total < 10", 0),
        ("total is None or total < 10", 0),
    ],
)
def test_a_missing_number_that_decides_as_zero(ws, condition, records):
    data = [{"id": 1, "total": 50}, {"id": 2}, {"id": 3, "total": None}, {"id": 4, "total": ""}, {"id": 5, "total": 0}]
    run = define(ws, linear({"filter": condition})).run("f", data)
    assert run.findings[["code", "records"]].values.tolist() == [["missing-number-matched", records]] * bool(records)


def test_a_dataframes_gap_is_a_missing_number_and_a_misspelt_one_is_not(ws):
    frame = pd.DataFrame([{"id": 1, "total": 50}, {"id": 2}])
    assert codes(define(ws, linear({"filter": "total < 10"})).run("f", frame)) == {"missing-number-matched"}
    assert codes(define(ws, linear({"filter": "totl < 10"})).run("f", frame)) == {"unknown-field"}


@pytest.mark.parametrize(("extract", "value"), [("$.lines[*].sku", ["A"]), ("a,b", ["a", "b"])])
def test_an_array_row_with_a_plain_extract_and_its_fix(ws, extract, value):
    def mapped(row):
        return define(ws, linear(None, into("dst", mappings={"s": {"dataType": "stringarray", **row}}))).run(
            "f", [ORDER]
        )

    run = mapped({"extract": extract})
    fixed = mapped(yaml.safe_load(only(run, "array-extract-unused").fix.removeprefix("In its place, write ")[:-1]))
    assert (run.sent()[0], fixed.sent()[0], codes(fixed)) == ({}, {"s": value}, set())


def test_an_array_entry_that_loses_its_array(ws):
    mappings = {"s": {"buildArrayHelper": [{"extract": "$[0]", "mappings": {"id": "$.id"}}]}}
    assert codes(define(ws, linear(None, into("dst", mappings=mappings))).run("f", [[ORDER]])) == {"array-entry-lost"}


@pytest.mark.parametrize("later", [{"mappings": {"t": "$.total"}}, {"filter": "total > 0"}, {"filter": "s.reads"}])
def test_a_change_that_later_steps_do_not_see(ws, later):
    script = """const preMap = o => o.data.map(r => ({ data: { ...r, total: 1 } }))
    const reads = o => o.record.total > o.record.other"""
    first = into("first", hooks={"preMap": "s.preMap"}, mappings={"t": "$.total"})
    run = define(ws, linear(None, first, into("next", **later)), script).run("f", rows(2))
    assert (codes(run), run.findings["step"][0]) == ({"change-not-carried"}, "next")
    assert '"total", which only the preMap of first sets' in run.findings["message"][0]


@pytest.mark.parametrize(
    ("condition", "values", "records"),
    [
        ('v >= "80"', ["310.00", "90", 1000], 2),
        ('v >= "02100"', ["02108", "00501"], 0),
        ("v > 5 and v < 9", ["$7", "3,8,6", "1,200.50", "", None], 2),
    ],
)
def test_text_and_numbers_mixed_up(ws, condition, values, records):
    run = define(ws, linear({"filter": condition})).run("f", [{"v": value} for value in values])
    assert run.findings[["code", "records"]].values.tolist() == [["text-compared-as-number", records]] * bool(records)


def test_duplicate_keys_are_found_but_not_among_a_hooks_copies_or_a_groups_rows(ws):
    found = only(define(ws, linear()).run("f", rows(2000) + rows(1)), "duplicate-trace-keys")
    assert (found.records, '"1"' in found.message) == (2, True)
    define(
        ws,
        linear({"groupByFields": ["id"], "hooks": {"preSavePage": "s.f"}}),
        "const f = o => ({ data: [...o.data, ...o.data] })",
    )
    assert codes(ws.run("f", rows(1) * 2)) == set()


@pytest.mark.parametrize(
    ("hook", "records", "result"),
    [
        ("preSavePage", "data", "o"),
        ("preMap", "data", "o.data.map(data => ({ data }))"),
        ("postMap", "preMapData", "o.postMapData.map(data => ({ data }))"),
        ("postSubmit", "postMapData", "o.responseData"),
        ("postResponseMap", "postResponseMapData", "o.postResponseMapData"),
    ],
)
def test_diagnosis_names_the_record_that_throws_and_sends_nothing_again(ws, hook, records, result):
    seen, code = [], f"function f(o) {{ for (const r of o.{records}) if (r.id === 7) throw 1; return {result} }}"
    run = ws.run_hook(hook, code, rows(12), page_size=5, responses=seen.append)
    sent = len(seen)
    found = run.diagnose().set_index("code").loc["page-failed-by-one-record"]
    assert (found["records"], '"7" alone' in found["message"], len(seen)) == (4, True, sent)
    assert "page-failed-by-one-record" not in codes(run)


def test_a_hook_that_throws_on_everything_blames_no_record(ws):
    assert ws.run_hook("preMap", "function f() { throw 1 }", rows(3)).diagnose().empty


@pytest.mark.parametrize(
    ("source", "change", "condition"),
    [
        (None, "{ ...r, lines: [{ n: 1 }] }", "lines[0].n > 0"),
        ({"groupByFields": ["id"]}, "r.map(row => ({ ...row, n: 1 }))", "n > 0"),
    ],
)
def test_a_change_is_known_by_the_path_that_a_rule_reads(ws, source, change, condition):
    script = f"const preMap = o => o.data.map(r => ({{ data: {change} }}))"
    flow = linear(source, into("first", hooks={"preMap": "s.preMap"}), into("next", filter=condition))
    assert codes(define(ws, flow, script).run("f", rows(2))) == {"change-not-carried"}
