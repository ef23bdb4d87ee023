import io
import json

import openpyxl
import pytest

from celigo_nb import DataError, DocumentError, Response
from tests.support.flows import assert_balanced, codes, counts, define, into, linear, rows
from tests.support.timing import SHORT_LIMIT

ODD = [{"a": 'say "hi", twice', "b": None}, {"c": {"n": [1]}, "a": "x\ty\nz", "b": True}, [{"a": 2.0}, {"a": "é"}]]


def written(ws, records, script=None, respond=None, **file):
    hooks = {"postAggregate": "s.after"} if script else {}
    define(ws, linear({"pageSize": 3}, into("dst", file={"fileName": "out"} | file, hooks=hooks)), script)
    run = ws.run("f", records, respond and {"dst": respond})
    assert_balanced(run)
    return run


@pytest.mark.parametrize(
    ("csv", "text"),
    [
        ({}, 'a,b,c\n"say ""hi"", twice",,\n"x\ty\nz",true,"{""n"":[1]}"\n2,,\né,,\n'),
        (
            {"columnDelimiter": "||", "rowDelimiter": "\r\n", "includeHeader": False, "truncateLastRowDelimiter": True}
            | {"replaceTabWithSpace": True, "replaceNewlineWithSpace": True},
            '"say ""hi"", twice"||||\r\nx y z||true||"{""n"":[1]}"\r\n2||||\r\né||||',
        ),
    ],
)
def test_csv(ws, csv, text):
    assert written(ws, ODD, type="csv", csv=csv).files["out"].decode() == text


def test_quotes_and_encodings(ws):
    run = written(ws, [{"a": "é"}], type="csv", csv={"wrapWithQuotes": True}, encoding="win1252")
    assert run.files["out"] == b'"a"\n"\xe9"\n'
    with pytest.raises(DataError, match="cp1252 cannot write"):
        written(ws, [{"a": "東"}], type="csv", encoding="win1252").files["out"]


def test_in_xlsx_text_stays_text(ws):
    record = {"=f": "=1+1", "zip": "00501", "n": 1.5, "ok": True, "long": 10**15 + 1, "url": "https://example.com"}
    sheet = openpyxl.load_workbook(io.BytesIO(written(ws, [record], type="xlsx").files["out"])).active
    assert [[cell.value for cell in row] for row in sheet] == [
        list(record),
        [*{**record, "long": str(10**15 + 1)}.values()],
    ]
    assert "f" not in {cell.data_type for row in sheet for cell in row}


def test_text_too_long_for_a_cell_is_an_error_and_not_cut(ws):
    with pytest.raises(DataError, match='row 2, column "a"'):
        written(ws, [{"a": "x" * 40_000}], type="xlsx").files["out"]


def test_one_file_holds_the_accepted_records_of_every_page_then_postaggregate_runs_once(ws):
    script = "function after(o) { console.log(o.postAggregateData) }"
    run = written(ws, rows(2500), script, lambda record: Response(422 if record["id"] == 2 else 200), type="json")
    assert json.loads(run.files["out"]) == [record for record in rows(2500) if record["id"] != 2]
    assert (list(run.logs["message"]), counts(run, "dst")) == (
        ['{"success":true,"_json":{"name":"out"}}'],
        (2499, 0, 1),
    )


def test_no_records_make_no_file_and_no_call(ws):
    run = written(ws, [], "function after() { throw 1 }", type="csv")
    assert (run.status, dict(run.files)) == ("completed", {})


@pytest.mark.parametrize("trouble", ["throw 1", "for (;;);"])
def test_trouble_in_postaggregate_fails_the_run_and_keeps_the_file(ws, trouble):
    ws.time_limit = SHORT_LIMIT
    run = written(ws, rows(4), f"function after() {{ {trouble} }}", type="json")
    assert (run.status, list(run.errors["source"]), json.loads(run.files["out"])) == (
        "failed",
        ["post_aggregate_hook"],
        rows(4),
    )
    assert "three pages" not in repr(run)


def test_files_by_page_and_batch_are_named_from_their_first_record(ws):
    run = written(ws, rows(5), type="json", skipAggregation=True, batchSize=2, fileName="{{record.id}}.json")
    assert {name: len(json.loads(content)) for name, content in run.files.items()} == {
        "1.json": 2,
        "3.json": 1,
        "4.json": 2,
    }
    assert codes(run) == set()


def test_a_repeated_name_loses_no_file_and_is_found(ws):
    run = written(ws, rows(7), type="csv", aggregation={"type": "page"}, fileName="out.csv")
    assert list(run.files) == ["out.csv", "out (2).csv", "out (3).csv"]
    assert run.findings[["code", "records"]].values.tolist() == [["file-name-repeated", 6]]


def test_postaggregate_without_aggregation_never_runs(ws):
    run = written(ws, rows(1), "function after() { throw 1 }", type="csv", skipAggregation=True)
    assert (run.status, codes(run)) == ("completed", {"hook-on-wrong-step"})


def test_one_to_many_is_refused_for_csv(ws):
    with pytest.raises(DocumentError, match="not available for a CSV"):
        define(ws, linear(None, into("dst", file={"type": "csv"}, oneToMany=True)))
