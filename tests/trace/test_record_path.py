"""A record's way, as a DataFrame and as a timeline."""

import pickle

import pandas as pd
import pytest

from celigo_nb import Response
from tests.support.flows import define, into, linear, rows

COPIES = """
pageGenerators: [{export: {name: src}}]
routers:
  - id: split
    routeRecordsTo: all_matching_branches
    routeRecordsUsing: input_filters
    branches:
      - {name: Left, nextRouterId: meet, pageProcessors: [{import: {name: a}, responseMapping: {left: statusCode}}]}
      - {name: Right, nextRouterId: meet, pageProcessors: [{import: {name: b}}]}
  - id: meet
    branches: [{name: All, pageProcessors: [{import: {name: c}}]}]
"""
CHILDREN = linear(None, into("dst", {"proceedOnFailure": True}, oneToMany=True, pathToMany="lines"), "last")


def lines_of(way):
    return [" ".join(line.split()) for line in repr(way).splitlines()[1:]]


def refusing(sku):
    return lambda line: Response(422, errors=[{"code": "GONE", "message": "No stock."}]) if line["sku"] == sku else {}


def test_it_is_a_dataframe_and_what_comes_of_it_displays_as_a_table(ws):
    way = define(ws, linear()).run("f", rows(1)).trace(1)
    assert list(way.columns) == ["step", "stage", "outcome", "record"]
    for each in (way.copy(), way.head(1), way[["step"]], way[way.step == "dst"]):
        assert repr(each) == repr(pd.DataFrame(each))
    assert pickle.loads(pickle.dumps(way)).equals(way)
    assert "The path of" in way._repr_html_()
    way["mine"] = 1
    assert "mine" in repr(way) and "mine" in way._repr_html_()


def test_each_stage_shows_what_it_changed_as_text(ws):
    script = "const transform = ({ record: { note, ...rest } }) => ({ ...rest, n: 2, tag: '<b>' })"
    run = define(ws, linear({"transform": "s.transform"}), script).run("f", [{"id": 1, "n": 1, "note": "x"}])
    assert lines_of(run.trace(1))[2:6] == [
        "src · transform passed",
        "changed n 1 → 2",
        'added tag "<b>"',
        'removed note "x"',
    ]
    assert "<b>" not in run.trace(1)._repr_html_()


def test_copies_stay_apart_where_their_branches_rejoin(ws):
    way = define(ws, COPIES).run("f", rows(3000)).trace(2999)
    _, left, right = repr(way).split("Copy ")
    assert left.startswith("1 of 2: Left") and right.startswith("2 of 2: Right")
    assert "c · submit" in left and '"left": 200' in left
    assert "c · submit" in right and "left" not in right
    assert list(way.step) == ["src", "split", "a", "a", "meet", "c", "split", "b", "meet", "c"]


def test_a_failing_child_is_shown_among_many_and_the_record_goes_on(ws):
    order = {"id": 1, "lines": [{"sku": n} for n in range(100)]}
    way = define(ws, CHILDREN).run("f", [order], responses={"dst": refusing(70)}).trace(1)
    lines = lines_of(way)
    child = lines[lines.index("Child 71 of 100") :]
    assert child[3:5] == ["│ dst · submit failed", "│ GONE: No stock."]
    assert child[6].startswith("Showing 8 of 100 children") and child[7] == "last · submit passed"
    assert lines[-1].startswith("Showing 18 of 202 stages") and len(way) == 202


def test_a_lookups_results_are_strands_of_their_own(ws):
    lookup = {"lookup": {"name": "crm", "filter": "n == 2"}, "responseMapping": {"n": "data.0.n"}}
    run = define(ws, linear(None, lookup)).run("f", {"src": rows(1), "crm": lambda _: [{"n": 1}, {"n": 2}]})
    _, first, second = "\n".join(lines_of(run.trace(1))).split("Result ")
    assert "│ crm · filter ignored" in first and "│ crm · filter passed" in second
    assert second.endswith("\ncrm · responseMapping passed\nadded n 2")


def test_a_repeated_key_shows_each_record_apart(ws):
    run = define(ws, linear({"filter": "n == 1"})).run("f", [{"id": 1, "n": 1}, {"id": 1, "n": 2}])
    _, first, second = repr(run.trace(1)).split("Record ")
    assert "submit" in first and "ignored" not in first
    assert "ignored" in second and "submit" not in second


def test_rows_lead_on_to_their_group(ws):
    run = define(ws, linear({"groupByFields": ["k"]})).run(
        "f", [{"id": 1, "k": 1}, {"id": 1, "k": 1}, {"id": 2, "k": 1}]
    )
    assert [line for line in lines_of(run.trace(1)) if line[0] != "│"] == ["Record 1 of 2", "Record 2 of 2", "Group"]
    assert list(run.trace(2).outcome) == ["passed", "grouped", "passed", "passed"]


