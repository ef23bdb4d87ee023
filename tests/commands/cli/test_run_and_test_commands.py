import json
import os
import shutil
from pathlib import Path

import pytest

from celigo_nb import Workspace
from celigo_nb.commands import cli
from tests.flows.downloads.shop import held_in
from tests.support.flows import define, into, linear, rows

SCRIPT = """function preMap(o) {
  return o.data.map(r => r.city ? {data: r} : {errors: [{code: 'no_city', message: '<b>\\x1b[2J ' + r.token}]})
}"""


def write_documents(script=SCRIPT, **source):
    documents = {
        "scripts/s": {"_id": "s1", "name": "s", "content": script},
        "exports/src": {"_id": "e1", "name": "src", **source},
        "imports/dst": {"_id": "i1", "name": "dst", "hooks": {"preMap": {"_scriptId": "s1", "function": "preMap"}}},
        "flows/f": {
            "_id": "f1",
            "name": "f",
            "pageGenerators": [{"_exportId": "e1"}],
            "pageProcessors": [{"type": "import", "_importId": "i1"}],
        },
    }
    for name, document in documents.items():
        path = Path("docs", f"{name}.json")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(document))


def pin(path="cases/a.json", data="good.csv"):
    with Workspace.load("docs") as ws:
        return ws.run("f", data).pin(path)


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Runs a command line in a folder with documents and data, and gives its status, stdout and stderr."""
    monkeypatch.chdir(tmp_path)
    write_documents()
    Path("good.csv").write_text("id,city\n1,Nice\n")
    Path("bad.csv").write_text("id,city,token\n1,Nice,\n2,,hunter2\n")
    return lambda line: (cli.main(line.split()), *capsys.readouterr())


def test_a_clean_run(command):
    status, out, err = command("run docs f good.csv")
    assert (status, err) == (0, "")
    assert out.startswith("f completed · 1 read · 1 sent")


def test_record_errors_as_json_and_as_a_page(command):
    status, out, _ = command("run docs f --json src=bad.csv --html out/run.html --key id")
    report, page = json.loads(out), Path("out/run.html").read_text()
    assert (status, report["status"], report["findings"]) == (1, "completed", [])
    assert report["counts"]["dst"] == {"success": 1, "ignored": 0, "errors": 1, "pages": 1}
    assert [(each["code"], each["trace_key"]) for each in report["errors"]] == [("no_city", "2")]
    assert page.startswith("<!DOCTYPE html>")
    assert "&lt;b&gt;" in page
    assert not any(text in out + page for text in ("hunter2", "\x1b"))


@pytest.mark.parametrize(
    "target",
    [
        *("good.csv", "./docs/../good.csv", "new/../good.csv", "link.html", "same.html", "good.csv/run.html"),
        *("docs/flows/f.json", "docs/flows/new.json", "docs/scripts/s.js", "bad.csv", "mine.html", "pipe"),
    ],
)
def test_a_page_replaces_no_other_file_and_nothing_runs(command, target, monkeypatch):
    Path("link.html").symlink_to("good.csv")
    Path("same.html").hardlink_to("good.csv")
    Path("mine.html").write_text("<!DOCTYPE html><title>Mine</title>")
    os.mkfifo("pipe")
    before = held_in(Path())
    monkeypatch.setattr(Workspace, "run", lambda *_, **__: pytest.fail("It ran."))
    status, out, err = command(f"run docs f good.csv --html {target}")
    assert (status, out, "cannot be written" in err) == (2, "", True)
    assert held_in(Path()) == before


def test_a_page_replaces_an_earlier_page_or_an_empty_file(command):
    Path("run.html").touch()
    assert [command(f"run docs f {data} --html run.html")[0] for data in ("good.csv", "bad.csv")] == [0, 1]
    assert "no_city" in Path("run.html").read_text()


def test_a_page_that_the_first_release_wrote_is_replaced(command):
    Path("run.html").write_text(
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n<title>f: completed</title>\n</head>\n'
        '<body style="margin:24px;font:14px/1.4 system-ui,sans-serif;color:#212121;background:#fff">\nEarlier'
    )
    assert command("run docs f good.csv --html run.html")[0] == 0 and "Earlier" not in Path("run.html").read_text()


def test_json_holds_nothing_from_a_saved_mock(command):
    write_documents(mockOutput={"page_of_records": [{"record": {"id": "cust-77"}}]})
    status, out, _ = command("run docs f --json")
    assert (status, len(json.loads(out)["errors"]), "cust-77" in out) == (1, 1, False)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("run nowhere f", "no file or folder nowhere"),
        ("run docs g", 'no flow "g"'),
        ("run docs f", '"src" has no data'),
        ("run docs f src=none.csv", "none.csv"),
        ("run docs f srd=good.csv", 'Did you mean "src"'),
        ("run docs f src=", "STEP=FILE"),
        ("run docs f src=good.csv src=bad.csv", "twice"),
        ("run docs f good.csv --json --html docs", "cannot be written"),
        ("test docs", "No cases were found"),
        ("test nowhere", "no file or folder nowhere"),
    ],
)
def test_bad_input(command, line, words):
    status, out, err = command(line)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert words in err


@pytest.mark.parametrize("line", ["run docs f --no-browser", "test docs --no-browser", "--no-browser test docs"])
def test_only_lab_takes_unknown_options(command, line):
    with pytest.raises(SystemExit, match="2"):
        command(line)


def test_a_case_finds_its_documents_wherever_both_are_moved(command):
    pin()
    Path("moved").mkdir()
    for name in ("cases", "docs"):
        shutil.move(name, "moved")
    assert command("test moved") == (0, f"ok      {Path('moved/cases/a.json')}\n1 of 1 case matched.\n", "")
    shutil.rmtree("moved/docs")
    status, _, err = command("test moved")
    assert (status, "%celigo_save" in err) == (2, True)


def test_named_documents_come_before_the_recorded_ones(command):
    pin()
    shutil.copytree("docs", "earlier")
    write_documents(SCRIPT.replace("{data: r}", "{data: {...r, city: 'Rome'}}"))
    status, out, _ = command("test cases")
    assert (status, out.split("\n")[2].split()) == (1, ["1", "dst", "sent.city", '"Nice"', '"Rome"'])
    for line in ("test earlier cases", "test cases/a.json earlier", "test cases --documents earlier docs"):
        assert command(line)[0] == 0
    shutil.move("cases", "earlier")
    assert command("test earlier")[0] == 0


@pytest.mark.parametrize("saved", ["saved", "saved.zip"])
def test_a_notebook_experiment_becomes_a_test(command, ws, saved):
    mock = {"mockResponse": [{"id": "SO-1", "statusCode": 200}]}
    define(ws, linear(None, into("erp", {"responseMapping": {"made": "id"}}, **mock), "last"))
    run = ws.run("f", rows(2), {"last": lambda record: {"id": record["made"]}})
    run.pin("cases/a.json")
    status, _, err = command("test cases")
    assert (status, "%celigo_save" in err) == (2, True)
    ws.save(saved)
    assert command(f"test cases {saved}")[0] == 0
    run.pin("cases/a.json")
    assert command("test cases")[0] == 0


def test_a_damaged_case_does_not_stop_the_others(command):
    Path("cases/cut.json").write_bytes(pin("cases/whole.json").read_bytes()[:100])
    status, out, err = command("test cases")
    assert (status, "1 of 2 cases matched, 1 could not" in out, "cut.json is not valid JSON" in err) == (2, True, True)


def test_a_file_is_not_parsed_twice(command):
    write_documents(file={"type": "csv", "csv": {"columnDelimiter": "|", "rowsToSkip": 1, "hasHeaderRow": True}})
    Path("in.txt").write_text("Report\nid|city\n007|Nice\n")
    assert json.loads(pin(data="in.txt").read_text())["inputs"] == {"src": [{"id": "007", "city": "Nice"}]}
    Path("in.txt").unlink()
    assert command("test cases")[0] == 0


def test_from_only_and_settings(command):
    write_documents("const preMap = o => o.data.map(r => o.settings.flow.on ? {data: r} : {})")
    Path("retry.json").write_text('{"data": {"id": 7}, "stage": "page_processor_import"}')
    Path("settings.json").write_text('{"flow": {"on": true}}')
    for arguments, read in [("retry.json --from dst", 0), ("bad.csv --only 2", 1)]:
        status, out, _ = command(f"run docs f {arguments} --settings settings.json --json")
        assert (status, [each["success"] for each in json.loads(out)["counts"].values()]) == (0, [read, 1])
    assert command("run docs f bad.csv --only 3")[0] == 2
    assert "not valid JSON" in command("run docs f bad.csv --settings bad.csv")[2]
