import zipfile

import pytest

from tests.support.flows import assert_balanced, codes, counts, define, ids, linear, rows

PRE_PARSE = {"hooks": {"preParse": "s.preParse"}}


@pytest.fixture
def archive(tmp_path):
    with zipfile.ZipFile(tmp_path / "in.zip", "w") as archive:
        for name, text in {"a.csv": "id\n1\n2\n", "b.csv": "id\n3\n", "c.csv": "id\n4\n"}.items():
            archive.writestr(zipfile.ZipInfo(name, (2024, 1, 1, 0, 0, 0)), text)
    return tmp_path / "in.zip"


def test_preparse_runs_once_a_file_and_its_meta_reaches_presavepage(ws, archive):
    script = """
        let calls = 0
        function preParse({ preParseData, fileMeta }) {
          console.log(fileMeta.fileName, fileMeta.fileSize, fileMeta.lastModifiedTime)
          return { preParseData: preParseData.replace('id', 'nö'), fileMeta: { ...fileMeta, call: ++calls } }
        }
        function save({ data, files }) {
          return { data: data.map((r, at) => ({ ...r, call: files[at].fileMeta.call })) }
        }
    """
    run = define(ws, linear({"hooks": {"preParse": "s.preParse", "preSavePage": "s.save"}}), script).run("f", archive)
    assert [(each["nö"], each["call"]) for each in run.sent()] == [("1", 1), ("2", 1), ("3", 2), ("4", 3)]
    assert run.logs["message"][0] == "a.csv 7 1704067200000"
    assert (counts(run, "src"), run.counts.loc["src", "pages"], codes(run)) == ((4, 0, 0), 3, set())
    assert run.stage("src", "preParse").output[1]["preParseData"] == "nö\n3\n"
    assert_balanced(run)


@pytest.mark.parametrize(
    ("body", "message"),
    [("throw new Error('no')", "no"), ("return o.preParseData", "must return"), ("for (;;);", "time limit")],
)
def test_a_failing_preparse_fails_the_run_at_that_file(ws, archive, body, message):
    script = f"function preParse(o) {{ if (o.fileMeta.fileName === 'b.csv') {{ {body} }} return o }}"
    ws.time_limit = 1
    run = define(ws, linear(PRE_PARSE), script).run("f", archive)
    (error,) = run.errors.itertuples()
    assert (run.status, error.source, error.trace_key) == ("failed", "pre_parse_hook", "b.csv")
    assert message in error.message and message in repr(run)
    assert ids(run.sent()) == ["1", "2"]
    assert_balanced(run)


def test_preparse_takes_and_gives_a_large_file(ws, tmp_path):
    (tmp_path / "in.csv").write_text("id\n" + "".join(f"{number:0999}\n" for number in range(6000)))
    run = define(ws, linear(PRE_PARSE), "function preParse(o) { return o }").run("f", tmp_path / "in.csv")
    assert counts(run, "dst") == (6000, 0, 0)


def test_an_abort_leaves_later_files_unopened_and_later_sources_read(ws, archive):
    script = """
        function preParse(o) { console.log(o.fileMeta.fileName); return o }
        function save({ data }) { return { data, abort: true } }
    """
    flow = linear({"hooks": {"preParse": "s.preParse", "preSavePage": "s.save"}})
    flow["pageGenerators"].append({"export": {"name": "other"}})
    run = define(ws, flow, script).run("f", {"src": archive, "other": [{"id": 9}]})
    assert (ids(run.sent()), list(run.logs["message"])) == (["1", "2", 9], ["a.csv"])


def test_the_file_filter_picks_files(ws, archive):
    rules = {"type": "expression", "expression": {"rules": ["notequals", ["string", ["extract", "fileName"]], "b.csv"]}}
    run = define(ws, linear({"file": {"filter": rules}})).run("f", archive)
    assert (ids(run.sent()), counts(run, "src"), codes(run)) == (["1", "2", "4"], (3, 0, 0), set())
    assert list(run.ignored["trace_key"]) == ["b.csv"]
    assert list(run.trace("b.csv")["stage"]) == ["fileFilter"]
    assert_balanced(run)


@pytest.mark.parametrize("extract", ["{{fileMeta.fileName}}", "$.fileMeta.fileName"])
def test_a_transformation_sees_file_meta(ws, archive, extract):
    row = {"generate": "from", "extract": extract, "dataType": "string", "status": "Active"}
    rules = {"inputContext": "envelope", "mappings": [row]}
    define(ws, linear({"transform": {"type": "expression", "expression": {"version": "2", "rulesTwoDotZero": rules}}}))
    run = ws.run("f", archive)
    assert ([each["from"] for each in run.sent()], codes(run)) == (["a.csv", "a.csv", "b.csv", "c.csv"], set())
    assert "not-simulated" in codes(ws.run("f", rows(1)))


def test_records_skip_preparse_and_the_run_says_so(ws):
    run = define(ws, linear(PRE_PARSE), "function preParse() { throw 1 }").run("f", rows(1))
    assert (ids(run.sent()), codes(run)) == ([1], {"not-simulated"})


def test_metadata_output_parses_nothing(ws, archive):
    run = define(ws, linear({"file": {"output": "metadata"}})).run("f", archive)
    assert [each["fileMeta"]["fileName"] for each in run.sent()] == ["a.csv", "b.csv", "c.csv"]


def test_preparse_alone_shows_its_call(ws, archive):
    run = ws.run_hook("preParse", "function f(o) { return { ...o, preParseData: 'id\\nx' } }", archive)
    assert ids(run.sent()) == ["x"] * 3
    assert "a.csv" in repr(run)
