"""On random flows and data, a Python stand-in and the JavaScript hook that does the same give the same run."""

import os
import random

import pytest

from tests.support.flows import assert_balanced, define
from tests.support.random_flows import SCRIPT, find_some, random_flow, random_records, refuse_some
from tests.support.stand_ins import PORTED_SCRIPT, random_stand_ins


def all_that_happened(run):
    """Records are compared as text, so that absence, null and the order of fields all count."""
    tables = [run.stages, run.counts, run.ignored, run.dropped, run.errors.drop(columns=["location", "stack"])]
    stages = (run.stage(row.step, row.stage) for row in run.stages.itertuples())
    return [table.to_csv() for table in tables], [list(stage.output.texts()) for stage in stages]


@pytest.mark.parametrize("seed", range(30 * int(os.environ.get("FUZZ_SCALE", "1"))))
def test_a_stand_in_and_its_port_give_the_same_run(ws, seed):
    pick = random.Random(seed)
    flow, sources, imports, lookups = random_flow(pick)
    data = {name: random_records(pick)[:40] for name in sources} | dict.fromkeys(lookups, find_some)
    hooks, ported = random_stand_ins(pick, flow)
    ws.define_script("s", SCRIPT), ws.define_script("p", PORTED_SCRIPT)

    def run(cell, **options):
        responses = {name: refuse_some([]) for name in imports[::2]}
        return define(ws, cell).run("f", data, responses, now="2026-03-01", **options)

    in_python, in_javascript = run(flow, hooks=hooks), run(ported)
    assert_balanced(in_python)
    assert all_that_happened(in_python) == all_that_happened(in_javascript)
    assert in_python.compare(in_javascript).df.empty
    assert list(in_python.findings["code"]).count("python-stand-in") == len(hooks)


@pytest.mark.parametrize("seed", range(100, 110))
def test_their_retries_are_the_same_too(ws, seed):
    pick = random.Random(seed)
    flow, sources, imports, lookups = random_flow(pick)
    data = {name: random_records(pick)[:20] for name in sources} | dict.fromkeys(lookups, find_some)
    hooks, ported = random_stand_ins(pick, flow)
    ws.define_script("s", SCRIPT), ws.define_script("p", PORTED_SCRIPT)

    def retried(cell, **options):
        ws.forget_errors()
        run = define(ws, cell).run("f", data, {name: refuse_some([]) for name in imports}, now="2026-03-01", **options)
        return all_that_happened(ws.retry(run, resend=True)) if run.errors["retry_data"].notna().any() else None

    assert retried(flow, hooks=hooks) == retried(ported)
