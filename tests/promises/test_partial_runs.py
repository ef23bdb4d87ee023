"""Over random flows, a run of a part agrees with the run of the whole."""

import random

import pytest

from celigo_nb import CeligoError
from celigo_nb.workspace.cases.file import read_case
from celigo_nb.workspace.replaying import replay
from celigo_nb.workspace.workspace import workspace_state
from tests.support.explorer import JsonAnswers, overview_of
from tests.support.flows import assert_balanced, define
from tests.support.random_flows import SCRIPT, find_some, random_flow, random_records, refuse_some


def whole_run(ws, pick, **options):
    flow, sources, imports, lookups = random_flow(pick, **options)
    found = dict.fromkeys(lookups, find_some)
    data = {name: random_records(pick) for name in sources} | found
    return define(ws, flow, SCRIPT).run("f", data), data, found, imports


@pytest.mark.parametrize("seed", range(25))
def test_a_run_from_any_step_balances_and_replays(ws, seed, tmp_path):
    pick = random.Random(seed)
    whole, _, found, imports = whole_run(ws, pick)
    start = pick.choice([each["name"] for each in overview_of(whole)["steps"] if each["kind"] != "source"])
    seen = {name: [] for name in imports}
    responses = {name: refuse_some(records) for name, records in seen.items()}
    run = ws.run("f", found | {"source0": random_records(pick)}, responses, start=start)
    assert_balanced(run)
    assert not run.counts.loc["source0"].any()
    assert {name: list(run.sent(name)) for name in seen} == seen
    assert replay(read_case(run.pin(tmp_path / "case.json")), workspace_state(ws)) == []


@pytest.mark.parametrize("seed", range(25))
def test_only_passes_the_records_with_those_keys(ws, seed):
    pick = random.Random(seed)
    whole, data, _, _ = whole_run(ws, pick)
    read = whole.stage("source0", "read").table("output")["trace_key"].tolist()
    if keys := pick.sample(read, min(len(read), 2)):
        run = ws.run("f", data, only=keys)
        assert_balanced(run)
        passed = run.stage("source0", "only").table("output")["trace_key"].tolist()
        if "group" not in set(run.stages["stage"]):
            assert passed == [each for each in run.stage("source0", "read").table("output").trace_key if each in keys]
        assert passed


@pytest.mark.parametrize("seed", range(20))
def test_the_cell_of_any_row_runs_a_record_that_entered_that_step(ws, seed):
    pick = random.Random(seed)
    whole, _, _, _ = whole_run(ws, pick)
    answers, errors = JsonAnswers(whole), len(ws.open_errors())
    rows = [
        (step, place | {"row": pick.choice(found)["row"]})
        for step in overview_of(whole)["steps"]
        for stage in step["stages"]
        for place in (
            {"slot": stage["slot"], "tab": tab} for tab in ("input", "output", "errors", "ignored", "dropped")
        )
        if (found := answers.table(place | {"offset": 0, "limit": 50})["rows"])
        if found[0]["key"]
    ]
    for step, row in pick.sample(rows, min(len(rows), 8)):
        try:
            cell = answers.rerun(row)["text"]
        except CeligoError:
            # An error that preSavePage made up belongs to no record that was read.
            assert whole._state.trace.slots[row["slot"]][1].name == "preSavePage" and step["kind"] == "source"
            continue
        again = eval(cell)
        assert_balanced(again)
        if step["kind"] != "source":
            (record,) = again.stage("given data", "read").output
            before = [each["name"] for each in overview_of(whole)["steps"] if each["name"] != step["name"]]
            assert any(record in whole.output(name) for name in before)
    assert len(ws.open_errors()) == errors
