"""Files that could be read in more than one way, and the clean files that resemble them."""

import csv
import gzip
import io
import json

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from celigo_nb import DataError
from tests.support.flows import codes, ids
from tests.support.fuzzing import seeded

MISFIT = "file-settings-misfit"


def fixes(run):
    return " ".join(run.findings["fix"])


@pytest.mark.parametrize(
    "text",
    [
        "1001,paid,12.50\n1002,open,7.25\n",
        "Al,30\nBo,41\n",
        "SO-1,paid\nSO-2,open\n",
        "al@example.com,Al\nbo@example.com,Bo\n",
        "tea,2024-02-03\ncup,2024-02-04\n",
        "2001,tea\n2002,cup\n",
        "1,n/a,\n2,5,x\n",
        "1,2,3\n4,5,6\n",
        "1001\n1002\n",
        "1001,gift\n1002,PO 5\n",
        "1001,paid\n",
    ],
)
def test_a_first_record_is_not_taken_for_the_header(read, text):
    with pytest.raises(DataError, match=r"line 1.*file\.csv\.hasHeaderRow to false"):
        read("in.csv", text)
    assert "hasHeaderRow" in fixes(read("in.csv", text, type="csv"))
    run = read("in.csv", text, csv={"hasHeaderRow": False})
    assert ([list(each.values()) for each in run.sent()], codes(run)) == (list(csv.reader(io.StringIO(text))), set())


def test_a_header_of_words_that_recur_below_is_reported(read):
    assert "hasHeaderRow" in fixes(read("in.csv", "Al,paid\nBo,open\nCy,paid\n"))


@pytest.mark.parametrize(
    ("delimiter", "text"),
    [
        (",", "region,2023,2024\nnorth,5,6\nsouth,7,8\n"),
        (",", "sku,2024-01-01,2024-02-01\ntea,5,6\n"),
        (",", "style,36,38,40\nboot,5,0,2\n"),
        (",", "id,10,25\n1,5,6\n2,7,8\n"),
        (",", "0,1\n5,6\n7,8\n"),
        (",", "address1,address2\n1 Mill Road,Flat 2\n"),
        (",", "q1,q2\n"),
        (",", "id,total\nA,n/a\nB,1\nC,2\n"),
        (",", "id,name,size|colour\n1,a,S|red\n"),
        (",", "id,tags\n1,a;b;c\n2,d;e;f\n"),
        (",", "region,202401,202402\nnorth,5,6\n"),
        (",", "sku,01.02.2024,02.02.2024\ntea,5,6\n"),
        (";", "Price, net;Price, gross\n1,5;2,5\n3,5;4,5\n"),
        (";", "Price, net;Price, gross\n10;12\n"),
        (";", "Price,net;Price,gross\n1,5;2,5\n"),
        (";", "id;name, first;total\n1;Ng, Al;5\n2;Oz, Bo;7\n"),
        ("\t", "a,b,c\td\nx,y,z\tw\n"),
    ],
)
def test_clean_tables_raise_no_alarm(read, delimiter, text):
    expected = list(csv.DictReader(io.StringIO(text), delimiter=delimiter))
    for settings in ({}, {"csv": {"columnDelimiter": delimiter}}):
        run = read("in.csv", text, **settings)
        assert (list(run.sent()), codes(run)) == (expected, set())


NAMES = st.lists(st.sampled_from(["id", "Price, net", "Name, first", "note", "q1"]), min_size=2, unique=True)
CELL = st.sampled_from(["1,5", "12", "Ng, Al", "a;b", "x|y", 'a "b"', "two\nlines", "tea"])


@seeded(100)
@given(NAMES, st.lists(st.lists(CELL, min_size=5, max_size=5), min_size=1, max_size=4), st.sampled_from(",;\t|"))
def test_the_delimiter_that_was_written_is_found(read, names, rows, delimiter):
    rows = [row[: len(names)] for row in rows]
    csv.writer(text := io.StringIO(), delimiter=delimiter).writerows([names, *rows])
    assert list(read("in.csv", text.getvalue()).sent()) == [dict(zip(names, row, strict=True)) for row in rows]


def test_two_delimiters_that_both_fit_are_named(read):
    with pytest.raises(DataError, match='split at "," or ";"'):
        read("in.csv", "Last,first;Town,state\nNg,Al;Troy,NY\n")


def test_settings_that_split_wrongly_are_named(read):
    assert 'columnDelimiter to ";"' in fixes(read("in.csv", "Price, net;Price, gross\n1,5;2,5\n", type="csv"))
    assert "trimSpaces" in fixes(read("in.csv", "id, city\n1, Nice\n", type="csv"))
    for text in ("Price, net;Price, gross\n10;12\n", '"a";"b"\n"1";"2"\n', "sep=;\na;b\n1;2\n"):
        with pytest.raises(DataError, match=r'line 1.*columnDelimiter to ";"'):
            read("in.csv", text, type="csv")


