"""Runs one flow of every kind of step, and interrupts it or kills its worker at a chosen moment.

A moment is the nth call or return in the package's own Python, so it can fall anywhere in the bookkeeping.
"""

import inspect
import os
import signal
import sys
from collections import Counter
from pathlib import Path

import psutil

import celigo_nb
from tests.support.flows import FIRST_MATCH, assert_balanced, define, ids, into, rows

PACKAGE = str(Path(celigo_nb.__file__).parent)
SCRIPT = """
import { imports } from 'integrator-api'
function preMap(o) {
  if (o.data.some(r => r.id % 8 === 0)) imports.run({ _id: o.settings.flow.audit, data: o.data })
  return o.data.map(data => (data.id % 10 === 0 ? {} : { data }))
}
const postSubmit = o => o.responseData
"""
REPEATABLE = "\n".join(line for line in SCRIPT.splitlines() if "imports" not in line)
"""With this script, responders are called between checkpoints."""
HOOKS = {"preMap": "s.preMap", "postSubmit": "s.postSubmit"}
BRANCHES = [
    {"name": "Even", "inputFilter": "id % 2 == 0", "pageProcessors": [into("even", hooks=HOOKS)]},
    {"name": "Odd", "pageProcessors": [into("odd", {"responseMapping": {"made": "id"}})]},
]
STEPS = [{"export": {"name": "find"}, "responseMapping": {"found": "data[0].n"}}, into("first")]
FLOW = {
    "settings": {"audit": "audit"},
    "pageGenerators": [{"export": {"name": "src", "pageSize": 6, "filter": "id % 13 != 0"}}],
    "routers": [
        {"id": "all", "branches": [{"name": "All", "pageProcessors": STEPS, "nextRouterId": "split"}]},
        {"id": "split", **FIRST_MATCH, "branches": BRANCHES},
    ],
}


def prepare(ws, script=SCRIPT):
    ws.add({"imports": [{"_id": "audit", "name": "audit"}]})
    define(ws, FLOW, script)
    ws.add({"flows": [{"_id": "other", "pageProcessors": [{"type": "import", "_importId": "audit"}]}]})
    return ws


def workers():
    return set(psutil.Process().children())


class Trial:
    """`blows` maps moments to "interrupt" or "kill". Workers in `spared` belong to other workspaces."""

    def __init__(self, ws, count, blows=None, spared=()):
        self._blows, self._spared = blows or {}, spared
        self.started, self.moments, self.struck, self.taken = False, 0, [], 0
        self.seen = {name: [] for name in ("find", "first", "even", "odd", "audit")}
        responders = {name: self._responder(name) for name in self.seen}
        data = {"src": self._source(count), "find": responders.pop("find")}
        ws.last_run, self.interrupted, tracer = None, False, sys.gettrace()
        try:
            # Python drops a hook that raises, so there are two: the other strikes in the clean-up.
            sys.settrace(self._on_call)
            sys.setprofile(self._on_built_in)
            ws.run("f", data, responders)
        except KeyboardInterrupt:
            self.interrupted = True
        finally:
            sys.setprofile(None)
            sys.settrace(tracer)
        self.run = ws.last_run

    def _source(self, count):
        for row in rows(count):
            self.taken += 1
            yield row

    def _responder(self, name):
        def respond(record):
            self.seen[name].append(record)
            self._strike(f"the responder {name}")
            if name == "odd" and record["id"] % 7 == 0:
                raise ValueError("refused")
            return [{"n": record["id"]}] if name == "find" else {"id": record["id"]}

        return respond

    def _on_call(self, frame, *_):
        # A generator is reported when it is closed, too, where Python swallows an interrupt.
        if not frame.f_code.co_flags & inspect.CO_GENERATOR:
            self._tick(frame)

    def _on_built_in(self, frame, event, _):
        if event == "c_return":
            self._tick(frame)

    def _tick(self, frame):
        self.started |= frame.f_code.co_qualname == "Driver.__init__"
        if self.started and frame.f_code.co_filename.startswith(PACKAGE):
            self._strike(f"{frame.f_code.co_qualname}:{frame.f_lineno}")

    def _strike(self, place):
        self.moments += 1
        if blow := self._blows.get(self.moments):
            self.struck.append((blow, place))
            if blow == "interrupt":
                os.kill(os.getpid(), signal.SIGINT)
            else:
                for worker in workers().difference(self._spared):
                    worker.kill()

    def outcome(self):
        run = self.run
        tables = (run.stages, run.errors[["step", "message"]], run.api_calls[["options", "result", "error"]])
        return run.status, self.seen, [list(run.sent(name)) for name in ("first", "even", "odd")], *map(rows_of, tables)

    def check(self, undisturbed):
        assert self.interrupted == any(blow == "interrupt" for blow, _ in self.struck), self.struck
        for seen in self.seen.values():
            assert max(Counter(ids(seen)).values(), default=1) == 1, self.struck
        if not self.interrupted:
            assert self.outcome() == undisturbed.outcome(), self.struck
        elif self.run is None:
            assert (self.taken, any(self.seen.values())) == (0, False), self.struck
        else:
            self.check_account()

    def check_account(self):
        run = self.run
        assert_balanced(run)
        sent = {name: list(run.sent(name)) for name in ("first", "even", "odd")}
        sent["audit"] = [record for each in run.api_calls["run"] if each is not None for record in each.sent()]
        for name, records in sent.items():
            # An interrupt can fall between marking a record as sent and the responder's first line.
            assert self.seen[name] in (records, records[:-1]), (name, self.struck)
        read = run.stages["input"].iloc[0]
        ended = ids(sent["even"] + sent["odd"]) + ids([*run.ignored["record"], *run.dropped["record"]])
        assert set(ended) == set(range(1, read + 1)), self.struck
        # It can fall on one row, between the iterator and its encoding.
        assert self.taken - read in (0, 1), (self.taken, read, self.struck)


def rows_of(frame):
    return frame.to_json(orient="values")
