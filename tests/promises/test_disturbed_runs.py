"""Interrupts and worker kills at any moment: nothing is lost, sent twice or left behind."""

import gc
import os
import random
import signal

import psutil
import pytest

from celigo_nb import Workspace
from tests.support.disturbances import REPEATABLE, SCRIPT, Trial, prepare, workers
from tests.support.flows import assert_balanced, define, ids, linear, rows
from tests.support.timing import wait_until

RECORDS = 20


@pytest.fixture(scope="module", params=[SCRIPT, REPEATABLE], ids=["calling-the-api", "repeatable"])
def bench(request, _warm_workspace):
    gc.collect()
    others = workers()
    with prepare(Workspace(), request.param) as ws:
        Trial(ws, RECORDS)
        yield ws, Trial(ws, RECORDS), others, psutil.Process().num_fds()


@pytest.mark.parametrize("seed", range(2 * int(os.environ.get("FUZZ_SCALE", "1"))))
@pytest.mark.parametrize("kinds", ["interrupt", "kill", "interrupt interrupt", "interrupt kill", "kill kill"])
def test_a_blow_at_a_random_moment(bench, kinds, seed):
    ws, undisturbed, others, descriptors = bench
    chance = random.Random(f"{kinds} {seed}")
    first = chance.randrange(1, undisturbed.moments * 3 // 4)
    blows = dict(zip([first, first + chance.randrange(1, 100)], kinds.split(), strict=False))
    trial = Trial(ws, RECORDS, blows, others)
    assert trial.struck
    trial.check(undisturbed)
    Trial(ws, RECORDS).check(undisturbed)
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    assert len(workers() - others) == 1
    # A dead worker's pipes are closed by its threads.
    wait_until(lambda: psutil.Process().num_fds() <= descriptors)


@pytest.mark.parametrize("count", [5, 4500])
def test_every_row_taken_from_an_iterator_is_accounted_for(ws, count):
    def source():
        yield from rows(count)
        signal.raise_signal(signal.SIGINT)

    with pytest.raises(KeyboardInterrupt):
        define(ws, linear()).run("f", source())
    run = ws.last_run
    assert sorted(ids([*run.sent(), *run.dropped["record"]])) == ids(rows(count))
    assert_balanced(run)


def test_an_interrupted_next_flow_is_kept(ws):
    define(ws, linear())
    ws.define_flow("later", "pageGenerators: [{export: {name: more}}]\npageProcessors: [{import: {name: end}}]")
    first, later = ws.documents()["flows"]
    ws.add({"flows": [first | {"_runNextFlowIds": [later["_id"]]}]})
    with pytest.raises(KeyboardInterrupt):
        ws.run("f", {"src": rows(1), "more": rows(3)}, {"end": lambda _: signal.raise_signal(signal.SIGINT)})
    assert [(each.status, ids(each.sent())) for each in ws.last_run.next] == [("canceled", [1])]
