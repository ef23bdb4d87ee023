"""Runs of only some records, and runs under other settings."""

import pytest

from celigo_nb import CeligoError, Response
from celigo_nb.workspace.cases.file import read_case
from celigo_nb.workspace.replaying import replay
from celigo_nb.workspace.workspace import workspace_state
from tests.support.flows import assert_balanced, branched, counts, define, ids, into, linear, rows

SHOW = "const preMap = o => o.data.map(r => ({data: {...r, settings: o.settings}}))"
SHOWING = linear(None, into("dst", hooks={"preMap": "s.preMap"}, settings={"site": "a", "tax": 1}))


def replayed(ws, run, folder, **options):
    return replay(read_case(run.pin(folder / "case.json", **options)), workspace_state(ws))


def test_the_rest_are_ignored(ws, tmp_path):
    run = define(ws, linear()).run("f", rows(2500), only=[2400, "3", 3.0])
    assert (ids(run.sent()), counts(run, "src")) == ([3, 2400], (2, 2498, 0))
    assert "only= does not name it" in str(run.why(4))
    assert_balanced(run)
    assert replayed(ws, run, tmp_path) == []


@pytest.mark.parametrize(
    ("source", "key", "sent"),
    [
        ({}, "#2", [{"g": 1, "n": 2}]),
        ({"traceKeyTemplate": "k{{record.n}}"}, "k3", [{"g": 2, "n": 3, "io_custom_trace_key": "k3"}]),
        ({"transform": "s.transform"}, 30, [{"id": 30}]),
        ({"groupByFields": ["g"]}, "#2", [[{"g": 1, "n": 1}, {"g": 1, "n": 2}]]),
    ],
)
def test_a_key_is_any_that_the_source_gives(ws, source, key, sent):
    define(
        ws, linear(source), "function transform({record}) { if (record.n == 1) throw 1; return {id: record.n * 10} }"
    )
    run = ws.run("f", ({"g": g, "n": n} for n, g in enumerate([1, 1, 2], 1)), only=key)
    assert (list(run.sent()), len(run.errors)) == (sent, 0)


def test_a_missing_key_is_refused_before_anything_is_sent(ws):
    sent = []
    with pytest.raises(CeligoError, match=r'"30010".*"3001".*Nothing was sent'):
        define(ws, linear()).run("f", iter(rows(3001)), {"dst": sent.append}, only=[1, 30010])
    assert (sent, ws.last_run) == ([], None)
    with pytest.raises(CeligoError, match="has none"):
        ws.run("f", rows(1), only=[])


def test_a_source_that_fails_is_named_and_called_once(ws):
    calls = []

    def shop(window):
        calls.append(window)
        yield from rows(2)
        raise OSError("offline")

    run = define(ws, linear()).run("f", shop, only=[2])
    assert (run.status, ids(run.sent()), len(calls)) == ("failed", [2], 1)
    with pytest.raises(CeligoError, match=r"failed before its end.*offline"):
        ws.run("f", shop, only=[3])


@pytest.mark.parametrize("options", [{"only": 1}, {"start": "src"}, {"start": "dst"}])
def test_a_part_of_the_work_moves_nothing_and_starts_no_flow(ws, options):
    ws.define_flow("g", "pageGenerators: [export: {name: later}]\npageProcessors: [import: {name: last}]")
    follower = {"_runNextFlowIds": [ws.documents()["flows"][0]["_id"]]}
    define(ws, linear({"type": "delta", "delta": {"startDate": "2020-01-01T00:00:00Z"}}) | follower)
    run = ws.run("f", {"src": lambda _: rows(2), "later": rows(1)}, **options)
    assert (run.next, any(workspace_state(ws).checkpoints.values())) == ([], False)
    records = rows(2)
    define(ws, linear({"type": "once", "once": {"booleanField": "done"}})).run("f", lambda _: records, **options)
    assert records == rows(2)


def test_the_choice_outlasts_a_lost_worker(ws):
    script = "function filter({record}) { if (record.id === 30) for (;;); return true }"
    ws.time_limit = 0.3
    run = define(ws, linear({"filter": "s.filter"}), script).run("f", rows(2100), only=[1, 30, 75, 2050])
    assert ids(run.stage("src", "only").output) == [1, 30, 75, 2050]
    assert run._state.trace.restarts


def test_a_record_that_failed_at_its_source_is_retried(ws):
    define(ws, linear({"transform": "s.transform"}), "function transform() { throw 1 }").run("f", rows(3), only=3)
    ws.define_script("s", "const transform = o => o.record")
    assert ids(ws.retry("f").sent()) == [3]


def test_settings_are_laid_over_the_documents_for_one_run(ws):
    define(ws, SHOWING | {"settings": {"rates": {"eu": 1, "us": 2}}}, SHOW)
    run = ws.run("f", rows(1), settings={"flow": {"rates": {"us": 3}}, "import": {"site": "b"}})
    assert run.sent()[0]["settings"] == {"flow": {"rates": {"eu": 1, "us": 3}}, "import": {"site": "b", "tax": 1}}
    assert "flow.rates, import.site" in repr(run)
    assert ws.run("f", rows(1)).sent()[0]["settings"]["import"]["site"] == "a"


def test_retries_and_cases_keep_the_settings(ws, tmp_path):
    given = {"flow": {"n": 5}}
    run = define(ws, SHOWING, SHOW).run("f", rows(1), {"dst": lambda _: Response(422)}, settings=given)
    given["flow"]["n"] = 6
    assert replayed(ws, run, tmp_path) == []
    assert ws.retry(run).sent()[0]["settings"]["flow"] == {"n": 5}


def test_why_and_the_lab_see_the_settings(ws):
    rules = {"rules": ["equals", ["number", ["extract", "id"]], ["number", ["settings", "flow.wanted"]]]}
    flow = branched([{"name": "A", "inputFilter": rules, "pageProcessors": [into("a")]}, {"name": "B"}])
    run = define(ws, flow | {"settings": {"wanted": 1}}).run("f", rows(3), settings={"wanted": 2})
    assert "A matched" in str(run.why(2))
    assert ids(run.sent("a")) == ids(ws.route(run).records("A")) == [2]


def test_a_secret_in_the_settings_is_not_shown_or_pinned(ws, tmp_path):
    define(ws, SHOWING, "function preMap(o) { throw new Error('with ' + o.settings.connection.apiKey) }")
    run = ws.run("f", rows(1), settings={"connection": {"apiKey": "zq81-hidden-77"}})
    assert "zq81" not in repr(run) + repr(run.errors) + str(run.why(1))
    with pytest.raises(CeligoError, match=r"settings=.*connection\.apiKey"):
        run.pin(tmp_path / "case.json")
    assert replayed(ws, run, tmp_path, allow_secrets=True) == []


@pytest.mark.parametrize(
    ("settings", "words"),
    [([1], "is a dict"), ({"flow": 3}, "takes a dict"), ({"flow": {}, "flwo": {}}, "no scope"), ({"a": b""}, "bytes")],
)
def test_bad_settings_are_refused(ws, settings, words):
    with pytest.raises(CeligoError, match=words):
        define(ws, linear()).run("f", rows(1), settings=settings)
