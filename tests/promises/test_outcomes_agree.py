"""Over random flows, `run.outcomes` says what each record's own timeline says, and what the destinations counted."""

import os
import random

import pandas as pd
import pytest

from celigo_nb import Response
from celigo_nb.trace.outcomes import OUTCOMES
from tests.promises.test_accounting import interrupted
from tests.support.flows import define
from tests.support.random_flows import SCRIPT, find_some, random_flow, random_records

SEEDS = range(25 * int(os.environ.get("FUZZ_SCALE", "1")))


def prepared(ws, pick):
    """A random flow, and a run of it on 14 rows with keys of their own and repeated labels."""
    flow, sources, imports, lookups = random_flow(pick)
    some = (random_records(pick) or [{"n": 2}]) * 14
    frame = pd.DataFrame([record | {"id": 1000 + n} for n, record in enumerate(some[:14])], index=[3, 1] * 7)
    data = dict.fromkeys(sources, ()) | {sources[0]: frame} | dict.fromkeys(lookups, find_some)
    define(ws, flow, SCRIPT)
    return sources, imports, data


def own_rows(run, sources):
    return run.outcomes.loc[sources[0]] if len(sources) > 1 else run.outcomes


@pytest.mark.parametrize("seed", SEEDS)
def test_an_outcome_is_in_the_records_timeline(ws, seed):
    pick = random.Random(seed)
    sources, imports, data = prepared(ws, pick)
    accepted = []

    def respond(record):
        if pick.random() < 0.15:
            return Response(422)
        accepted.append(record)
        return {"id": "x", "ok": True}

    run = ws.run("f", data, dict.fromkeys(imports, respond))
    found = own_rows(run, sources)
    assert list(found.index) == [3, 1] * 7 and set(found["outcome"]) <= {*OUTCOMES, "unread"}
    found = found[found["outcome"] != "unread"]
    assert len(found) == len(run.stage(sources[0], "read").input)
    for row in found.drop_duplicates("trace_key", keep=False).itertuples():
        way = run.trace(row.trace_key)
        seen = set(way[(way["step"] == row.step) & (way["stage"] == row.stage)]["outcome"])
        assert (row.outcome == "failed") == ("failed" in set(way["outcome"])), row
        assert seen and (row.outcome == "passed" or row.outcome.replace("delivered", "passed") in seen), row
    if not (run.stages["stage"] == "postSubmit").any():
        assert accepted or "delivered" not in set(found["outcome"])


@pytest.mark.parametrize("seed", SEEDS[::2])
def test_an_interrupted_run_has_every_row(ws, monkeypatch, seed):
    pick = random.Random(seed)
    sources, _, data = prepared(ws, pick)
    whole, run = interrupted(ws, monkeypatch, pick, lambda: ws.run("f", data))
    for ended, cut in zip(own_rows(whole, sources).itertuples(), own_rows(run, sources).itertuples(), strict=True):
        assert cut.outcome in (ended.outcome, "dropped", "delivered", "unread", "failed"), (ended, cut)


@pytest.mark.parametrize("seed", SEEDS[::5])
def test_the_delivered_are_those_that_a_flaky_destination_holds(ws, seed):
    pick, held = random.Random(seed), set()

    def respond(child):
        status = pick.choice([200, 200, 200, 503, 503, 422])
        held.update([(child["_PARENT"]["n"], child["k"])] * (status == 200))
        return Response(status)

    define(
        ws,
        "{pageGenerators: [export: {name: a}], pageProcessors: [import: {name: b, oneToMany: true, pathToMany: kids}]}",
    )
    data = [{"id": pick.randrange(4), "n": n, "kids": [{"k": 0}, {"k": 1}]} for n in range(30)]
    found = ws.run("f", data, {"b": respond}).outcomes
    assert list(found["outcome"]) == ["delivered" if {(n, 0), (n, 1)} <= held else "failed" for n in range(30)]
