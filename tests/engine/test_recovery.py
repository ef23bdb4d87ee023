"""A script that hangs, crashes or hoards memory costs its page, and nothing else."""

import os
import subprocess
import sys
import textwrap
import threading
import time
from _thread import interrupt_main

import psutil
import pytest

from celigo_nb import CeligoError, Workspace
from tests.support.flows import assert_balanced, codes, counts, define, ids, into, linear, rows
from tests.support.timing import SHORT_LIMIT, wait_until, wait_until_spinning

TIMEOUT = "script did not terminate within time limit"


def workers():
    children = psutil.Process().children()
    return [each for each in children if each.status() != "zombie" and "celigo_nb.engine.worker" in each.cmdline()]


def has_ended(process):
    try:
        return process.status() == "zombie"
    except psutil.NoSuchProcess:
        return True


def recording(seen):
    return lambda record: seen.append(record) or {}


@pytest.mark.parametrize(
    ("trouble", "message"),
    [
        ("for (;;) {}", TIMEOUT),
        ("Promise.resolve().then(() => { for (;;) {} })", TIMEOUT),
        ("o.data[0] = { toJSON() { for (;;) {} } }", TIMEOUT),
        ("Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0)", TIMEOUT),
    ],
)
def test_trouble_costs_one_page(ws, trouble, message):
    script = f"""function preMap(o) {{
      const wrap = () => [{{ data: o.data[0] }}, {{ data: o.data[1] }}]
      if (o.data[0].id === 3) {{ {trouble} }}
      return wrap() }}"""
    ws.time_limit, first = SHORT_LIMIT, []
    define(ws, linear({"pageSize": 2}, "first", into("dst", hooks={"preMap": "s.preMap"})), script)
    run = ws.run("f", rows(6), {"first": recording(first)})
    assert (ids(first), ids(run.sent("dst")), ids(run.errors["retry_data"])) == (
        [1, 2, 3, 4, 5, 6],
        [1, 2, 5, 6],
        [3, 4],
    )
    assert message in run.errors["message"][0]
    assert_balanced(run)


def test_the_memory_limit_can_be_set(ws):
    script = """function preMap(o) {
      if (o.data[0].id === 2) {
        const held = new Uint8Array(3e8).fill(1), end = Date.now() + MILLISECONDS
        while (Date.now() < end) held[0]++ }
      return [{ data: o.data[0] }] }"""
    flow = linear({"pageSize": 1}, into("dst", hooks={"preMap": "s.preMap"}))
    ws.time_limit = 60
    assert define(ws, flow, script.replace("MILLISECONDS", "300")).run("f", rows(3)).errors.empty
    ws.memory_limit = 200 * 1024**2
    define(ws, flow, script.replace("MILLISECONDS", "Infinity"))
    assert list(ws.run("f", rows(3)).errors["message"]) == ["script exceeded the memory limit of 200 MB"]


@pytest.mark.parametrize("limits", [{"time_limit": 0}, {"time_limit": "5"}, {"memory_limit": 512}])
def test_senseless_limits_are_refused(limits):
    with pytest.raises(CeligoError, match=next(iter(limits))):
        Workspace(**limits)


@pytest.mark.parametrize(("hanging", "status", "read"), [([2, 3, 5, 6], "completed", 8), ([2, 3, 4], "failed", 4)])
@pytest.mark.parametrize("flow", [{"transform": "s.transform"}, {"hooks": {"preSavePage": "s.preSavePage"}}])
def test_three_pages_in_a_row_end_the_run(ws, flow, hanging, status, read):
    script = f"""const check = record => {{ while ({hanging}.includes(record.id)); }}
    function transform(o) {{ check(o.record); return o.record }}
    function preSavePage(o) {{ check(o.data[0]); return o }}"""
    ws.time_limit = SHORT_LIMIT
    run = define(ws, linear({"pageSize": 1, **flow}), script).run("f", rows(8))
    assert (run.status, ids(run.errors["retry_data"]), len(run.stage("src", "read").output)) == (status, hanging, read)
    assert_balanced(run)


def test_a_script_that_hangs_while_loading_fails_its_pages(ws):
    ws.time_limit = SHORT_LIMIT
    run = define(ws, linear({"filter": "s.filter"}), "for (;;) {}\nfunction filter() {}").run("f", rows(2))
    assert list(run.errors["message"]) == [TIMEOUT] * 2


