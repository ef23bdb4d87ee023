"""A flow that wires a function which its script lacks."""

import json

import pytest

from celigo_nb import ScriptError
from tests.support.flows import assert_balanced, branched, by_script, codes, define, ids, into, linear, rows

SCRIPT = "function shape(o) { return o.data.map(data => ({ data })) }"
WIRINGS = {
    "transform": linear({"transform": "s.shap"}),
    "preSavePage": linear({"hooks": {"preSavePage": "s.shap"}}),
    "preMap": linear(None, into("dst", hooks={"preMap": "s.shap"})),
    "postResponseMap": linear(None, into("dst", {"hooks": {"postResponseMap": "s.shap"}})),
    "branching": branched([{"name": "A", "pageProcessors": [into("dst")]}], **by_script("s.shap")),
}


@pytest.mark.parametrize("hook", WIRINGS)
def test_it_is_reported_at_once_and_fails_the_records_that_reach_it(ws, hook):
    ws.define_script("s", SCRIPT)
    assert 'Did you mean "shape"?' in repr(ws.define_flow("f", json.dumps(WIRINGS[hook])))
    (problem,) = ws.lint().df.query("level != 'reminder'").itertuples()
    assert (problem.level, problem.code) == ("finding", "function-missing") and ", at " in problem.place
    run = ws.run("f", rows(2))
    assert list(run.errors["message"]) == ['entry point("shap") is not a function'] * 2
    assert ["function-missing", 2] in run.findings[["code", "records"]].values.tolist()
    assert "page-failed-by-one-record" not in set(run.diagnose()["code"])
    assert "is not a function" in repr(run.why(1))
    assert_balanced(run)


def test_the_finding_counts_only_the_records_that_got_there(ws):
    run = define(ws, linear(None, into("dst", filter="id > 5", hooks={"preMap": "s.toString"})), SCRIPT).run(
        "f", rows(6)
    )
    assert (list(run.errors["trace_key"]), list(run.findings["records"])) == (["6"], [1])


def test_a_rename_says_what_it_breaks_and_undoing_it_mends_that(ws):
    define(ws, linear(None, into("dst", hooks={"preMap": "s.shape"})), SCRIPT)
    ws.add(
        {"apis": [{"name": "door", "script": {"_scriptId": ws.documents()["scripts"][0]["_id"], "function": "shape"}}]}
    )
    with pytest.warns(UserWarning, match='Did you mean "reshape"') as said:
        ws.define_script("s", SCRIPT.replace("shape", "reshape"))
    places = [str(each.message).partition(" is wired")[0] for each in said]
    assert places == ['In the flow "f": Import "dst", at hooks.preMap: preMap', 'Api "door": handleRequest']
    run = ws.run("f", rows(2))
    ws.define_script("s", SCRIPT)
    retried = ws.retry(run)
    assert (ids(retried.sent()), codes(retried)) == ([1, 2], set())


def test_it_is_saved_and_loads_with_a_warning(ws, tmp_path):
    report = ws.add_from(define(ws, WIRINGS["preMap"], SCRIPT).save(tmp_path / "saved.zip").path)
    assert report.flows[0].problem is None and 'Did you mean "shape"?' in repr(report)


def test_a_hook_that_is_tried_alone_needs_its_function(ws):
    with pytest.raises(ScriptError, match='Did you mean "shape"'):
        ws.run_hook("preMap", SCRIPT, rows(1), function="shap")
