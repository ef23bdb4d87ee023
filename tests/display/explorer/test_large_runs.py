"""A question opens the segments that answer it, however many there are."""

import pytest

from celigo_nb import CeligoError, Workspace
from celigo_nb.trace.storage.segment import Segment
from celigo_nb.workspace.retries.open_errors import FailurePack
from tests.support.explorer import JsonAnswers, overview_of
from tests.support.flows import counts, define, into, linear

SCRIPT = """function preMap(o) {
  if (o.data[0].n === 0) console.log('first page')
  return o.data.map(r => r.n % 4 === 0 ? { errors: ['no ' + r.n % 8] } : r.n % 4 === 1 ? {} : { data: r })
}"""
RECORDS = 20_000


def orders(count):
    return [{"id": f"SO-{n:06}", "n": n} for n in range(count)]


def defined(ws):
    return define(ws, linear(None, into("dst", hooks={"preMap": "s.preMap"})), SCRIPT)


@pytest.fixture(scope="module")
def run():
    with Workspace() as ws:
        run = defined(ws).run("f", orders(RECORDS))
    assert len(run._state.trace.segments) >= 20
    return run


def noting(monkeypatch, kind, method):
    seen, original = set(), getattr(kind, method)
    monkeypatch.setattr(kind, method, lambda self, *given: seen.add(self) or original(self, *given))
    return seen


@pytest.fixture
def opened(run, monkeypatch):
    return noting(monkeypatch, Segment, "_section")


@pytest.mark.parametrize(
    ("tab", "question", "total"),
    [
        ("input", {"offset": RECORDS - 25}, RECORDS),
        ("output", {"offset": 9975}, 10_000),
        ("ignored", {"offset": 4975}, 5000),
        ("errors", {"offset": 4975}, 5000),
        ("errors", {"offset": 2475, "group": 1}, 2500),
        ("errors", {"page": 950}, 5),
        ("input", {"page": 950}, 20),
        ("logs", {}, 1),
    ],
)
def test_turning_a_page_and_opening_a_row(run, opened, tab, question, total):
    answers, slot = JsonAnswers(run), run.stage("dst", "preMap")._slot
    table = answers.table({"slot": slot, "tab": tab, "offset": 0, "limit": 25} | question)
    row = table["rows"][-1]
    assert answers.record({"slot": slot, "tab": tab, "row": row["row"]})["key"] == row["key"]
    assert table["total"] == total and len(opened) <= 6


def test_tracing_a_record(run, opened):
    assert run.trace("SO-019996")["outcome"].iloc[-1] == "failed"
    assert "no 4" in str(run.why("SO-019996"))
    assert len(opened) <= 3


@pytest.mark.parametrize("typed", ["19876", "so-019876", "SO-01987x6", "so-091876", "SO_019876"])
def test_a_near_key_is_found_late_in_the_run(run, opened, typed):
    assert "SO-019876" in JsonAnswers(run).path({"key": typed})["near"]
    assert len(opened) <= 6


def test_a_mistyped_key_is_refused_with_the_nearest(run):
    with pytest.raises(CeligoError, match='Did you mean "SO-019876"'):
        run.trace("so-019876")


def test_the_overview_and_error_groups(run, opened):
    assert [each["code"] for each in overview_of(run)["findings"] if "duplicate" in each["code"]] == []
    groups = JsonAnswers(run).errors({})["groups"]
    assert [(each["message"], each["records"]) for each in groups] == [("no 0", 2500), ("no 4", 2500)]
    assert len(opened) <= 3


def test_a_duplicate_key_is_found_across_segments(ws):
    run = define(ws, linear()).run("f", [*orders(3000), {"id": "SO-000007"}])
    (finding,) = run.findings.query("code == 'duplicate-trace-keys'").itertuples()
    assert finding.records == 2 and '"SO-000007"' in finding.message
    assert len(run.trace("SO-000007").query("stage == 'read'")) == 2


def test_retrying_a_few_of_many_errors_opens_their_pack_alone(ws, monkeypatch):
    failed = defined(ws).run("f", orders(RECORDS))
    (job,) = ws._state.errors.jobs
    packs, opened = list(job.packs), noting(monkeypatch, FailurePack, "failures")
    retried = ws.retry(failed, keys=["SO-019996"], edit=lambda record: record | {"n": 2})
    assert counts(retried, "dst") == (1, 0, 0) and ws.resolve([4999]) == 1
    assert len(packs) == 10 and opened.isdisjoint(packs[:-1])
    assert len(ws.open_errors()) == 4998


def test_the_static_view_groups_only_the_first_of_many(run, opened, monkeypatch):
    monkeypatch.setattr("celigo_nb.display.run._MAX_VERDICTS_READ", 1000)
    assert repr(run).count("Grouped from the first") == 1 and repr(run).count("2,500  dst") == 2
    assert len(opened) <= 6


def test_children_that_fail_all_through_a_run_are_retried_with_their_records(ws, monkeypatch):
    monkeypatch.setattr("celigo_nb.engine.feed._BATCH_ROWS", 15)
    flow = linear(None, into("dst", oneToMany=True, pathToMany="lines"))
    records = [{"id": n, "lines": [{"sku": "a"}, {"sku": "b"}, {"sku": "c"}]} for n in range(300)]
    failed = define(ws, flow).run("f", records, {"dst": lambda line: 1 / (line["sku"] == "b")})
    assert len(failed._state.trace.segments) > 10
    retried = ws.retry(failed, responses={"dst": lambda _: {}}, resend=True)
    assert [line["sku"] for line in retried.sent()] == ["a", "c"] * 300
    assert [record["id"] for record in retried.output()] == list(range(300))


def test_a_long_explanation_loses_its_middle(ws):
    run = define(ws, linear()).run("f", [{"id": 1}] * 600)
    replies, whole = [], str(run.why(1)).splitlines()
    run._explorer.send = replies.append
    run._explorer._reply(None, {"ask": "why", "key": "1"}, None)
    lines = replies[0]["answer"]["text"].splitlines()
    assert lines[:500] == whole[:500] and lines[501:] == whole[-500:]
    assert lines[500].startswith("… 200 more lines: print(")
