import json

import msgspec
import pytest

from celigo_nb import CeligoError
from celigo_nb.workspace.routing import evaluator
from celigo_nb.workspace.routing.widget import Answers
from tests.support.flows import define, ids, into, linear

FLOW = """
pageGenerators: [{export: {name: shop}}]
routers:
  - id: channel
    routeRecordsTo: first_matching_branch
    routeRecordsUsing: input_filters
    branches:
      - name: Big
        inputFilter: total >= 80
        colour: red
        nextRouterId: after
        pageProcessors: [{import: {name: erp}}]
      - name: Web
        inputFilter: via == "web"
        pageProcessors: [{import: {name: store}}]
  - id: after
    branches: [{pageProcessors: [{import: {name: mail}}]}]
"""
ORDERS = [
    {"id": n, "total": n * 10, "via": "web" if n % 2 else "till", "at": "soon" if n in (2, 9) else "2024-05-01"}
    for n in range(1, 11)
]


@pytest.fixture
def lab(ws):
    return ws.route(define(ws, FLOW).run("f", ORDERS))


def counts(lab):
    return lab.counts["records"].to_dict()


def assert_a_run_agrees(ws, lab):
    applied = lab.apply()
    documents = ws.documents()
    for cell, redefine in [(applied.script_cell, ws.define_script), (applied.cell, ws.define_flow)]:
        if cell:
            line, _, body = cell.partition("\n")
            redefine(line.split(" ", 1)[1], body)
    assert ws.documents() == documents
    assert json.loads(applied.json) == documents["flows"][0]
    run = ws.run("f", ORDERS)
    routes = dict(zip(run.routes["branch"], run.routes["records"], strict=True))
    taken = {name: routes[name] for name in lab.branches}
    assert counts(lab) == taken | {"(unrouted)": len(run.dropped), "(failed)": len(run.errors)}
    return run


def test_it_opens_on_the_router_as_it_ran(lab):
    assert lab.branches == {"Big": "total >= 80", "Web": 'via == "web"'}
    assert counts(lab) == lab.counts["in_run"].to_dict() == {"Big": 3, "Web": 4, "(unrouted)": 3, "(failed)": 0}
    assert lab.overlaps.to_numpy().tolist() == [["Big", "Web", 1]]
    assert ids(lab.records("(unrouted)")) == [2, 4, 6]
    assert "till" not in str(lab._repr_mimebundle_())


@pytest.mark.parametrize(("all_matching", "failed"), [(False, [2]), (True, [2, 9])])
def test_a_rule_fails_only_the_records_that_reach_it(ws, lab, all_matching, failed):
    lab.set_branches({"Web": 'via == "web"', "Late": 'at > "2024-01-01" and total < 70', "Big": "total >= 80"})
    lab.set_mode(all_matching=all_matching)
    assert ids(lab.records("(failed)")) == failed
    assert ids(assert_a_run_agrees(ws, lab).sent("Late")) == ids(lab.records("Late"))


def test_a_branch_keeps_what_the_lab_does_not_edit(ws, lab):
    before = ws.documents()["flows"][0]["routers"][0]["branches"][0]
    lab.rename("Big", "Large")
    lab.set_branches({"Web": ["equals", ["string", ["extract", "via"]], "web"], "Large": "total >= 80"})
    assert_a_run_agrees(ws, lab)
    assert ws.documents()["flows"][0]["routers"][0]["branches"][1] == before | {"name": "Large"}


def test_a_removed_branch_is_reported_and_can_come_back(ws, lab):
    documents, branches = ws.documents(), lab.branches
    lab.set_branches({"Big": "total >= 80"})
    assert "It led to: store" in repr(lab)
    assert_a_run_agrees(ws, lab)
    assert "store" not in ws.names("imports")
    lab.set_branches(branches)
    assert_a_run_agrees(ws, lab)
    assert ws.documents()["flows"] == documents["flows"]


def test_a_branch_comes_back_with_its_steps_beside_a_name_that_is_used_again(ws, lab):
    lab.rename("Big", "Large")
    lab.set_branches({"Large": "total >= 80"})
    lab.set_branches({"Large": "total >= 80", "Web": 'via == "web"', "Big": None})
    run = assert_a_run_agrees(ws, lab)
    assert [ids(run.sent(step)) for step in ("erp", "store", "Big")] == [[8, 9, 10], [1, 3, 5, 7], [2, 4, 6]]


def test_only_the_changed_rule_goes_to_the_engine_and_no_binding_is_called(ws, monkeypatch):
    sent, surveys, survey = [], [], evaluator.try_branches
    lab = ws.route(define(ws, FLOW).run("f", ORDERS, {"erp": sent.append}))
    monkeypatch.setattr(evaluator, "try_branches", lambda *given: surveys.append(given) or survey(*given))
    lab.set_branches({"Web": 'via == "web"', "Big": "total >= 10"})
    lab.set_mode(all_matching=True)
    assert (len(surveys), len(sent), counts(lab)["Big"]) == (1, 3, 10)


