"""A replay gives what the run gave: instrumenting changes no result, and every hook gets the run's own options."""

import os
import random

import pytest

from tests.support.flows import define, rows
from tests.support.random_flows import SCRIPT, find_some, random_flow, random_records, refuse_some
from tests.support.random_scripts import random_script

SEEDS = range(12 * int(os.environ.get("FUZZ_SCALE", "1")))


def differs(report):
    return "differs from the run" in " ".join(repr(report).split())


@pytest.mark.parametrize("seed", SEEDS)
def test_instrumenting_changes_no_result(ws, seed):
    run = ws.run_hook("preMap", random_script(random.Random(seed)), rows(4), page_size=2)
    assert len(run.sent()) == 4
    debug = run.debug(4)
    assert not differs(debug) and not differs(run.coverage())
    # The last thing that the record's turn returned is what the run sent.
    returned = debug.values.query("name == 'return' and trace_key == '4'")["value"].iloc[-1]
    assert returned["data"]["seen"][:50] == run.sent()[3]["seen"][:50]


@pytest.mark.parametrize("seed", SEEDS)
def test_every_hook_of_a_flow_replays_as_it_ran(ws, seed):
    pick = random.Random(seed)
    flow, sources, imports, lookups = random_flow(pick)
    data = {name: random_records(pick) for name in sources} | dict.fromkeys(lookups, find_some)
    seen = []
    run = define(ws, flow, SCRIPT).run("f", data, {name: refuse_some(seen) for name in imports})
    answered = len(seen)
    assert not differs(run.coverage())
    for error in run.errors.query("code == 'script_error'").head(2).itertuples():
        debug = run.debug(error.trace_key, error.step, error.stage)
        # Of several records with this key, the first may have failed in another way.
        assert (debug.error or "failed this record" in repr(debug)) and not differs(debug)
    assert len(seen) == answered
