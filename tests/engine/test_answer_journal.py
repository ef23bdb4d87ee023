"""Functions are called between checkpoints, and a replay after a lost worker still calls none twice."""

import json
from contextlib import suppress

import pandas as pd
import psutil
import pytest

from celigo_nb import CeligoError, Lookup, Response, Workspace
from celigo_nb.engine import process
from celigo_nb.engine.pool import WorkerPool
from tests.support.flows import assert_balanced, define, ids, into, linear, rows

HOOKED = linear({"pageSize": 5}, into("dst", hooks={"preMap": "s.preMap"}))


class Destination:
    """Keeps what it gets. At the nth record of `kills` it kills the worker, and at `interrupt` it raises."""

    def __init__(self, kills=(), interrupt=None):
        self.seen, self._kills, self._interrupt = [], kills, interrupt

    def __call__(self, record):
        self.seen.append(record)
        for child in psutil.Process().children() if len(self.seen) in self._kills else ():
            with suppress(psutil.Error):
                if "celigo_nb.engine.worker" in child.cmdline():
                    child.kill()
        if len(self.seen) == self._interrupt:
            raise KeyboardInterrupt
        return {"id": len(self.seen)}


def stamping(value, top=""):
    return f"{top}\nfunction preMap(o) {{ return o.data.map(r => ({{ data: {{ ...r, n: {value} }} }})) }}"


@pytest.fixture(scope="module")
def pool():
    yield (made := WorkerPool())
    made.close()


@pytest.mark.parametrize(
    ("value", "repeatable"),
    [
        ("Math.round(r.total)", True),
        ("new Date(r.at).toISOString() + Date.parse(r.at) + (r instanceof Date)", True),
        ("new Date()", False),
        ("new Date(...r.parts)", False),
        ("Date()", False),
        ("Date.now()", False),
        ("Math['random']()", False),
        ("Math[r.name]()", False),
        ("(({ random }) => random())(Math)", False),
        ("new Intl.DateTimeFormat().format()", False),
        ("(calls = 1)", False),
        ("this.calls", False),
        ("Promise.resolve()", False),
        ("(async () => 1)()", False),
        ("eval(r.code)", False),
        ("(Array.prototype.calls = 1)", False),
    ],
)
def test_which_scripts_a_replay_can_repeat(pool, value, repeatable):
    assert pool.inspect("s", stamping(value)).repeatable is repeatable


@pytest.mark.parametrize(
    "script",
    [stamping("r.id * 2"), stamping("Math.random()"), stamping("Date.now()"), stamping("++calls", "let calls = 0")],
    ids=["steady", "chance", "clock", "state"],
)
@pytest.mark.parametrize("interrupt", [None, 48])
def test_the_trace_holds_what_the_responder_got(ws, script, interrupt):
    got = Destination(kills=[33], interrupt=interrupt)
    with suppress(KeyboardInterrupt):
        define(ws, HOOKED, script).run("f", rows(60), {"dst": got})
    run = ws.last_run
    assert (run.sent(), ids(got.seen)) == (got.seen, ids(rows(interrupt or 60)))
    assert ids(run.dropped["record"]) == (list(range(46, 61)) if interrupt else [])
    assert list(run.responses("dst")["id"]) == list(range(1, 46 if interrupt else 61))
    assert_balanced(run)


@pytest.mark.parametrize("template", ['{{random "crypto" 12}}', '{{timestamp "x"}}', '{{dateFormat "x"}}'])
def test_a_template_that_varies_is_not_replayed_past_a_call(ws, template):
    mappings = [{"generate": "n", "dataType": "string", "extract": template, "status": "Active"}]
    got = Destination(kills=[23])
    run = define(ws, linear({"pageSize": 5}, into("dst", mappings=mappings))).run("f", rows(40), {"dst": got})
    assert (run.sent(), len(got.seen), all(each["n"] for each in got.seen)) == (got.seen, 40, True)


