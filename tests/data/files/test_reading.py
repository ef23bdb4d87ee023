import datetime as dt
import gzip
import io
import json
import zipfile

import openpyxl
import pandas as pd
import pytest

from celigo_nb import DataError, DocumentError
from celigo_nb.data.readers import archives, source_file
from tests.support.flows import codes, define, ids, linear, rows

CLEAN = "id,city\n007,Köln\n8,Nice\n"
RECORDS = [{"id": "007", "city": "Köln"}, {"id": "8", "city": "Nice"}]
MISFIT = "file-settings-misfit"


def zipped(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return content.getvalue()


def workbook(*sheets):
    book = openpyxl.Workbook()
    for number, sheet_rows in enumerate(sheets):
        sheet = book.create_sheet() if number else book.active
        for row in sheet_rows:
            sheet.append(row)
    book.save(content := io.BytesIO())
    return content.getvalue()


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        *(CLEAN.replace(",", delimiter) for delimiter in ";\t|"),
        CLEAN.replace(",", ", "),
        ",id,city\n,007,Köln\n,8,Nice",
        "sep=;\n" + CLEAN.replace(",", ";"),
        "\n" + CLEAN.replace("\n", "\n\n,\n"),
        CLEAN.replace("\n", ",\n"),
        "id,city\n007,Köln,\n8,Nice,",
        '"id", city \n"007","Köln"\n"8","Nice"',
    ],
)
def test_csv_as_people_save_it(read, text):
    run = read("in.csv", text)
    assert (list(run.sent()), codes(run)) == (RECORDS, set())


@pytest.mark.parametrize(("codec", "encoding"), [("utf-16-le", "utf-16le"), ("cp1252", "win1252")])
def test_another_encoding_must_be_stated(read, codec, encoding):
    with pytest.raises(DataError, match=r"in\.csv.*file\.encoding"):
        read("in.csv", CLEAN.encode(codec))
    assert list(read("in.csv", CLEAN.encode(codec), encoding=encoding).sent()) == RECORDS


@pytest.mark.parametrize("title", ["Report\n\n", "Report,\n,\n"])
def test_a_title_is_refused_until_it_is_skipped(read, title):
    with pytest.raises(DataError, match=r"line 1.*rowsToSkip"):
        read("in.csv", title + CLEAN)
    assert list(read("in.csv", title + CLEAN, csv={"rowsToSkip": 2}).sent()) == RECORDS


@pytest.mark.parametrize(
    ("text", "csv", "record"),
    [
        ('a||b\n1||"x||y"', {"columnDelimiter": "||"}, {"a": "1", "b": "x||y"}),
        ('a,b~1\n2,"x~y"~', {"rowDelimiter": "~"}, {"a": "1\n2", "b": "x~y"}),
        ("1,", {"hasHeaderRow": False}, {"Column1": "1", "Column2": ""}),
        (" a ,b\n 1 ,", {}, {"a": " 1 ", "b": ""}),
        ('a,b\n 1 , "x,y"', {"trimSpaces": True}, {"a": "1", "b": "x,y"}),
        ('a,b,c\n"1,2","3"', {"disableQuoteAndStripEnclosingQuotes": True}, {"a": '"1', "b": '2"', "c": "3"}),
        ("a,a,,b\n1,2,3,4", {}, {"a": "1", "a_1": "2", "Column3": "3", "b": "4"}),
    ],
)
def test_csv_settings(read, text, csv, record):
    run = read("in.dat", text, type="csv", csv=csv)
    assert (list(run.sent()), codes(run)) == ([record], set())


