import json
import re

import pytest

from celigo_nb import CeligoError, DocumentError, Workspace
from tests.support.flows import branched, define, ids, into, linear, rows

SCRIPT = "function go(options) { return true }"
OVER_ONE = ["greaterthan", ["number", ["extract", "id"]], 1]


def only(ws, family):
    (document,) = ws.documents()[family]
    return document


def refusal(ws, flow):
    with pytest.raises(DocumentError) as caught:
        define(ws, flow, SCRIPT)
    assert len(str(caught.value).splitlines()) <= 4
    return str(caught.value)


def routed(*branches, **fields):
    return branched(branches, **fields)


def test_inline_steps_become_resources_and_entries(ws):
    define(ws, linear({"pageSize": 5}, into("dst", {"proceedOnFailure": True})))
    flow, export, import_ = (only(ws, family) for family in ("flows", "exports", "imports"))
    assert export == {"_id": export["_id"], "name": "src", "pageSize": 5}
    assert flow["pageGenerators"] == [{"_exportId": export["_id"]}]
    assert flow["pageProcessors"] == [{"type": "import", "_importId": import_["_id"], "proceedOnFailure": True}]


def test_a_step_can_be_named(ws):
    ws.add({"exports": [{"_id": "e1", "name": "Web shop"}], "imports": [{"_id": "i1", "name": "erp"}]})
    define(ws, "pageGenerators: [{export: Web shop}]\npageProcessors: [{import: i1}]")
    assert ids(ws.run("f", {"Web shop": rows(2)}).sent("erp")) == [1, 2]
    assert 'Did you mean "erp"?' in refusal(ws, linear(None, {"import": "epr"}))


def test_script_references_are_wrapped_as_each_slot_needs(ws):
    source = {"transform": "s.go", "filter": "s.go", "hooks": {"preSavePage": "s.go"}}
    entry = into("dst", {"hooks": {"postResponseMap": "s.go"}}, hooks={"preMap": "s.go"})
    flow = routed({"pageProcessors": [entry]}, routeRecordsUsing="script", script="s.go")
    define(ws, flow | {"pageGenerators": linear(source)["pageGenerators"]}, SCRIPT)
    ref = {"_scriptId": only(ws, "scripts")["_id"], "function": "go"}
    export, (router,) = only(ws, "exports"), only(ws, "flows")["routers"]
    assert export["transform"] == export["filter"] == {"type": "script", "script": ref}
    assert export["hooks"] == {"preSavePage": ref}
    assert only(ws, "imports")["hooks"] == {"preMap": ref}
    assert router["script"] == ref
    assert router["branches"][0]["pageProcessors"][0]["hooks"] == {"postResponseMap": ref}


def test_a_script_name_can_hold_dots_and_spaces(ws):
    ws.define_script("My orders (v2).js", SCRIPT)
    define(ws, linear({"filter": "My orders (v2).js.go"}))
    assert only(ws, "exports")["filter"]["script"]["function"] == "go"


def test_conditions_are_wrapped_as_each_slot_needs(ws):
    define(ws, routed({"inputFilter": "id > 1", "pageProcessors": [into("dst", filter="id > 1")]}))
    bare = {"version": "1", "rules": OVER_ONE}
    assert only(ws, "flows")["routers"][0]["branches"][0]["inputFilter"] == bare
    assert only(ws, "imports")["filter"] == {"type": "expression", "expression": bare}


def test_mappings_become_rows(ws):
    define(
        ws,
        """
        pageGenerators: [{export: {name: src}}]
        pageProcessors:
          - import:
              name: dst
              mappings:
                ref: $.id
                amount: {extract: $.id, dataType: number}
                zip: 00501
                gone: null
            responseMapping: {erpId: id, fields: statusCode}
        """,
    )
    first = {"generate": "ref", "dataType": "string", "status": "Active", "extract": "$.id"}
    assert only(ws, "imports")["mappings"][0] == first
    run = ws.run("f", rows(1))
    assert list(run.sent()) == [{"ref": "1", "amount": 1, "zip": "00501", "gone": None}]
    assert list(run.output("dst")) == [{"id": 1, "erpId": "1234567890-1", "fields": 200}]


@pytest.mark.parametrize(
    "merge", [{}, {"fields": [], "lists": None}, {"lists": None}, {"fields": [{"extract": "id", "generate": "x"}]}]
)
def test_a_pasted_flow_comes_through_unchanged(ws, merge):
    ws.add({"exports": [{"_id": "e1"}], "imports": [{"_id": "i1"}]})
    entry = {"type": "import", "_importId": "i1", "responseMapping": merge, "hooks": {"postResponseMap": {}}}
    flow = routed(
        {"name": "A #1", "inputFilter": {"rules": OVER_ONE}, "pageProcessors": [entry]}, script={"function": "b"}
    )
    flow |= {"_id": "f1", "name": "f", "pageGenerators": [{"_exportId": "e1", "skipRetries": False}]}
    flow |= {"schedule": "? 5 6 ? * *", "aiDescription": {"summary": "x"}, "lastModified": "2024-01-01", "team": [1]}
    ws.define_flow("f", json.dumps(flow, indent=2))
    assert only(ws, "flows") == json.loads(json.dumps(flow))


