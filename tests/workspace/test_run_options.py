from datetime import UTC, datetime

import pytest

from celigo_nb import CeligoError
from celigo_nb.workspace.cases.file import read_case
from celigo_nb.workspace.replaying import replay
from tests.support.flows import codes, counts, define, ids, into, linear, rows

NOW = "2020-02-03T04:05:06.000Z"
MOCK = {"page_of_records": [{"record": {"id": 7}}]}
HOOKED = into("dst", hooks={"preMap": "s.preMap"})
STAMP = "const preMap = o => o.data.map(r => ({data: {...r, at: new Date(), test: o.testMode}}))"


def two_sources(step="dst", **first):
    flow = linear(first, step)
    flow["pageGenerators"].append({"export": {"name": "other", "pageSize": 2}})
    return flow


def test_a_test_run_reads_one_page_and_calls_no_responder(ws):
    calls = []
    http = {"method": ["POST"], "relativeURI": ["/o?test={{testMode}}"]}
    define(ws, linear({"pageSize": 2}, into("dst", hooks={"preMap": "s.preMap"}, http=http)), STAMP)
    run = ws.run("f", rows(5), {"dst": calls.append}, test=True)
    assert [(each["id"], each["test"]) for each in run.sent()] == [(1, True), (2, True)]
    assert run.stage("dst", "request").output[0]["uri"] == "/o?test=true"
    assert (calls, counts(run, "dst")) == ([], (2, 0, 0))
    assert "A test run" in repr(run)


def test_a_test_run_prefers_saved_mocks_and_says_so(ws):
    lookup = {"lookup": {"name": "find", "mockOutput": MOCK}, "responseMapping": {"found": "data.0.id"}}
    define(ws, linear({"mockOutput": MOCK}, lookup, "dst"))
    run = ws.run("f", {"src": rows(2), "find": lambda _: rows(1)}, test=True)
    assert run.sent() == [{"id": 7, "found": 7}]
    assert list(run.findings.query("code == 'mock-replaced-data'")["step"]) == ["src", "find"]


def test_a_test_run_reads_the_first_bound_source(ws):
    define(ws, two_sources(mockOutput=MOCK))
    assert ids(ws.run("f", {"other": rows(3)}, test=True).sent()) == [1, 2]
    assert ids(ws.run("f", test=True).sent()) == [7]


@pytest.mark.parametrize(("read", "idle"), [("src", "other"), ("other", "src")])
def test_only_some_sources_are_read_and_the_file_is_still_finished(ws, read, idle):
    step = into("dst", file={"type": "json", "fileName": "a.json"}, hooks={"postAggregate": "s.done"})
    run = define(ws, two_sources(step), "function done() { console.log('done') }").run(
        "f", {read: rows(2)}, sources=read
    )
    assert (counts(run, read), counts(run, idle)) == ((2, 0, 0), (0, 0, 0))
    assert (list(run.logs["message"]), codes(run)) == (["done"], set())


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"sources": ["othr"]}, 'Did you mean "other"'),
        ({"sources": []}, "one source or more"),
        ({"sources": ["src", "other"], "test": True}, "reads one source"),
        ({"now": "soon"}, "must be a datetime"),
        ({"now": 5}, "must be a datetime"),
        ({"window": "2026"}, "is a pair"),
        ({"window": ("2026-02-01", "2026-01-01")}, "after its end"),
    ],
)
def test_bad_options(ws, options, words):
    with pytest.raises(CeligoError, match=words):
        define(ws, two_sources()).run("f", {"src": [], "other": []}, **options)


def test_now_fixes_every_clock_for_that_run_only(ws):
    script = """
        import dayjs from 'dayjs'
        class Later extends Date {}
        const preMap = o => o.data.map(() => ({data: {
          times: [new Date(), new Date(Date.now()), new Date(Date()), new Later(), dayjs(), o.job.startedAt],
          sound: [new Date(0).getTime() === 0, new Date() instanceof Date, new Date().constructor === Date],
        }}))"""
    http = {"method": ["POST"], "relativeURI": ["/{{{timestamp}}}/{{dateFormat 'YYYY'}}"]}
    define(ws, linear(None, into("dst", hooks={"preMap": "s.preMap"}, http=http)), script)
    run = ws.run("f", rows(1), now="2020-02-03T05:05:06+01:00")
    assert run.sent() == [{"times": [NOW] * 6, "sound": [True] * 3}]
    assert run.stage("dst", "request").output[0]["uri"] == f"/{NOW}/2020"
    before = datetime.now(UTC).replace(microsecond=0)
    assert datetime.fromisoformat(ws.run("f", rows(1)).sent()[0]["times"][0]) >= before


def test_explanations_use_the_clock_of_the_run(ws):
    script = """function preMap(o) {
        if (new Date().getFullYear() === 2020 && o.data.some(r => r.id === 2)) throw new Error('no')
        return o.data.map(data => ({data})) }"""
    run = define(ws, linear(None, HOOKED), script).run("f", rows(3), now=NOW)
    assert "page-failed-by-one-record" in set(run.diagnose()["code"])


@pytest.mark.parametrize("options", [{}, {"test": True}, {"sources": "other"}])
def test_a_case_replays_on_the_same_options(ws, tmp_path, options):
    define(ws, two_sources(HOOKED, pageSize=2), STAMP)
    run = ws.run("f", {"src": rows(3), "other": rows(5)[3:]}, {"dst": lambda _: {"id": 1}}, now=NOW, **options)
    assert run.sent()[0]["at"] == NOW
    assert replay(read_case(run.pin(tmp_path / "case.json")), ws._state) == []


def test_a_case_keeps_its_window_and_moves_no_checkpoint(ws, tmp_path):
    script = (
        "const save = o => ({data: [{id: 1, from: o.lastExportDateTime, to: o.currentExportDateTime}], errors: []})"
    )
    define(ws, linear({"type": "delta", "hooks": {"preSavePage": "s.save"}}), script)
    ws.run("f", lambda _: rows(1), now=NOW)
    case = read_case(ws.run("f", lambda _: rows(1)).pin(tmp_path / "case.json"))
    ws.reset()
    assert replay(case, ws._state) == []
    assert "delta-window-empty" in codes(ws.run("f", lambda _: []))
