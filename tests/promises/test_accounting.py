"""Over random flows, no record goes unaccounted for at any stage."""

import os
import random
from itertools import cycle

import pytest

from celigo_nb.engine.driver import Driver
from celigo_nb.engine.recovery import Recovery, Setup
from tests.support.flows import assert_balanced, define, ids, into, linear, rows
from tests.support.random_flows import SCRIPT, find_some, random_flow, random_records, refuse_some


@pytest.mark.parametrize("seed", range(150))
def test_every_stage_balances(ws, seed):
    pick = random.Random(seed)
    flow, sources, imports, lookups = random_flow(pick)
    data = {name: random_records(pick) for name in sources} | dict.fromkeys(lookups, find_some)
    seen = {name: [] for name in imports if pick.random() < 0.4}
    responses = {name: refuse_some(records) for name, records in seen.items()}
    run = define(ws, flow, SCRIPT).run("f", data, responses)

    assert run.status == "completed"
    assert_balanced(run)
    errors, ignored, dropped = run.errors, run.ignored, run.dropped
    for row in run.stages.itertuples():
        stage = run.stage(row.step, row.stage)

        def at(table, row=row):
            return int(((table["step"] == row.step) & (table["stage"] == row.stage)).sum())

        out = len(list(stage.output)) + row.errors + at(ignored) + at(dropped)
        assert row.errors <= at(errors) and bool(row.errors) == bool(at(errors))
        assert len(list(stage.input)) + row.added == out, row
    for name, records in seen.items():
        assert run.sent(name) == records
    for name, first in run.stages.groupby("step").first().iterrows():
        if name in imports + lookups and first["stage"] != "oneToMany":
            assert first["input"] == run.counts.loc[name, ["success", "ignored", "errors"]].sum()


@pytest.mark.parametrize("seed", range(20))
def test_what_leaves_a_step_enters_the_next(ws, seed):
    pick = random.Random(seed)
    flow, sources, imports, _ = random_flow(pick, plain=True)
    run = define(ws, flow, SCRIPT).run("f", {name: random_records(pick) for name in sources})
    arriving = [record for name in sources for record in run.output(name)]
    for name in imports:
        first = run.stages.set_index("step").loc[[name], "stage"].iloc[0]
        assert run.stage(name, first).input == arriving
        arriving = list(run.output(name))


@pytest.mark.parametrize("seed", range(40))
def test_every_stage_of_a_retry_balances(ws, seed):
    pick = random.Random(seed)
    flow, sources, imports, lookups = random_flow(pick)
    data = {name: random_records(pick) for name in sources} | dict.fromkeys(lookups, find_some)
    run = define(ws, flow, SCRIPT).run("f", data, {name: refuse_some([]) for name in imports})
    before = ws.open_errors()
    assert len(before) == len(run.errors)
    lacking = before["retry_data"].isna()
    if not lacking.all():
        retried = ws.retry(run, resend=True)
        assert_balanced(retried)
        assert list(retried.counts.index) == list(run.counts.index)
        assert len(ws.open_errors()) == lacking.sum() + len(retried.errors)


def way_of(run, key):
    """Less the stages after the response, which a record that ends at that step need not have reached."""
    way = run.trace(key)
    way = way[~way["stage"].isin(["postSubmit", "responseMapping", "postResponseMap"])]
    return way[["step", "stage", "outcome"]].values.tolist()


def interrupted(ws, monkeypatch, pick, start):
    """A whole run, and one that is interrupted at a random checkpoint. There is one before each stage."""
    checkpoints, limit = [], []
    save = Driver._save

    def save_then_interrupt(driver, checkpoint):
        save(driver, checkpoint)
        checkpoints.append(checkpoint)
        if [len(checkpoints)] == limit:
            raise KeyboardInterrupt

    monkeypatch.setattr(Recovery, "setup", lambda self, state, turn: Setup(self._plan, state, [], True, turn))
    monkeypatch.setattr(Driver, "_save", save_then_interrupt)
    whole = start()
    limit.append(len(checkpoints) + pick.randint(1, len(checkpoints)))
    with pytest.raises(KeyboardInterrupt):
        start()
    return whole, ws.last_run