def test_platform_fields_and_unrelated_keys_are_kept(ws):
    fields = {"aiDescription": {}, "http": {"pageSise": 1}, "netsuite_da": {}, "sampleData": "x", "owner": "me"}
    define(ws, linear(fields, into("dst", **fields)))
    assert only(ws, "exports").items() >= fields.items() <= only(ws, "imports").items()


@pytest.mark.parametrize(
    ("flow", "key", "words"),
    [
        (linear({"pageSise": 5}), "pageSise", '"pageSize"?'),
        (linear({"PageSize": 5}), "PageSize", '"pageSize"?'),
        (linear({"fitler": "a"}), "fitler", '"filter"?'),
        (linear({"filter": {"expression": {"rule": []}}}), "rule", '"rules"?'),
        (linear() | {"router": []}, "router", '"routers"?'),
        (linear(None, {"imprt": "x"}), "imprt", '"import"?'),
        (linear(None, into("d", hooks={"premap": "s.go"})), "premap", '"preMap"?'),
        (linear(None, into("d", mappings={"a": {"extract": "$.a", "datatype": "number"}})), "datatype", '"dataType"?'),
        (routed({"inputFilter": {"rule": OVER_ONE}}), "rule", '"rules"?'),
        (routed({"filter": "id > 1"}), "filter", '"inputFilter"?'),
        (routed({}, routeRecordTo="x"), "routeRecordTo", '"routeRecordsTo"?'),
        (linear() | {"pageGenerators": [{"export": {"name": "a"}, "filter": "b"}]}, "filter", "under `export:`"),
        (linear(None, {"import": None, "mappings": {}}), "mappings", "under `import:`"),
        (linear(None, into("d", responseMapping={})), "responseMapping", "line it up with `import:`"),
        (linear(None, into("d", preMap="s.go")), "preMap", "under `hooks:`"),
        (routed({}, nextRouterId="x"), "nextRouterId", "branches"),
        (routed({"import": "x"}), "import", "pageProcessors"),
        (routed({"inputFilter": "s.go"}), "inputFilter", "cannot be a script"),
        (linear(None, {"import": {}}), "import", "needs a name"),
        (linear(None, into("d", {"responseMapping": {"a": None}})), "a", "needs a path"),
        (linear(None, into("d", hooks={"preMap": "go"})), "preMap", "script and its function"),
        (linear(None, into("d", hooks={"preMap": "t.go"})), "preMap", 'no script "t"'),
        (linear({"filter": "customer.vip"}), "filter", "`customer.vip == True`"),
        (linear({"filter": "a = 1"}), "filter", "=="),
        (linear({"pageSize": "many"}), "pageSize", "Expected int"),
        (linear() | {"pageProcessors": {"import": "x"}}, "pageProcessors", "dash"),
    ],
)
def test_a_mistake_shows_its_line(ws, flow, key, words):
    message = refusal(ws, json.dumps(flow, indent=1))
    assert words in message
    assert re.match(rf' *\d+ \| +"{key}":', message.splitlines()[-1])


def test_ids_depend_on_the_two_names_alone(ws):
    first = only(define(ws, linear()), "imports")["_id"]
    assert re.fullmatch("[0-9a-f]{24}", first)
    with Workspace() as other:
        assert only(define(other, linear(None, into("dst", filter="a"))), "imports")["_id"] == first
    ws.define_flow("g", json.dumps(linear()))
    assert len({each["_id"] for each in ws.documents()["imports"]}) == 2


def test_a_refused_cell_leaves_the_earlier_definition(ws):
    before = define(ws, linear(), SCRIPT).documents()
    for flow in ("a: [", linear({"pageSise": 1}), linear({"pageSize": 1}, "new", "new"), linear({"pageSize": "many"})):
        refusal(ws, flow)
        assert ws.documents() == before


def test_stale_inline_steps_go_unless_another_flow_uses_them(ws):
    define(ws, linear(None, "a", "b"))
    ws.define_flow("g", "pageGenerators: [{export: src}]\npageProcessors: [{import: a}]")
    define(ws, linear(None, "c"))
    assert sorted(ws.names("imports")) == ["a", "c"]
    assert sorted(ws.names("flows")) == ["f", "g"]


def test_a_cell_replaces_the_added_flow_of_its_name(ws):
    ws.add({"flows": [{"_id": "f1", "name": "f"}]})
    assert only(define(ws, linear()), "flows")["_id"] == "f1"


def test_clashing_names_show_their_ids(ws):
    run = define(ws, linear(None, into("erp", _id="i1"), into("erp", _id="i2"))).run("f", rows(1))
    assert list(run.counts.index) == ["src", "erp (i1)", "erp (i2)"]
    with pytest.raises(CeligoError, match="i1, i2"):
        ws.define_flow("g", json.dumps(linear(None, {"import": "erp"})))


def test_two_inline_steps_cannot_share_a_name(ws):
    assert 'Two steps are named "src"' in refusal(ws, linear() | {"pageGenerators": linear()["pageGenerators"] * 2})
