"""The memory budget that all traces share."""

import errno
import gc
import os
import pickle
import random
import weakref
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import psutil
import pytest

import celigo_nb
from celigo_nb import CeligoError
from celigo_nb.trace.storage import memory
from celigo_nb.trace.storage.memory import StoredBytes, TraceMemory
from tests.support.flows import counts, define, into, linear, rows

SCRIPT = """function preMap(o) {
  console.log('page', o.data[0].id)
  return o.data.map(r => r.id % 100 ? { data: { ...r, n: 1 } } : { errors: ['round'] })
}"""
FLOW = linear({"filter": "id > 20"}, into("dst", hooks={"preMap": "s.preMap"}))


@pytest.fixture
def held(monkeypatch):
    """A budget apart from that of the other tests' runs."""
    monkeypatch.setattr(memory, "trace_memory", own := TraceMemory())
    return own


def blob(number, size=1000):
    return random.Random(number).randbytes(size)


def reading_of(run):
    tables = [run.stages, run.errors, run.ignored, run.logs, run.findings, run.trace(2500), run.sent().page(7).df]
    return [table.to_dict() for table in tables], list(run.sent()), run.sent()[-1], repr(run), str(run.why(300))


def test_a_spilled_run_reads_as_before(ws, held, tmp_path):
    run = define(ws, FLOW, SCRIPT).run("f", rows(3000), {"dst": lambda record: {"id": record["id"]}})
    before, errors, case = reading_of(run), ws.open_errors(), run.pin(tmp_path / "case.json").read_text()
    size = held.in_memory
    held.budget = 0
    assert (held.in_memory, held.on_disk) == (0, size)
    assert reading_of(run) == before and ws.open_errors().equals(errors)
    assert run.pin(tmp_path / "case.json").read_text() == case
    assert pickle.loads(pickle.dumps(run.sent())) == before[1]
    assert counts(ws.retry(run, keys=[200], edit=lambda _: {"id": 1}), "dst") == (1, 0, 0)


def test_the_run_in_progress_keeps_to_the_budget(ws, held):
    held.budget, seen = 20_000, []

    def responder(record):
        seen.append((held.in_memory, held.on_disk))

    run = define(ws, linear({"pageSize": 100})).run("f", rows(2000), {"dst": responder})
    assert max(in_memory for in_memory, _ in seen) <= 20_000 < seen[-1][1]
    assert list(run.sent()) == rows(2000)


def test_a_run_does_not_keep_its_data_and_gives_its_space_back(ws, held):
    held.budget, frame = 0, pd.DataFrame(rows(100))
    run, given = define(ws, linear()).run("f", frame), weakref.ref(frame)
    del frame
    gc.collect()
    assert given() is None and run.sent()[0] == {"id": 1} and held.on_disk > 0
    run = ws.last_run = None
    gc.collect()
    assert held.on_disk == 0


def test_api_calls_are_packed_as_they_come(ws, held):
    script = """import { state } from 'integrator-api'
    function transform({ record }) {
      state.putForResource({ type: 'flows', _id: 'f', key: 'last', value: record })
      return record
    }"""
    held.budget = 0
    run = define(ws, linear({"transform": "s.transform"}), script).run("f", rows(250))
    assert [options["value"] for options in run.api_calls["options"]] == rows(250)
    assert not run._state.trace.api_calls.recent


def test_the_oldest_move_first_and_share_one_descriptor(held):
    held.budget, descriptors = 2500, psutil.Process().num_fds()
    kept = [StoredBytes(blob(number)) for number in range(300)]
    assert [isinstance(each.home, bytes) for each in kept] == [False] * 298 + [True] * 2
    assert psutil.Process().num_fds() <= descriptors + 1
    del kept[:200]
    assert held.on_disk <= 2 * 98 * 1000
    assert [each.read() for each in kept] == [blob(number) for number in range(200, 300)]
    assert kept[0].read(10, 20) == blob(200)[10:20]
    kept.clear()
    assert psutil.Process().num_fds() <= descriptors


def test_a_full_disk_loses_nothing(held, monkeypatch):
    held.budget, write = 0, os.write

    def write_half(descriptor, data):
        if len(data) < 1000:
            raise OSError(errno.ENOSPC, "No space left on device")
        return write(descriptor, data[:500])

    kept = [StoredBytes(blob(number)) for number in range(10)]
    with monkeypatch.context() as full:
        full.setattr(os, "write", write_half)
        kept += [StoredBytes(blob(number)) for number in range(10, 13)]
        del kept[:8]
        assert held.in_memory == 3000 and "No space left" in repr(held)
        assert [each.read() for each in kept] == [blob(number) for number in range(8, 13)]
    assert held.in_memory == 0 and "No space left" not in repr(held)
    assert [each.read() for each in kept] == [blob(number) for number in range(8, 13)]


def test_threads_read_while_others_spill_and_let_go(held):
    held.budget = 5000

    def churn(seed):
        kept = []
        for number in range(seed, seed + 200):
            kept = [*kept[-7:], (blob(number), StoredBytes(blob(number)))]
            assert all(data == each.read() for data, each in kept)

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(churn, range(0, 4000, 1000)))
    assert (held.in_memory, held.on_disk) == (0, 0)


@pytest.mark.parametrize("budget", [-1, "1 GB", None, True, float("nan")])
def test_a_budget_is_a_number_of_bytes(budget):
    with pytest.raises(CeligoError, match="number of bytes"):
        celigo_nb.trace_memory.budget = budget
    assert celigo_nb.trace_memory.budget == 128 * 1024**2
