import json
import zipfile

import pandas as pd
import pytest

from celigo_nb import CeligoError, Lookup, Response
from celigo_nb.workspace.cases.file import read_case
from celigo_nb.workspace.cases.report import report
from celigo_nb.workspace.replaying import replay
from tests.support.flows import define, into, linear, rows
from tests.support.timing import SHORT_LIMIT

HOOKED = linear(None, into("dst", {"responseMapping": {"made": "id"}}, hooks={"preMap": "s.preMap"}), "last")
PLAIN = "const preMap = o => o.data.map(r => ({data: r}))"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "cases" / "case.json"


def erp(record):
    if record["id"] == 2:
        raise ValueError("no stock")
    return Response(422, errors=["No email"]) if record["id"] == 3 else {"id": f"SO-{record['id']}"}


def differences(ws, path):
    return [each[:5] for each in replay(read_case(path), ws._state)]


def test_every_kind_of_answer_replays_without_its_function(ws, path):
    calls = []
    who = {"name": "who", "method": "GET", "relativeURI": "/people", "extract": "id"}
    mappings = [
        {"generate": name, "extract": f"$.{name}", "status": "Active", "dataType": "number"} for name in ("id", "bin")
    ]
    mappings.append(
        {"generate": "who", "extract": "$.id", "status": "Active", "dataType": "string", "lookupName": "who"}
    )
    lookup = {"lookup": {"name": "bins"}, "responseMapping": {"bin": "data.0.bin"}}
    define(ws, linear(None, lookup, into("dst", mappings=mappings, lookups=[who])))
    data = {
        "src": iter(rows(5)),
        "bins": Lookup(pd.DataFrame({"id": [1, 4], "bin": [10, 40]}), on="id"),
        "who": lambda record: calls.append(record) or [{"id": 12 // (5 - record["id"])}],
    }
    run = ws.run("f", data, {"dst": erp})
    assert set(run.errors["code"]) == {"responder_error", "422", "lookup_error"}
    first = run.pin(path).read_text()
    assert (differences(ws, path), len(calls)) == ([], 5)
    assert run.pin(path).read_text() == first
    assert '      {"id": 4},\n' in first
    assert [each.name for each in path.parent.iterdir()] == [path.name]


def test_answers_follow_their_record_and_a_changed_field_is_named(ws, path):
    define(ws, HOOKED, PLAIN).run("f", rows(5), {"dst": erp}).pin(path)
    ws.define_script("s", "const preMap = o => o.data.map(r => r.id == 1 ? {} : {data: r.id == 4 ? {...r, n: 1} : r})")
    assert [each for each in differences(ws, path) if each[0]] == [
        ("1", "dst", "outcome", "passed", "ignored at preMap"),
        ("1", "last", "sent.made", '"SO-1"', "absent"),
        ("4", "dst", "sent.n", "absent", "1"),
    ]


def test_children_get_the_answers_to_their_own_requests(ws, path):
    def flow(**more):
        children = into("dst", {"responseMapping": {"made": "id"}}, oneToMany=True, pathToMany="lines", **more)
        return define(ws, linear(None, children, "last"))

    data = [{"id": 1, "lines": [{"n": 1}, {"n": 2}]}]
    flow().run("f", data, {"dst": lambda line: {"id": line["n"]}}).pin(path)
    flow(filter="n != 1")
    assert [each[2] for each in differences(ws, path) if each[1] == "last"] == ["sent.lines[0].made"]


def test_a_request_without_an_answer_is_reported_as_that(ws, path):
    define(ws, linear({"filter": "id != 4"})).run("f", rows(4), {"dst": erp}).pin(path)
    define(ws, linear())
    assert differences(ws, path)[0] == ("4", "dst", "answer", "no request", "no recorded answer")


def test_a_script_error_stands_beside_its_record_and_the_report_is_cut(ws, path):
    define(ws, HOOKED, PLAIN).run("f", rows(30)).pin(path)
    ws.define_script("s", "function preMap(o) {\n  throw new Error('bad \\x1b[2J')\n}")
    lines = report(replay(read_case(path), ws._state)).split("\n")
    assert lines[1].split() == ["1", "dst", "outcome", "passed", "failed", "at", "preMap"]
    assert "bad \\x1b[2J" in lines[2]
    assert lines[3].strip().startswith("at s:2  throw")
    assert lines[-1].startswith("Showing 2")


def test_an_answer_is_kept_once_across_a_restart(ws, path):
    script = "function after(o) { while (o.preMapData[0].id == 21); return o.responseData }"
    ws.time_limit = SHORT_LIMIT
    define(ws, linear(None, into("dst", hooks={"postSubmit": "s.after"})), script)
    run = ws.run("f", rows(60), {"dst": erp})
    assert run._state.trace.restarts
    assert [each.key for each in read_case(run.pin(path)).answers] == [str(n) for n in range(1, 61)]
    ws.time_limit = 10
    assert differences(ws, path) == []


def test_a_failed_source_and_records_that_lost_their_key(ws, path):
    def source():
        yield from [{"v": 1}, {"v": "\ud800"}]
        raise OSError("gone")

    script = "const pre = o => ({data: o.data.map(r => ({w: r.v})), errors: []})"
    define(ws, linear({"hooks": {"preSavePage": "s.pre"}}), script).run("f", source()).pin(path)
    assert (read_case(path).expected.status, differences(ws, path)) == ("failed", [])
    ws.define_script("s", script.replace("r.v", "r.v == 1 ? true : r.v"))
    assert differences(ws, path) == [("unknown", "dst", "sent.w", "1", "true")]


def test_a_renamed_step_and_a_changed_cache_change_nothing(ws, path):
    ws.fill_cache("sizes", {"1": "S"})
    ws.fill_cache("other", {"password": "unread"})
    lookup = {"name": "size", "_lookupCacheId": ws.documents()["lookupcaches"][0]["_id"]}
    mapping = {"generate": "size", "extract": "$.id", "status": "Active", "dataType": "string", "lookupName": "size"}
    run = define(ws, linear(None, into("dst", mappings=[mapping], lookups=[lookup]))).run("f", rows(1), {"dst": str})
    run.pin(path)
    ws.fill_cache("sizes", {"1": "M"})
    ws.add({"imports": [ws.documents()["imports"][0] | {"name": "erp"}]})
    assert (run.sent(), differences(ws, path)) == ([{"size": "S"}], [])


def test_a_file_with_the_time_in_its_name_replays(ws, path):
    file = {"type": "csv", "fileName": "{{random 'UUID'}}.csv"}
    define(ws, linear(None, into("dst", file=file, hooks={"postAggregate": "s.done"})), "function done() {}")
    assert ws.run("f", rows(2)).pin(path).exists()
    assert differences(ws, path) == []


def test_files_keep_their_pages_and_meta_and_are_not_parsed_twice(ws, path, tmp_path):
    script = """const preParse = o => ({preParseData: o.preParseData.slice(1), fileMeta: {...o.fileMeta, by: 'hook'}})
    const pre = o => ({data: o.data.map((r, n) => ({...r, ...o.files[n].fileMeta, page: o.pageIndex})), errors: []})"""
    source = {"file": {"type": "csv"}, "pageSize": 300, "hooks": {"preParse": "s.preParse", "preSavePage": "s.pre"}}
    source["file"]["csv"] = {"hasHeaderRow": True}
    with zipfile.ZipFile(files := tmp_path / "in.zip", "w") as archive:
        archive.writestr("a.csv", "#id\n" + "\n".join(map(str, range(1001))))
        archive.writestr("b.csv", "#id\nlast")
    run = define(ws, linear(source), script).run("f", files)
    assert run.sent()[-1].items() >= {"id": "last", "fileName": "b.csv", "by": "hook", "page": 4}.items()
    run.pin(path)
    assert differences(ws, path) == []
    ws.define_script("s", script.replace("o.preParseData.slice(1)", "o.no.such"))
    with pytest.raises(CeligoError, match="failed at preParse"):
        ws.run("f", files).pin(path)


def test_a_private_mock_is_checked_and_not_written(ws, path):
    def mock(name):
        records = {"page_of_records": [{"record": {"id": "cust-77", "name": name}}]}
        ws.add({"exports": [ws.documents()["exports"][0] | {"mockOutput": records}]})

    define(ws, linear())
    mock("Ada Lovelace")
    with pytest.raises(CeligoError, match="repeats text from a saved mock"):
        ws.run("f", None, {"dst": lambda record: {"id": "SO-" + record["id"]}}).pin(path)
    text = ws.run("f", None, {"dst": lambda _: {"id": 1}}).pin(path).read_text()
    assert "Lovelace" not in text
    assert "cust-77" not in text
    assert differences(ws, path) == []
    mock("Grace Hopper")
    assert differences(ws, path) == [("(not shown)", "dst", "sent", "(not shown)", "(not shown)")]


def test_credentials_that_are_sent_become_digests(ws, path):
    script = "const preMap = o => o.data.map(r => ({data: {...r, apiKey: 'hunter2', note: 'is hunter2'}}))"
    assert "hunter2" not in define(ws, HOOKED, script).run("f", rows(1)).pin(path).read_text()
    assert differences(ws, path) == []
    ws.define_script("s", script.replace("hunter2", "hunter3"))
    assert differences(ws, path) == [
        ("1", "dst", f"sent.{n}", "(not shown)", "(not shown)") for n in ("apiKey", "note")
    ]
    with pytest.raises(CeligoError, match=r'answer to "dst" .* response\._json\.echo'):
        ws.run("f", rows(1), {"dst": lambda record: {"echo": record["note"]}}).pin(path)


def test_credentials_in_the_inputs_need_an_opt_in(ws, path):
    run = define(ws, linear()).run("f", [{"id": 1, "auth": {"token": "hunter2"}}])
    with pytest.raises(CeligoError, match=r'"src", row 1, .* auth\.token.*allow_secrets=True'):
        run.pin(path)
    assert not path.exists()
    assert run.pin(path, allow_secrets=True).read_text().count("hunter2") == 1
    assert differences(ws, path) == []


def test_what_cannot_be_pinned(ws, path, tmp_path):
    def interrupt(_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        define(ws, linear()).run("f", rows(1), {"dst": interrupt})
    with pytest.raises(CeligoError, match="canceled"):
        ws.last_run.pin(path)
    with pytest.raises(CeligoError, match="no flow"):
        ws.run_hook("preMap", PLAIN, rows(1)).pin(path)
    (orders := tmp_path / "orders.json").write_text("[]")
    for target, words in [(orders, "not a case"), (tmp_path, "cannot be written"), (orders / "a", "cannot be written")]:
        with pytest.raises(CeligoError, match=words):
            ws.run("f", rows(1)).pin(target)
    assert orders.read_text() == "[]"


@pytest.mark.parametrize(
    ("change", "words"),
    [({"version": 2}, "version 2 case.*Upgrade"), ({"version": "1"}, "damaged"), ({"answers": [{}]}, r"answers\[0]")],
)
def test_a_case_that_cannot_be_read(ws, path, change, words):
    define(ws, linear()).run("f", rows(1)).pin(path)
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(CeligoError, match=rf"case\.json.*{words}"):
        read_case(path)
