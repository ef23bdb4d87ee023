import json

import pytest

from celigo_nb import CeligoError, DocumentError
from celigo_nb.commands.cli import main
from celigo_nb.flows.documents.instances import resolved
from tests.support.flows import FIRST_MATCH, define, ids, into, linear, rows

ABSTRACT = {
    "_id": "base",
    "isAbstract": True,
    "schedule": "? 7 6 ? * *",
    "pageGenerators": [{"_exportId": "src"}],
    "routers": [{"id": "r", **FIRST_MATCH, "branches": [{"branchId": "b", "pageProcessors": [{"_importId": "dst"}]}]}],
}
ABOVE_ONE = {"version": "1", "rules": ["greaterthan", ["number", ["extract", "id"]], 1]}
CODE = """function tag(o) { return o.data.map(r => ({data: {...r, at: o.settings.connection.at}})) }
function seen(o) { return o.postResponseMapData.map(r => ({...r, seen: true})) }"""


def instance(ws, overrides, **fields):
    ws.add(
        {
            "flows": [
                ABSTRACT,
                {"_id": "eu", "name": "eu", "_abstractFlowId": "base", "overrides": overrides, **fields},
            ],
            "exports": [{"_id": each, "name": each} for each in ("src", "other")],
            "imports": [{"_id": "dst", "name": "dst", "_connectionId": "us"}],
            "connections": [{"_id": each, "settings": {"at": each}} for each in ("us", "de")],
            "scripts": [{"_id": "s", "content": CODE}],
        }
    )
    return ws


@pytest.mark.parametrize(
    "overrides",
    [
        {"exports": [{"_abstractId": "src", "filters": ABOVE_ONE}]},
        {"imports": [{"_abstractId": "dst", "filter": ABOVE_ONE}]},
        {"routers": [{"_abstractId": "r", "branches": [{"_abstractId": "b", "inputFilter": ABOVE_ONE}]}]},
    ],
)
def test_an_override_changes_the_run_and_no_document(ws, overrides):
    before = instance(ws, overrides).documents()
    run = ws.run("eu", rows(3))
    assert ids(run.sent("dst")) == [2, 3]
    assert (ws.documents(), run.stale) == (before, [])


def test_swaps_hooks_and_entry_fields(ws):
    hooks = {"preMap": {"_scriptId": "s", "function": "tag"}, "postResponseMap": {"_scriptId": "s", "function": "seen"}}
    mapping = {"fields": [{"extract": "statusCode", "generate": "status"}]}
    overrides = {
        "connections": [{"_abstractId": "us", "_id": "de"}],
        "exports": [{"_abstractId": "src", "_id": "other", "schedule": "? 0 1 ? * *"}],
        "imports": [{"_abstractId": "dst", "hooks": hooks, "responseMapping": mapping}],
    }
    run = instance(ws, overrides).run("eu", {"other": rows(1)})
    assert (run.sent("dst")[0], run.output("dst")[0]) == ({"id": 1, "at": "de"}, {"id": 1, "status": 200, "seen": True})
    assert set(ws.schedule("eu")["schedule"]) == {"? 5 1 ? * *"}
    assert (ws.names("exports", "eu"), ws.used_by("s"), ws.used_by("src")) == (["other"], ["eu"], ["base"])


def test_a_run_goes_stale_with_its_abstract_flow(ws):
    run = instance(ws, {}).run("eu", rows(1))
    ws.add({"flows": [{**ABSTRACT, "description": "new"}]})
    assert run.stale == ['flow "base"']


@pytest.mark.parametrize(
    ("overrides", "fields", "words"),
    [
        ({}, {"_abstractFlowId": "gone"}, "no flow with _id gone"),
        ({}, {"_abstractFlowId": "eu"}, "is not abstract"),
        ({"imports": [{"_abstractId": "dst", "_id": "x"}]}, {}, "Only an export"),
        ({"imports": [{"_abstractId": "src", "filter": {}}]}, {}, r"imports\[0]._abstractId"),
        ({"exports": [{"_abstractId": "src", "filter": {}}]}, {}, 'Did you mean "filters"'),
        ({"exports": [{"_abstractId": "src", "schedule": "hourly"}]}, {}, "schedule_not_supported"),
        ({"routers": "r"}, {}, "array of objects"),
    ],
)
def test_refusals(ws, overrides, fields, words):
    with pytest.raises(DocumentError, match=words):
        instance(ws, overrides, **fields).run("eu", rows(1))


def test_an_instance_replays_as_a_case_and_keeps_out_of_the_lab(ws, tmp_path):
    instance(ws, {"imports": [{"_abstractId": "dst", "filter": ABOVE_ONE}]})
    run = ws.run("eu", rows(2))
    ws.save(tmp_path / "documents")
    assert main(["test", str(run.pin(tmp_path / "case.json"))]) == 0
    with pytest.raises(CeligoError, match="is an instance"):
        ws.route(run)


def test_changing_a_shared_step_says_so(ws):
    define(ws, linear())
    ws.define_flow("g", "pageGenerators: [{export: src}]\npageProcessors: [{import: {name: own}}]")
    assert (ws.used_by("src"), ws.used_by("own")) == (["f", "g"], ["g"])
    assert "shared" not in repr(ws.define_flow("f", json.dumps(linear(None, into("dst", description="new")))))
    assert 'also holds for "g"' in repr(ws.define_flow("f", json.dumps(linear({"pageSize": 5}))))
    with pytest.raises(CeligoError, match='Did you mean "src"'):
        ws.used_by("srcc")


def test_an_instance_is_started_by_its_inherited_export(ws):
    first = {"name": "first", "_exportId": "other", "_importId": "dst", "_runNextExportIds": ["src"]}
    instance(ws, {}).add({"flows": [first]})
    (second,) = ws.run("first", {"other": rows(1), "src": rows(2)}).next
    assert ids(second.sent("dst")) == [1, 2]


def test_overrides_that_change_no_record_are_taken(ws):
    overrides = {
        "__listenerIdsToIndex": [],
        "connections": [{"_abstractId": "us", "_id": "de", "_borrowConcurrencyFromConnectionId": "us"}],
        "exports": [{"_abstractId": "src", "formSchema": {}, "preSaveSchema": {}}],
        "imports": [{"_abstractId": "dst", "settingsForm": {}, "preSave": {}}],
    }
    assert ids(instance(ws, overrides).run("eu", rows(2)).sent("dst")) == [1, 2]


def test_an_override_can_keep_a_delta_behind_another_flow(ws):
    overrides = {"exports": [{"_abstractId": "src", "_keepDeltaBehindFlowId": "other"}]}
    flow, _ = resolved(instance(ws, overrides).documents()["flows"][1], ws._state.store)
    assert flow["pageGenerators"] == [{"_exportId": "src", "_keepDeltaBehindFlowId": "other"}]