@pytest.mark.parametrize("seed", range(30 * int(os.environ.get("FUZZ_SCALE", "1"))))
def test_an_interrupted_record_either_went_its_whole_way_or_is_in_flight(ws, monkeypatch, seed):
    pick = random.Random(seed)
    flow, _, imports, lookups = random_flow(pick)
    # One plain source, so that every record reaches the steps, under a key of its own.
    flow["pageGenerators"] = [{"export": {"name": "src", "pageSize": 8}}]
    records = [record | {"id": number} for number, record in zip(range(16), cycle(random_records(pick) or [{"n": 2}]))]
    data = {"src": records} | dict.fromkeys(lookups, find_some)
    define(ws, flow, SCRIPT)
    whole, run = interrupted(ws, monkeypatch, pick, lambda: ws.run("f", data, {n: refuse_some([]) for n in imports}))

    assert_balanced(run)
    in_flight = run.dropped[run.dropped["reason"].str.startswith("in flight")]
    assert len(run.stage("src", "read").input) == len(records)
    for key in map(str, ids(records)):
        if key not in set(in_flight["trace_key"]):
            assert way_of(run, key) == way_of(whole, key), key
    for name in run.counts.index.intersection(lookups):
        assert run.counts.loc[name, "ignored"] <= whole.counts.loc[name, "ignored"]


SKIPPING = """
const second = (o, element) => o.data.map(data => data.id === 2 ? element : { data })
const skip = o => second(o, {})
const fail = o => second(o, { errors: [{ code: 'no', message: 'refused' }] })
"""
PROCEED = {"proceedOnFailure": True}


@pytest.mark.parametrize(
    ("step", "in_flight"),
    [
        (into("a", hooks={"preMap": "s.skip"}), [1, 2, 3]),
        (into("a", filter="id != 2"), [1, 2, 3]),
        (into("a", PROCEED, hooks={"preMap": "s.fail"}), [1, 2, 3]),
        (into("a", hooks={"preMap": "s.fail"}), [1, 3]),
        ({"lookup": {"name": "a", "inputFilter": "id != 2"}}, [1, 2, 3]),
    ],
)
def test_a_record_that_would_have_gone_past_the_interrupted_step_is_in_flight(ws, step, in_flight):
    def interrupt(_):
        raise KeyboardInterrupt

    data, responses = ({"a": interrupt}, {}) if "lookup" in step else ({}, {"a": interrupt})
    with pytest.raises(KeyboardInterrupt):
        define(ws, linear(None, step, "next"), SKIPPING).run("f", {"src": rows(3), **data}, responses)
    run = ws.last_run
    assert sorted(ids(run.dropped["record"])) == in_flight
    assert [*run.ignored["trace_key"], *run.errors["trace_key"]] == ["2"]
    assert ("in flight" in repr(run.why(2))) == (2 in in_flight)
    assert_balanced(run)


@pytest.mark.parametrize("seed", range(12))
def test_open_errors_are_the_runs_errors_however_they_fall_into_segments(ws, monkeypatch, seed):
    monkeypatch.setattr("celigo_nb.workspace.retries.gathering.PACK_SIZE", 3)
    monkeypatch.setattr("celigo_nb.engine.feed._BATCH_ROWS", 4)
    pick = random.Random(seed)
    flow, sources, imports, lookups = random_flow(pick)
    data = {name: random_records(pick) for name in sources} | dict.fromkeys(lookups, find_some)
    define(ws, flow | {"autoResolveMatchingTraceKeys": False}, SCRIPT)
    runs = [ws.run("f", data, {name: refuse_some([]) for name in imports}) for _ in range(2)]
    errors, said = ws.open_errors(), ["step", "stage", "code", "message", "trace_key"]
    assert list(errors["error_id"]) == list(range(1, len(errors) + 1))
    for number, run in enumerate(runs, 1):
        assert sorted(errors[errors["run"] == number][said].values.tolist()) == sorted(run.errors[said].values.tolist())