def test_lookups_and_stand_ins_are_asked_once_too(ws):
    asked, pages, got = [], [], Destination(kills=[12, 27])
    steps = [{"export": {"name": name}, "responseMapping": {name: "data[0].n"}} for name in ("table", "find")]
    data = {
        "src": rows(40),
        "table": Lookup(pd.DataFrame({"id": range(41), "n": range(41)}), "id"),
        "find": lambda record: asked.append(record["id"]) or [{"n": len(asked)}],
    }
    hooks = {"dst.preMap": lambda page: pages.append(len(page)) or page}
    define(ws, linear({"pageSize": 5}, *steps, "dst")).run("f", data, {"dst": got}, hooks=hooks)
    assert (asked, pages) == (ids(rows(40)), [5] * 8)
    assert [(each["table"], each["find"]) for each in got.seen] == [(n, n) for n in asked]


@pytest.mark.parametrize("blow", [{"kills": [1001]}, {"interrupt": 1001}, {"kills": [1000], "interrupt": 1007}])
def test_a_call_that_may_have_overtaken_a_checkpoint(ws, blow):
    got = Destination(**blow)
    with suppress(KeyboardInterrupt):
        define(ws, HOOKED, stamping("r.id")).run("f", rows(3500), {"dst": got})
    run, sent = ws.last_run, blow.get("interrupt", 3500)
    assert (run.sent(), ids(got.seen)) == (got.seen, ids(rows(sent)))
    assert ["already sent" in reason for reason in run.dropped["reason"]].count(True) == sent % 5
    assert_balanced(run)


# State that a reading of the script does not find.
HIDDEN_STATE = stamping("count(preMap)", "function count(holder) { return (holder.n = (holder.n ?? 0) + 1) }")


def test_a_replay_that_differs_after_all_stops_the_run(ws):
    got = Destination(kills=[2203])
    with pytest.raises(CeligoError, match="so that nothing is sent twice"):
        define(ws, HOOKED, HIDDEN_STATE).run("f", rows(2500), {"dst": got})
    assert (ws.last_run.status, ws.last_run.sent(), ids(got.seen)) == ("failed", got.seen, ids(rows(2205)))
    assert ws.last_run._repr_html_()
    assert "already sent" in str(ws.last_run.why(2205))


def test_what_a_retry_sent_before_its_replay_differed_needs_consent(ws):
    define(ws, HOOKED, HIDDEN_STATE).run("f", rows(2500), {"dst": lambda _: Response(422)})
    got = Destination(kills=[2203])
    with pytest.raises(CeligoError, match="so that nothing is sent twice"):
        ws.retry("f", responses={"dst": got})
    errors = ws.open_errors()
    assert set(ids(errors["retry_data"])) >= set(range(2201, 2501))
    assert set(ids(errors[~errors["needs_resend"]]["retry_data"])).isdisjoint(ids(got.seen))


@pytest.mark.parametrize("direct", [True, False])
def test_long_and_odd_texts_cross_either_way(monkeypatch, direct):
    monkeypatch.setattr(process, "_DIRECT", direct and process._DIRECT)
    records = [{"id": 1, "text": "é\n\0😀" * 60_000}, {"id": "\ud800", "text": 1.5}]
    with Workspace() as ws:
        define(ws, linear(None, into("dst", {"responseMapping": {"echo": "_json.text"}})))
        run = ws.run("f", records, {"dst": lambda record: record})
    assert json.dumps([each["echo"] for each in run.output()]) == json.dumps([each["text"] for each in records])
    assert list(run.sent()) == records


@pytest.mark.parametrize(
    "body", [{"id": 7, "ok": True, "no": None}, {"id": "\ud800", "2": ""}, {"id": 2**53}, {"_id": 1}]
)
def test_a_bare_body_counts_as_a_response_with_it(ws, body):
    script = "const after = o => (console.log(JSON.stringify(o.responseData)), o.responseData)"
    define(ws, linear(None, into("dst", hooks={"postSubmit": "s.after"})), script)
    bare, whole = (ws.run("f", rows(1), {"dst": lambda _, given=each: given}) for each in (body, Response(200, body)))
    assert list(bare.logs["message"]) == list(whole.logs["message"]) != []
    assert [list(bare.responses("dst").iloc[0])] == [list(whole.responses("dst").iloc[0])]
