"""Over random flows, no record goes unaccounted for at any stage."""

import random

import pytest
from flows import assert_balanced, define
from random_flows import SCRIPT, find_some, random_flow, random_records, refuse_some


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