@pytest.mark.parametrize(
    ("text", "record"),
    [
        ("id,note,\n1,a,x\n2,b,y\n", {"id": "1", "note": "a", "Column3": "x"}),
        ("name,note,\nAl,a,\nBo,b,y\n", {"name": "Al", "note": "a", "Column3": ""}),
        ("id,\n1,x\n2,y\n", {"id": "1", "Column2": "x"}),
        ("name,\nAl,5\nBo,6\n", {"name": "Al", "Column2": "5"}),
        ("id,a,b,,\n1,a,b,c,d\n", {"id": "1", "a": "a", "b": "b", "Column4": "c", "Column5": "d"}),
    ],
)
def test_last_columns_with_no_name_are_read(read, text, record):
    run = read("in.csv", text)
    assert (run.sent()[0], codes(run)) == (record, set())


@pytest.mark.parametrize(
    "text",
    [
        "Orders,May,\nid,sku,qty\n1,a,2\n",
        "Staff,May,\n\nname,town,role\nAl,Nice,cook\n",
        "Sales,,\nregion,2023,2024\nx,1,2\n",
    ],
)
def test_a_wide_title_is_still_a_title(read, text):
    with pytest.raises(DataError, match=r"line 1.*title.*rowsToSkip"):
        read("in.csv", text)


@pytest.mark.parametrize(
    ("text", "line"),
    [("id,mass\n,kg\n1,5\n2,6\n", 2), ("id,mass\n,-\n1,5\n2,6\n", 2), ("id,mass\n1,5\nid,mass\n2,6\n", 3)],
)
def test_more_header_rows_are_read_and_reported(read, text, line):
    run = read("in.csv", text)
    assert (len(run.sent()), codes(run)) == (3, {"header-row-read"})
    assert f"line {line}" in run.findings["message"][0]


@pytest.mark.parametrize("above", ["# exported 2026-01-01, by bob\n", "// by bob, today\n", "# a,b\n# c,d\n"])
def test_a_comment_is_not_taken_for_the_header(read, above):
    text = above + "id,name\n1,a\n2,b"
    with pytest.raises(DataError, match=r"line 1: It looks like a comment.*rowsToSkip"):
        read("in.csv", text)
    assert "rowsToSkip" in fixes(read("in.csv", text, type="csv"))
    run = read("in.csv", text, csv={"rowsToSkip": above.count("\n")})
    assert (ids(run.sent()), codes(run)) == (["1", "2"], set())


def test_a_comment_above_nothing_but_words_is_reported(read):
    assert "rowsToSkip" in fixes(read("in.csv", "# staff,by bob\nname,town\nAl,Nice\n"))


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("Order,Ship,Ship\nid,city,zip\n1,Nice,06000\n", 2),
        ("Order,Ship,Ship\nid,city,country\nA,Nice,France\n", 2),
        ("exported today,by bob\nid,name\n1,a\n2,b\n", 2),
        ("id,name\n1,a\n2,b\n\nExported by,bob\n", 5),
        ("id,total\n1,5\n2,6\n\n,11\n", 5),
        ("id,name\n1,a\n\nsku,qty\nA,5\n\nend,end\n", 4),
        ("name,town\nAl,Nice\nBo,Rome\n,\npet,kind\nRex,dog\n", 5),
        ("id,name\n" + "1,a\n" * 50 + "\nrows,50\n", 53),
    ],
)
def test_a_second_header_or_a_footer_is_reported(read, text, line):
    (finding,) = read("in.csv", text).findings.query("code != 'duplicate-trace-keys'").itertuples()
    assert (finding.code, f"line {line} " in finding.message) == ("header-row-read", True)


def test_a_total_after_a_blank_line_is_reported_once(read):
    assert list(read("in.csv", "id,n\n1,5\n2,6\n\nTotal,11\n").findings["code"]) == ["total-row-read"]


@pytest.mark.parametrize(
    "text",
    [
        "#,name\n1,a\n2,b\n",
        "# of items,name\n1,a\n2,b\n",
        "colour,name\n#fff,white\n#000,black\n",
        "name,qty\ntea,pending\ncup,1\npot,2\n",
        "id,name\n1,a\n2,b\n\n3,c\n\n4,\n",
        "name,town\n\nAl,Nice\nBo,Rome\n",
        "name,town\r\r\nAl,Nice\r\r\nBo,Rome\r\r\n",
        'name,note\nAl,"a\n\nb"\nBo,c\n',
    ],
)
def test_tables_that_only_resemble_those_raise_no_alarm(read, text):
    assert codes(read("in.csv", text)) == set()


@pytest.mark.parametrize("codec", ["utf-16-le", "utf-16-be"])
def test_a_byte_order_mark_tells_the_encoding(read, codec):
    content = "\ufeffid\tcity\r\n007\tKöln\r\n".encode(codec)
    for name, saved in {"in.txt": content, "in.txt.gz": gzip.compress(content)}.items():
        run = read(name, saved)
        assert (list(run.sent()), codes(run)) == ([{"id": "007", "city": "Köln"}], set())
    assert ids(read("in.json", '\ufeff[{"id": "é"}]'.encode(codec)).sent()) == ["é"]


