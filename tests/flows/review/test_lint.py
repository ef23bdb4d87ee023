import json
from pathlib import Path

import pytest

from celigo_nb.commands.cli import main
from celigo_nb.flows.review.problems import CHECKS
from tests.support.flows import FIRST_MATCH, codes, define, into, linear, rows

BARE = {"version": "1", "rules": ["equals", ["extract", "a"], "b"]}


def loaded(ws, **documents):
    """Unchecked, as from a download."""
    ws._state.live_store.replace(ws._state.store.loading(documents, {}))
    return ws


def places(report, level):
    return sorted(report.df.query("level == @level")["place"])


def test_every_refusal_comes_at_once_with_its_place(ws):
    steps = [{"_importId": "dst"}, {"_importId": "gone"}, {}]
    branches = [{"inputFilter": BARE, "pageProcessors": steps}, {"inputFilter": BARE, "nextRouterId": "nowhere"}]
    flow = {"_id": "f", "schedule": "hourly", "description": 5, "pageGenerators": [{"_exportId": "src"}]}
    wrong_row = {"generate": "a", "extract": "$.a", "dataType": "text"}
    hooks = {"preMap": {"_scriptId": "s", "function": "a"}, "postMap": {"_scriptId": "lost", "function": "b"}}
    loaded(
        ws,
        flows=[{**flow, "routers": [{"id": "r", **FIRST_MATCH, "branches": branches}]}],
        exports=[{"_id": "src", "filter": BARE, "mockOutput": ["hunter2"]}],
        imports=[{"_id": "dst", "hooks": hooks, "filter": BARE, "mappings": [wrong_row, wrong_row]}],
        scripts=[{"_id": "s", "content": "const password = 'hunter2' +* 1"}],
    )
    before, report = ws.documents(), ws.lint()
    branch = 'Flow "f", at routers[0].branches'
    assert places(report, "refusal") == [
        'Export "src", at filter',
        'Export "src", at mockOutput',
        'Flow "f", at description',
        f"{branch}[0].inputFilter",
        f"{branch}[0].pageProcessors[1]",
        f"{branch}[0].pageProcessors[2]",
        f"{branch}[1].inputFilter",
        f"{branch}[1].nextRouterId",
        'Flow "f", at schedule',
        'Import "dst", at filter',
        'Import "dst", at hooks.postMap',
        'Import "dst", at hooks.preMap',
        'Import "dst", at mappings[0]',
        'Import "dst", at mappings[1]',
    ]
    assert "hunter2" not in repr(report) + report._repr_html_()
    assert ws.documents() == before


def test_every_bad_override_is_listed(ws):
    graph = {"pageGenerators": [{"_exportId": "src"}], "routers": [{"id": "r", "branches": [{}]}]}
    overrides = {"colour": 1, "exports": [{"_abstractId": "x", "pageSize": 1}, {"_abstractId": "src", "filters": BARE}]}
    flows = [
        {"_id": "base", "isAbstract": True, **graph},
        {"_id": "eu", "_abstractFlowId": "base", "overrides": overrides},
    ]
    ws.add({"flows": flows, "exports": [{"_id": "src"}]})
    assert (len(places(ws.lint("eu"), "refusal")), ws.lint("base").clean) == (3, True)


def routed(*branches, mode=FIRST_MATCH, more=()):
    return {"pageProcessors": [], "routers": [{"id": "r", **mode, "branches": list(branches)}, *more]}


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        (linear({"_connectionId": "c" * 24}), {"connection-missing"}),
        (linear({"http": {"relativeURI": "/a?since={{lastExportDateTime}}"}}), {"window-without-delta"}),
        (linear(None, {"lookup": {"name": "find"}}), {"lookup-result-unused"}),
        ({"_runNextFlowIds": ["a" * 24], "_integrationId": "b" * 24}, {"next-flow-missing", "integration-missing"}),
        ({"_connectorId": "a" * 24}, {"integration-app"}),
        (routed({}, {"inputFilter": "id > 1"}), {"catch-all-not-last"}),
        (routed({}, more=[{"id": "far", "branches": [{}]}]), {"router-unreached"}),
        (
            routed({"inputFilter": "id > 1"}, {}, mode={**FIRST_MATCH, "routeRecordsTo": "all_matching_branches"}),
            {"catch-all-gets-copies"},
        ),
        (
            {"schedule": "0 0 6 ? * 2-6"},
            {
                "created-enabled",
                *(f"schedule-{each}" for each in ("shifted", "seconds", "weekdays", "without-timezone")),
            },
        ),
        (
            {
                "schedule": "? 5 6 ? * *",
                "timezone": "UTC",
                "disabled": True,
                "runPageGeneratorsInParallel": True,
                "pageGenerators": [{"export": {"name": "a"}, "schedule": "? 5 7 ? * *"}, {"export": {"name": "b"}}],
            },
            {"schedule-overridden", "parallel-sources"},
        ),
    ],
)
def test_the_checklist(ws, fields, expected):
    found = set(define(ws, {**linear(), **fields}).lint("f").df["code"])
    assert found - {"no-connection", "no-integration"} == expected


def test_edits_since_loading_are_checked(ws):
    graph = {"_exportId": "src", "_importId": "dst"}
    flows = [{"_id": "f", "_runNextFlowIds": ["g"], **graph}, {"_id": "g", **graph}]
    loaded(ws, flows=flows, exports=[{"_id": "src"}], imports=[{"_id": "dst"}])
    ws.add({"flows": [{"_id": "f", **graph}], "exports": [{"_id": "src", "pageSize": 1}]})
    assert {"next-flow-dropped", "shared-step-edited"} <= set(ws.lint("f").df["code"])


@pytest.mark.parametrize(
    ("later", "unread"),
    [
        ([], True),
        ([into("next", mappings={"a": "$.id"})], True),
        ([into("next", mappings={"a": "$.erpId"})], False),
        ([into("next", mappings={"a": "{{jsonSerialize record}}"})], False),
        ([into("next", mappings={"a": "$.id"}, hooks={"preMap": "s.f"})], False),
        (["next"], False),
    ],
)
def test_a_response_mapping_that_nothing_reads_shows_in_lint_only(ws, later, unread):
    flow = linear(None, into("dst", {"responseMapping": {"erpId": "id"}}), *later)
    report = define(ws, flow, "function f(o) { return o.data.map(data => ({data})) }").lint()
    assert places(report, "finding") == ['Flow "f", at pageProcessors[0].responseMapping'] * unread
    assert not codes(ws.run("f", rows(1))) & set(CHECKS)


def test_the_commands_exit_by_what_they_find(ws, tmp_path, capsys):
    define(ws, linear()).define_flow("g", json.dumps(linear(None, into("dst", {"responseMapping": {"a": "id"}}))))
    ws.save(path := tmp_path / "download.zip")
    assert [main(["lint", str(path), *flow]) for flow in (["f"], ["g"], [], ["h"])] == [0, 1, 1, 2]
    assert main(["lint", str(tmp_path / "absent")]) == 2
    assert "pageProcessors[0].responseMapping" in capsys.readouterr().out
    assert [main(["describe", str(path), *flow]) for flow in (["f"], [], ["h"])] == [0, 0, 2]
    assert capsys.readouterr().out.count("Where records go") == 3


def test_every_check_is_in_the_manual():
    page = (Path(__file__).parents[3] / "docs/reference/lint.md").read_text(encoding="utf-8")
    assert all(f"| `{code}` | {level} |" in page for code, (level, _, _) in CHECKS.items())