@pytest.mark.parametrize(
    ("name", "text", "file", "records", "fix"),
    [
        ("in.csv", "a;b\n1;2", {"type": "csv"}, [{"a;b": "1;2"}], 'columnDelimiter to ";"'),
        ("in.csv", "a,b\r\n1,2\r\n", {"csv": {"rowDelimiter": "\n"}}, [{"a": "1", "b": "2\r"}], "rowDelimiter"),
        ("in.csv", "Sales,\na,b", {"type": "csv"}, [{"Sales": "a", "Column2": "b"}], "rowsToSkip"),
        ("in.json", '{"a": {"b": []}}', {"json": {"resourcePath": "b"}}, [], '"a.b"'),
        ("in.xml", "<r><o/><o/></r>", {"xml": {"resourcePath": "/o"}}, [], '"/r/o"'),
        ("in.json", '[{"id": 1}]', {"sortByFields": [{"field": "Id"}]}, [{"id": 1}], 'mean "id"'),
    ],
)
def test_settings_that_do_not_fit_are_followed_and_reported(read, name, text, file, records, fix):
    run = read(name, text, **file)
    assert (list(run.sent()), codes(run)) == (records, {MISFIT})
    assert fix in run.findings["fix"][0]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("in.csv", 'a,b\n"1\n1",2\n3,4,5\n', r"in\.csv, line 4: This row has 3 values"),
        ("in.csv", "a,b\n1,2\n3\n", r"in\.csv, line 3"),
        ("in.csv", 'a,b\n1,2\n3,"4\n5,6\n', r"line 3: A quoted value"),
        ("in.json", '[\n{"id": 1,}]', r"in\.json, line 2, column 10"),
        ("in.json", '{"orders": [{"id": 1}]}', r'resourcePath to "orders"'),
        ("in.json", '[{"id": NaN}]', r"NaN"),
        ("in.json", "[1]", r"in\.json, row 1"),
        ("in.jsonl", '{"id": 1}\n\n{"id"\n', r"in\.jsonl, line 3"),
        ("in.xml", "<r>\n<o></r>", r"in\.xml, line 2, column \d+: Bad XML"),
        ("in.xml", '<!DOCTYPE r [<!ENTITY e "x">]><r><o a="&e;">&e;</o></r>', "not expanded"),
        ("in.xml", "<r><head/><o/><o/></r>", '"/r/o"'),
        ("in.xlsx", "text", r"in\.xlsx: It is not a readable XLSX"),
        ("in.xlsx", workbook([["Sales"], [], ["a", "b"], [1, 2]]), "row 1.*title"),
        ("in.xlsx", workbook([["a", "b"], [1, "=A2*2"]]), "cell B2.*no saved result"),
        ("in.parquet", "text", r"in\.parquet"),
        ("in.csv.gz", gzip.compress(CLEAN.encode())[:-12], r"in\.csv\.gz.*cut short"),
        ("in.zip", zipped({"a.csv": CLEAN})[:40], r"in\.zip.*cut short"),
        ("in.zip", zipped({"a.json": "["}), r"a\.json in .*in\.zip, line 1"),
        ("in.pdf", "text", r"file\.type"),
    ],
    ids=lambda value: value if isinstance(value, str) else "bytes",
)
def test_bad_input_is_named_and_nothing_is_sent(ws, read, name, content, message):
    with pytest.raises(DataError, match=message):
        read(name, content)
    assert len(ws.last_run.sent()) == 0


def test_a_nul_stays_in_its_value(read):
    assert list(read("in.csv", "id;city\n8;Nice\0\n").sent()) == [{"id": "8", "city": "Nice\0"}]


def test_a_total_row_is_read_and_reported(read):
    run = read("in.csv", CLEAN + "Total,2\n")
    assert (ids(run.sent()), codes(run)) == (["007", "8", "Total"], {"total-row-read"})


def test_a_missing_file_is_refused_before_the_run(ws, tmp_path):
    (tmp_path / "orders.csv").write_text(CLEAN)
    with pytest.raises(DataError, match=r"no file .*order\.csv.*Did you mean"):
        define(ws, linear()).run("f", str(tmp_path / "order.csv"))
    assert ws.last_run is None


def test_an_unknown_encoding_is_refused(read):
    with pytest.raises(DocumentError, match='Did you mean "win1252"'):
        read("in.csv", CLEAN, encoding="windows-1252")


def test_a_function_can_return_a_path(ws, tmp_path):
    (tmp_path / "in.jsonl").write_text("\n".join(map(json.dumps, rows(2500))))
    run = define(ws, linear()).run("f", lambda _: str(tmp_path / "in.jsonl"))
    assert ids(run.sent()) == list(range(1, 2501))


def test_json_keeps_its_types_and_every_digit(read):
    run = read("in.json", '{"a": {"b": [{"id": 9007199254740993, "n": 1.5}]}}', json={"resourcePath": "a.b"})
    assert (list(run.sent()), codes(run)) == ([{"id": "9007199254740993", "n": 1.5}], {"unsafe-integer"})


def test_a_workbook_gives_its_first_sheet(read):
    first = [["id", None, "on", "at"], [], ["007", 1.5, dt.date(2024, 2, 3), dt.datetime(2024, 2, 3, 4, 5)], [8]]
    run = read("in.xlsx", workbook(first, [["more"]]))
    assert list(run.sent()) == [
        {"id": "007", "Column2": 1.5, "on": "2024-02-03", "at": "2024-02-03T04:05:00.000"},
        {"id": 8, "Column2": None, "on": None, "at": None},
    ]
    assert codes(run) == {"sheets-not-read"}