def test_a_byte_order_mark_against_the_settings_is_reported(read):
    content = "\ufeffid\né\n".encode("utf-16-le")
    assert codes(read("in.csv", content, type="csv", encoding="utf-16le")) == set()
    for run in (read("in.csv", content, type="csv"), read("in.csv", "\ufeffid\né\n", encoding="win1252")):
        assert (ids(run.sent()), codes(run)) == (["é"], {MISFIT})


@pytest.mark.parametrize("index", [[0, 1], ["tea", "cup"]])
@pytest.mark.parametrize("orient", ["columns", "index", "split", "values"])
def test_other_orients_of_pandas_are_named(read, orient, index):
    text = pd.DataFrame({"id": [1, 2], "total": [5, 6]}, index).to_json(orient=orient)
    with pytest.raises(DataError, match='orient="records"'):
        read("in.json", text)
    assert 'orient="records"' in fixes(read("in.json", text, type="json"))


def test_the_table_orient_is_read_by_the_path_that_is_offered(read):
    text = pd.DataFrame({"id": [1, 2]}).to_json(orient="table")
    with pytest.raises(DataError, match=r'resourcePath to "data"\.'):
        read("in.json", text)
    assert ids(read("in.json", text, json={"resourcePath": "data"}).sent()) == [1, 2]


@pytest.mark.parametrize(
    "table", [{"id": [1, 2], "n": [3, 4]}, {"id": {"0": 1}}, {"0": 5, "1": 6}, {"A1": {"a": 1}, "A2": {"b": 2}}]
)
def test_records_under_keys_are_not_one_record(read, table):
    with pytest.raises(DataError, match="by column or by key"):
        read("in.json", json.dumps(table))


@pytest.mark.parametrize(
    "record", [{"id": 1, "tags": ["a"]}, {"order": {"id": 1}}, {"order": {"id": 1}, "customer": {"name": "Al"}}]
)
def test_one_object_is_one_record(read, record):
    run = read("in.json", json.dumps(record))
    assert (list(run.sent()), codes(run)) == ([record], set())


@pytest.mark.parametrize(
    ("text", "record"),
    [
        ('<order id="1"><line n="a"/><line n="b"/></order>', {"id": "1", "line": [{"n": "a"}, {"n": "b"}]}),
        ('<order id="1"><orderLine n="a"/></order>', {"id": "1", "orderLine": {"n": "a"}}),
        ('<order id="1"/>', {"id": "1"}),
        ("<order><id>1</id></order>", {"id": "1"}),
        ("<order><id>1</id><line/><line/></order>", {"id": "1", "line": [{}, {}]}),
        ("<order>rush<line/><line/></order>", {"&txt": "rush", "line": [{}, {}]}),
    ],
)
def test_a_root_with_data_of_its_own_is_not_dropped(read, text, record):
    with pytest.raises(DataError, match='resourcePath, perhaps to "/order" for'):
        read("in.xml", text)
    assert list(read("in.xml", text, xml={"resourcePath": "/order"}).sent()) == [record]


@pytest.mark.parametrize(
    ("root", "found"),
    [
        ('orders count="1" generated="today"', set()),
        ('shop version="2" xmlns:x="urn:x" x:schemaLocation="a"', set()),
        ('orders currency="EUR"', {MISFIT}),
    ],
)
def test_a_list_of_one_order_keeps_the_order(read, root, found):
    lines = "<line/><line/>" if root.startswith("orders") else ""
    run = read("in.xml", f'<{root}><order id="1">{lines}</order></{root.split()[0]}>')
    assert (ids(run.sent()), codes(run)) == (["1"], found)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("in.csv", b"id,key\n1,a\n2,hunter2\xe9\n", r"line 3.*file\.encoding"),
        ("in.csv", "hunter2,,\na,b,c\n", "line 1.*title"),
        ("in.csv", "1,hunter2\n2,x\n", "line 1.*hasHeaderRow"),
        ("in.json", '[\n{"key": "hunter2",}]', "line 2.*Delete the comma"),
        ("in.json", '[{"a": "NaN"},\n{"key": "hunter2", "n": NaN}]', "line 2.*Write null"),
        ("in.json", "[{'key': 'hunter2'}]", "line 1.*double quotes"),
        ("in.jsonl", "// hunter2\n{}", "line 1.*no comments"),
        ("in.xml", "<r>\n<o><![CDATA[hunter2 and more</o></r>", "line 2.*CData"),
        ("in.xml", "<r>\n<!-- hunter2 -- --></r>", "line 2.*comment"),
        ("in.xml", "<r>\n<o>a&hunter2;</o></r>", "line 2.*&amp;"),
    ],
)
def test_an_error_names_the_line_and_quotes_no_value(read, name, content, message):
    with pytest.raises(DataError, match=message) as refusal:
        read(name, content)
    assert "hunter2" not in str(refusal.value)
