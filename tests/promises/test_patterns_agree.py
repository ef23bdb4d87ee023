"""What the search predicts of a clause is what a filter keeps, and a pattern's counts are those of the run."""

import os
import random

import numpy as np
import pytest

from celigo_nb import Response
from celigo_nb.data.patterns.candidates import families_of
from celigo_nb.data.patterns.clauses import Part
from tests.support.flows import define, ids, linear
from tests.support.random_flows import SCRIPT, find_some, random_flow, random_records

SEEDS = range(6 * int(os.environ.get("FUZZ_SCALE", "1")))
NAMES = ["a.b", "a b", 'say "x"', "__proto__", "名前", "in", "0", "length", "it's"]
POOLS = [
    [0, 1, -3, 2.5, 1e21, 12, None, "", "7", "1,200", "n/a"],
    [True, False, None],
    ["2026-01-05", "2026-02-01T10:00:00+02:00", "2026-03-09 08:30", None],
    ["2026-01-05", "2026-02-01", "2026-03-09", "", "soon"],
    ["A-1", "A-2", "B-1", " b", 'q"', "é", "x@y.z", "u@y.z", "it's", "back\\slash", "long " * 9, None, 5],
    [[], [1, 12], [{"k": 1}, {"k": -12}], [{"k": "it's"}], ["a"], None],
]


@pytest.mark.parametrize("seed", SEEDS)
def test_a_clause_keeps_what_the_search_predicts(ws, seed):
    pick = random.Random(seed)
    pools = dict(zip(pick.sample(NAMES, len(POOLS)), POOLS, strict=True))
    data = [{"id": n} | {k: pick.choice(pool) for k, pool in pools.items() if pick.random() < 0.9} for n in range(90)]
    records = define(ws, linear()).run("f", data).output("src")
    part = Part(np.ones(90, bool), np.array([pick.random() < 0.3 for _ in data]))
    found = list(filter(None, (family.best(part) for family in families_of(data))))
    assert len(found) > 10
    for clause in found:
        assert ids(records.where(clause.text)) == np.flatnonzero(clause.keeps).tolist(), clause.text


@pytest.mark.parametrize("seed", SEEDS)
def test_over_random_flows_no_pattern_claims_more_than_there_is(ws, seed):
    pick = random.Random(seed)
    flow, sources, imports, lookups = random_flow(pick)
    data = {name: random_records(pick) * 3 for name in sources} | dict.fromkeys(lookups, find_some)
    calls = []

    def respond(record):
        calls.append(record)
        return Response(422) if "1" in str(record) else {"id": "x"}

    run = define(ws, flow, SCRIPT).run("f", data, dict.fromkeys(imports, respond))
    made, most = len(calls), run.stages["input"].sum()
    for outcome in ("failed", "ignored", "dropped", "delivered", "passed"):
        for step in (None, pick.choice(list(run.stages["step"]))):
            found = run.patterns(outcome, step)
            assert repr(found) and all(0 < row.records <= most - row.others for row in found.itertuples())
    assert len(calls) == made