def test_a_formula_gives_its_saved_result(read):
    with zipfile.ZipFile(io.BytesIO(workbook([["id"], ["=2*3"]]))) as book:
        parts = {name: book.read(name).replace(b"<v></v>", b"<v>6</v>") for name in book.namelist()}
    assert ids(read("in.xlsx", zipped(parts)).sent()) == [6]


def test_parquet(read):
    frame = pd.DataFrame({"id": [1, 2, 3], "tags": [["a"], [], None]}, index=[5, 2, 9])
    assert list(read("in.parquet", frame.to_parquet()).sent()) == frame.to_dict("records")


XML = """<orders xmlns="urn:shop">
  <order id="007"><note lang="en"> hi </note><gift/><lines><line>1</line></lines><tag>a</tag><tag>b</tag></order>
</orders>"""


@pytest.mark.parametrize(
    ("rules", "record"),
    [
        (
            {},
            {
                "id": "007",
                "note": {"lang": "en", "&txt": " hi "},
                "gift": {},
                "lines": {"line": "1"},
                "tag": ["a", "b"],
            },
        ),
        (
            {"attributePrefix": "@", "textNodeName": "t", "trimSpaces": True, "includeNodes": ["/orders/order/note"]},
            {"@id": "007", "note": {"@lang": "en", "t": "hi"}},
        ),
        (
            {"listNodes": ["/order/lines/line"], "excludeNodes": ["note", "tag"]},
            {"id": "007", "gift": {}, "lines": {"line": ["1"]}},
        ),
    ],
)
def test_xml_rules(read, rules, record):
    export = {"parsers": [{"type": "xml", "version": "1", "rules": {"V0_json": False, **rules}}]}
    assert list(read("in.xml", XML, export, type="xml", xml={"resourcePath": "/orders/order"}).sent()) == [record]


def test_the_automatic_xml_shape(read):
    export = {"parsers": [{"type": "xml", "rules": {"V0_json": True}}]}
    assert list(read("in.xml", '<r><o a="1"><b>2</b></o></r>', export).sent()) == [{"$": {"a": "1"}, "b": [{"_": "2"}]}]


def test_gzip_and_zip(read):
    assert list(read("in.csv.gz", gzip.compress(CLEAN.encode())).sent()) == RECORDS
    members = {"a/b.csv": CLEAN, "__MACOSX/._b.csv": b"\0", "c.json": '[{"id": 1}]'}
    assert list(read("in.zip", zipped(members)).sent()) == [*RECORDS, {"id": 1}]
    assert codes(read("in.zip", zipped({"a.csv": CLEAN}), type="csv")) == {MISFIT}


def test_size_limits(read, monkeypatch):
    monkeypatch.setattr(archives, "MAX_UNPACKED_BYTES", 100)
    monkeypatch.setattr(source_file, "MAX_BYTES_WHOLE", 100)
    large = CLEAN * 1000
    for name, content in {
        "a.zip": zipped({"a.csv": large}),
        "a.csv.gz": gzip.compress(large.encode()),
        "a.json": large,
    }.items():
        with pytest.raises(DataError, match="over the limit"):
            read(name, content)


def test_sorting_by_several_fields_with_missing_values_last(read):
    records = [{"id": 1}, {"id": 2, "a": {"b": 9}}, {"id": 4, "a": {"b": 10}}, {"id": 3, "a": {"b": 10}}]
    run = read("in.json", json.dumps(records), sortByFields=[{"field": "a.b", "descending": True}, {"field": "id"}])
    assert ids(run.sent()) == [3, 4, 2, 1]


def test_key_columns_group_within_each_sorted_file(read):
    content = zipped({"a.csv": "k,n\nb,1\na,2\nb,3", "b.csv": "k,n\nb,4"})
    run = read("in.zip", content, csv={"keyColumns": ["k"]}, sortByFields=[{"field": "k"}])
    assert [[row["n"] for row in group] for group in run.sent()] == [["2"], ["1", "3"], ["4"]]


def test_typed_columns_for_a_text_export(ws):
    frame = pd.DataFrame({"id": ["1"], "total": [2.5]})
    define(ws, linear({"file": {"type": "csv"}}))
    (finding,) = ws.run("f", frame).findings.itertuples()
    assert (finding.code, '"total"' in finding.message, '"id"' in finding.message) == (
        "typed-data-for-text-source",
        True,
        False,
    )
    assert codes(ws.run("f", frame.astype(str))) == set()
    assert codes(define(ws, linear({"file": {"type": "json"}})).run("f", frame)) == set()