def test_the_way_holds_across_a_lost_worker(ws):
    script = """function preMap(o) {
      if (o.data[0].id === 2) 'x'.repeat(2e8).split('')
      return o.data.map(data => ({ data })) }"""
    flow = linear({"pageSize": 1}, into("dst", hooks={"preMap": "s.preMap"}))
    run = define(ws, flow, script).run("f", rows(3))
    assert [list(run.trace(key).outcome) for key in (2, 3)] == [["passed", "failed"], ["passed"] * 3]
    assert "Record" not in repr(run.trace(3))


def test_the_timeline_masks_credentials_and_the_frame_keeps_them(ws):
    script = "const transform = ({ record }) => ({ id: 1, password: 'new-secret', copy: record.password })"
    way = (
        define(ws, linear({"transform": "s.transform"}), script)
        .run("f", [{"id": 1, "password": 'old"secret'}])
        .trace(1)
    )
    assert "secret" not in repr(way) + way._repr_html_()
    assert "changed password" in repr(way) and way.record[1]["copy"] == 'old"secret'


def test_a_childs_own_key_shows_that_child_alone(ws):
    step = into("dst", oneToMany=True, pathToMany="lines", traceKeyTemplate="{{record.sku}}")
    order = {"id": 1, "lines": [{"sku": "A"}, {"sku": "B"}]}
    run = define(ws, linear(None, step)).run("f", [order], responses={"dst": refusing("B")})
    child = run.trace(run.errors["trace_key"][0])
    assert list(child.stage) == ["read", "oneToMany", "traceKey", "submit"] and child.record[1]["sku"] == "B"
    assert "Child 2 of 2" in repr(run.trace(1))


def answering(*statuses):
    """A responder that gives these statuses in turn, and then accepts."""
    waiting = list(statuses)
    return lambda _: Response(waiting.pop(0)) if waiting else {}


def test_a_record_is_followed_through_its_automatic_retries(ws):
    way = define(ws, linear(None, "dst", "last")).run("f", rows(1), {"dst": answering(503, 503)}).trace(1)
    assert [line for line in lines_of(way) if "·" in line or "retry" in line] == [
        "src · read passed",
        "dst · submit failed",
        "Automatic retry 1",
        "│ dst · submit failed",
        "Automatic retry 2",
        "│ dst · submit passed",
        "│ last · submit passed",
    ]
    assert list(way.outcome) == ["passed", "failed", "failed", "passed", "passed"]


def test_of_two_equal_records_only_the_retried_one_shows_a_retry(ws):
    run = define(ws, linear()).run("f", rows(1) * 2, {"dst": answering(422, 503)})
    _, first, second = repr(run.trace(1)).split("Record ")
    assert ("Automatic retry" in first, "Automatic retry" in second) == (False, True)


def test_a_retry_is_found_from_a_childs_key_and_from_any_row_of_a_group(ws):
    step = into("dst", oneToMany=True, pathToMany="lines", traceKeyTemplate="{{record.sku}}")
    order = {"id": 1, "lines": [{"sku": "A"}, {"sku": "B"}]}
    run = define(ws, linear(None, step)).run("f", [order], {"dst": answering(503, 503)})
    sent = run.trace("B").query("stage == 'submit'")
    assert [(row.record["sku"], row.outcome) for row in sent.itertuples()] == [("B", "failed"), ("B", "passed")]
    assert [line for line in lines_of(run.retries[0].trace(1)) if line[0] != "│"] == [
        "Retried child 1 of 2",
        "Retried child 2 of 2",
    ]

    define(ws, linear({"groupByFields": ["k"]}))
    run = ws.run("f", [{"id": 1, "k": 1}, {"id": 2, "k": 1}], {"dst": answering(503)})
    assert list(run.trace(2).outcome)[-2:] == ["failed", "passed"]


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ("{ errors: [], statusCode: 200 }", "Refused with status 409, which postSubmit overruled."),
        ("{ errors: [], ignored: true }", "Refused with status 409, which postSubmit overruled."),
        ("{ errors: [{ code: 'a', message: 'b' }] }", "That is the error as postSubmit reworded it."),
        ("{}", "The response passed, and the record stays failed."),
    ],
)
def test_what_postsubmit_made_of_a_refusal_is_said(ws, change, said):
    script = f"const postSubmit = o => o.responseData.map(each => ({{ ...each, ...{change} }}))"
    define(ws, linear(None, into("dst", hooks={"postSubmit": "s.postSubmit"})), script)
    run = ws.run("f", rows(2), {"dst": answering(409)})
    assert said in lines_of(run.trace(1)) and said not in lines_of(run.trace(2))


def test_a_lone_child_that_is_no_record_fails_before_its_record_goes_on(ws):
    way = define(ws, CHILDREN).run("f", [{"id": 1, "lines": [7]}]).trace(1)
    assert way[["stage", "outcome"]].values.tolist()[1:] == [["oneToMany", "failed"], ["submit", "passed"]]
