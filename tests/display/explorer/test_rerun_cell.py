"""The cell that "Run this record again" writes, and `Run.rerun`, which it calls."""

import pandas as pd
import pytest

from celigo_nb import CeligoError, Lookup, Response
from tests.support.account import account_with, error
from tests.support.explorer import JsonAnswers, overview_of
from tests.support.flows import define, ids, into, linear, rows

FIND = {"lookup": {"name": "find"}, "responseMapping": {"name": "data.0.name"}}


def cell_of(run, step, stage, tab, row=0):
    stages = next(each for each in overview_of(run)["steps"] if each["name"] == step)["stages"]
    place = {"slot": next(each["slot"] for each in stages if each["name"] == stage), "tab": tab}
    answers = JsonAnswers(run)
    found = answers.table(place | {"offset": row, "limit": 1})["rows"][0]
    return answers.rerun(place | {"row": found["row"]})["text"]


def test_the_cell_sends_nothing_and_keeps_lookups_settings_and_open_errors(ws):
    calls, script = [], "const preMap = o => o.data.map(r => ({data: {...r, n: o.settings.flow.n * %d}}))"
    define(ws, linear(None, FIND, into("dst", hooks={"preMap": "s.preMap"})), script % 1)
    data = {"src": rows(3), "find": Lookup(pd.DataFrame({"id": [2], "name": ["Ada"]}), "id")}
    run = ws.run("f", data, {"dst": lambda record: calls.append(record) or Response(422)}, settings={"n": 2})
    ws.define_script("s", script % 10)
    for place in [("src", "read", "output"), ("find", "read", "input"), ("dst", "submit", "errors")]:
        cell = cell_of(run, *place, row=1)
        assert f'.rerun("2", start="{place[0]}")' in cell
        assert eval(cell).sent("dst") == [{"id": 2, "name": "Ada", "n": 20}]
    assert (len(calls), len(ws.open_errors())) == (3, 3)
    assert ids(run.rerun(2, "dst", responses={"dst": lambda _: {}}).sent("dst")) == [2]
    assert list(ws.open_errors()["trace_key"]) == ["1", "3"]


def test_of_records_that_share_a_key_it_runs_the_one_chosen(ws):
    run = define(ws, linear()).run("f", [{"id": 1, "n": n} for n in range(3)])
    assert eval(cell_of(run, "dst", "submit", "input", 2)).sent() == [{"id": 1, "n": 2}]
    assert len(run.rerun(1).sent()) == 3


def test_a_secret_key_is_not_in_the_cell(ws):
    run = define(ws, linear()).run("f", [{"token": "abc"}], key="token")
    cell = cell_of(run, "dst", "submit", "input")
    assert '"abc"' not in cell and eval(cell).sent() == [{"token": "abc"}]


@pytest.mark.parametrize("step", ["src", "dst"])
def test_a_record_of_a_saved_mock_stays_private(ws, step):
    mock = {"page_of_records": [{"record": {"id": "Kowalski"}}, {"record": {"id": "Nowak"}}]}
    entries = {"pageGenerators": [{"_exportId": "e"}], "pageProcessors": [{"type": "import", "_importId": "i"}]}
    steps = {"exports": [{"_id": "e", "name": "src", "mockOutput": mock}], "imports": [{"_id": "i", "name": "dst"}]}
    ws.add(steps | {"flows": [{"_id": "f", "name": "f", **entries}]})
    cell = cell_of(ws.run("f", test=True), step, "read" if step == "src" else "submit", "input")
    again = eval(cell)
    assert ids(again.sent()) == ["Kowalski"]
    assert "Kowalski" not in cell + repr(again) + repr(again.sent())


def test_a_pulled_record_stays_private(ws, tmp_path):
    define(ws, linear()).pull_errors("f", account=account_with(ws, dst=[error("Kowalski")]))
    cell = cell_of(ws.retry("f"), "dst", "submit", "input")
    again = eval(cell)
    assert ids(again.sent()) == ["Kowalski"]
    assert "Kowalski" not in cell + repr(again) + repr(again.sent())
    with pytest.raises(CeligoError, match="allow_secrets"):
        again.pin(tmp_path / "case.json")


def test_the_row_of_a_sources_request_opens_and_has_no_record(ws):
    run = define(ws, linear({"http": {"relativeURI": "/orders"}})).run("f", rows(1))
    assert JsonAnswers(run).record({"slot": 0, "tab": "output", "row": "0:0"})["key"] is None


def test_a_record_keeps_its_file(ws, tmp_path):
    (file := tmp_path / "a.csv").write_text("id\n1\n2\n")
    script = "const preSavePage = o => ({...o, data: o.data.map(r => ({...r, file: o.files[0].fileMeta.fileName}))})"
    run = define(ws, linear({"hooks": {"preSavePage": "s.preSavePage"}}), script).run("f", file)
    assert run.rerun(2).sent() == [{"id": "2", "file": "a.csv"}]


def test_what_cannot_run_again_says_why(ws):
    run = define(ws, linear({"filter": "id > 1"})).run("f", rows(2))
    with pytest.raises(CeligoError, match='did not reach "dst"'):
        run.rerun(1, "dst")
    with pytest.raises(CeligoError, match="index is from 0 to 0"):
        run.rerun(2, index=1)
    with pytest.raises(CeligoError, match="run its cell again"):
        ws.run_hook("filter", "const filter = () => true", rows(1)).rerun(1)