@pytest.mark.parametrize(("state", "reported"), [("let seen = 0", True), ("seen = 0", True), ("const A = 1", False)])
def test_a_restart_is_reported_if_it_resets_variables(ws, state, reported):
    ws.time_limit = SHORT_LIMIT
    script = f"{state}\nfunction filter(o) {{ while (o.record.id === 2); return true }}"
    run = define(ws, linear({"pageSize": 1, "filter": "s.filter"}), script).run("f", rows(3))
    assert ("script-state-reset" in codes(run)) == reported


def test_sent_is_what_the_responder_saw_even_if_a_replay_would_differ(ws):
    script = """const preMap = o => o.data.map(r => Math.random() < 0.3 ? {} : { data: { ...r, n: Math.random() } })
    function postSubmit(o) { while (o.preMapData.some(r => r.id > 20 && r.id <= 40)); return o.responseData }"""
    ws.time_limit, seen = SHORT_LIMIT, []
    define(ws, linear(None, into("dst", hooks={"preMap": "s.preMap", "postSubmit": "s.postSubmit"})), script)
    run = ws.run("f", rows(60), {"dst": recording(seen)})
    assert run.sent() == seen
    assert len(set(ids(seen))) == len(seen)


def test_a_worker_killed_from_outside_costs_nothing(ws):
    seen = []

    def respond(record):
        seen.append(record["id"])
        if record["id"] in (7, 30, 1500):
            for worker in workers():
                worker.kill()
        return {"id": record["id"]}

    run = define(ws, linear(None, into("dst", {"responseMapping": {"made": "id"}}))).run(
        "f", rows(2500), {"dst": respond}
    )
    assert seen == [record["made"] for record in run.output()] == list(range(1, 2501))
    assert (run.status, counts(run, "dst")) == ("completed", (2500, 0, 0))


def test_time_in_a_responder_is_outside_the_limit(ws):
    ws.time_limit = SHORT_LIMIT
    define(ws, linear(None, into("dst", hooks={"postSubmit": "s.after"})), "const after = o => o.responseData")
    assert counts(ws.run("f", rows(1), {"dst": lambda record: time.sleep(2 * SHORT_LIMIT)}), "dst") == (1, 0, 0)


def test_an_interrupt_in_a_responder_marks_what_was_in_flight(ws):
    seen = []

    def respond(record):
        seen.append(record)
        if record["id"] == 6:
            raise KeyboardInterrupt

    define(ws, linear({"pageSize": 4}))
    with pytest.raises(KeyboardInterrupt):
        ws.run("f", rows(10), {"dst": respond})
    run = ws.last_run
    assert (run.status, run.sent(), counts(run, "dst")) == ("canceled", seen, (4, 0, 0))
    assert ids(run.dropped["record"]) == [5, 6, 7, 8, 9, 10]
    assert ["already sent" in reason for reason in run.dropped["reason"]] == [True] * 2 + [False] * 4
    assert_balanced(run)
    assert ids(ws.run("f", rows(3)).sent()) == [1, 2, 3]


def test_an_interrupt_stops_a_hanging_script(ws):
    ws.time_limit = 600
    define(ws, linear(None, "first", into("dst", filter="s.hang")), "function hang() { for (;;) {} }")

    def interrupt():
        try:
            wait_until_spinning(*workers())
        finally:
            interrupt_main()

    with pytest.raises(KeyboardInterrupt):
        ws.run("f", rows(1), {"first": lambda record: threading.Thread(target=interrupt).start()})
    assert (ws.last_run.status, ids(ws.last_run.dropped["record"])) == ("canceled", [1])
    assert ids(ws.last_run.sent("first")) == [1]


def test_a_responder_can_run_another_flow(ws):
    define(ws, linear())
    run = ws.run("f", rows(2), {"dst": lambda record: {"id": len(ws.run("f", rows(record["id"])).sent())}})
    assert counts(run, "dst") == (2, 0, 0)


def test_closing_stops_the_worker_and_keeps_the_run():
    before = workers()
    with Workspace() as ws:
        run = define(ws, linear()).run("f", rows(2))
        assert len(workers()) == len(before) + 1
    assert (workers(), ids(run.sent())) == (before, [1, 2])


def test_a_busy_worker_dies_with_its_parent():
    program = """
        from celigo_nb import Workspace
        def rows():
            yield from [{}] * 1000
            print("running", flush=True)
        Workspace(time_limit=600).run_hook("filter", "function filter() { for (;;) {} }", rows())
    """
    with subprocess.Popen([sys.executable, "-c", textwrap.dedent(program)], stdout=subprocess.PIPE) as parent:
        parent.stdout.readline()
        (worker,) = psutil.Process(parent.pid).children()
        wait_until_spinning(worker)
        os.kill(parent.pid, 9)
    wait_until(lambda: has_ended(worker))