@pytest.mark.parametrize(("step", "routers", "first_got"), [(None, 1, 7), ("second", 2, 10)])
def test_a_linear_flow_gains_a_router(ws, step, routers, first_got):
    lab = ws.route(define(ws, linear(None, "first", "second")).run("f", ORDERS), step)
    lab.set_branches({"second": "total >= 80", **lab.branches})
    run = assert_a_run_agrees(ws, lab)
    assert len(ws.documents()["flows"][0]["routers"]) == routers
    assert [len(run.sent(name)) for name in ("first", "second", "second 2")] == [first_got, 7, 3]


def test_a_script_routes_and_is_applied(ws, lab):
    lab.set_script("function pick({record}) {\n  if (record.id == 1) throw new Error('no')\n  return [record.id % 2] }")
    assert counts(lab) == {"Big": 5, "Web": 4, "(unrouted)": 0, "(failed)": 1}
    assert counts(ws.route(assert_a_run_agrees(ws, lab))) == counts(lab)


@pytest.mark.parametrize(
    ("body", "problem"), [("return [", "line 1"), ("retur", "every record"), ("for (;;);", "did not terminate")]
)
def test_a_half_typed_script_keeps_the_last_good_result(lab, body, problem):
    lab.set_script("function branching() { return [1] }")
    answers = Answers(lab._state)
    draft = msgspec.to_builtins(answers.open({}).draft) | {"script": f"function branching() {{ {body} }}"}
    result = answers.edit({"draft": draft})
    assert problem in result.script_problem
    assert [branch.now for branch in result.branches] == [0, 10]
    with pytest.raises(CeligoError, match="Nothing was applied"):
        lab.apply()


def test_it_refuses_to_apply_over_a_change(ws, lab):
    lab.apply()
    documents = define(ws, FLOW.replace("80", "90")).documents()
    with pytest.raises(CeligoError, match="flow has changed"):
        lab.apply()
    assert ws.documents() == documents


def test_a_lab_on_an_older_run_starts_from_the_flow_as_it_is(ws):
    run = define(ws, FLOW).run("f", ORDERS)
    assert define(ws, FLOW.replace("80", "100")).route(run).counts.loc["Big"].tolist() == [1, 3]
    with pytest.raises(CeligoError, match="Run the flow again"):
        define(ws, linear(None, into("x"))).route(run)


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda ws, lab: ws.route("f"), "needs a Run"),
        (lambda ws, lab: ws.route(ws.last_run, "chanel"), 'Did you mean "channel"'),
        (lambda ws, lab: ws.route(ws.run_hook("filter", "function f() { return true }", ORDERS)), "this workspace"),
        (lambda ws, lab: lab.set_condition("big", "a"), 'Did you mean "Big"'),
        (lambda ws, lab: lab.set_condition("Big", "total >"), "not a whole condition"),
        (lambda ws, lab: lab.set_condition("Big", '["equals", 1'), "not whole JSON"),
        (lambda ws, lab: lab.set_condition("Big", ["equals", 1]), "argument"),
        (lambda ws, lab: lab.set_condition("Big", 5), "not int"),
        (lambda ws, lab: lab.set_branches({}), "at least one"),
        (lambda ws, lab: lab.rename("Big", "Web"), "Another branch"),
    ],
)
def test_bad_input_is_refused_and_changes_nothing(ws, lab, misuse, message):
    before = lab.branches, counts(lab)
    with pytest.raises(CeligoError, match=message):
        misuse(ws, lab)
    assert (lab.branches, counts(lab)) == before


def test_a_router_that_no_record_reached_can_still_be_edited(ws):
    lab = ws.route(define(ws, FLOW).run("f", []))
    lab.set_condition("Big", "total > 1")
    assert set(counts(lab).values()) == {0}


@pytest.mark.parametrize(
    "step",
    [
        into("next", filter="id > 5"),
        into("next", oneToMany=True, pathToMany="lines"),
        {"lookup": {"name": "next", "http": {"method": "GET", "relativeURI": "/{{record.id}}"}}},
    ],
)
def test_a_new_router_gets_the_records_as_they_reach_its_step(ws, step):
    records = [order | {"lines": [{"n": 1}, {"n": 2}]} for order in ORDERS]
    run = define(ws, linear({"filter": "id > 2"}, "first", step)).run("f", records)
    assert ws.route(run, "next").records("Everything else") == records[2:]


def test_samples_lead_with_the_values_that_the_conditions_read(ws):
    lab = ws.route(define(ws, linear(None, "first")).run("f", [{"id": 1, "lines": [{"sku": "A"}, {"sku": "B"}]}]))
    lab.set_condition("Everything else", 'lines.length > 1 and lines[1].sku == "B" and lines.sku != "A"')
    sample = Answers(lab._state).sample({"group": [0], "offset": 0})
    assert sample.columns == ["lines.length", "lines[1].sku", "id", "lines"]
    assert [cell[0] for cell in sample.rows[0].cells[:2]] == ["2", "B"]


def test_a_source_alone_gets_its_first_router(ws):
    ws.define_flow("f", "pageGenerators: [export: {name: shop, filter: id > 1}]")
    lab = ws.route(ws.run("f", ORDERS[:4]))
    lab.set_branches({"Big": "total >= 40", "Everything else": ""})
    assert list(lab.counts["records"])[:2] == [1, 2] and "router" in repr(lab)
    lab.apply()
    assert ids(ws.run("f", ORDERS[:4]).sent("Big")) == [4]
