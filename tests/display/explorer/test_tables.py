"""Summaries, conditions, opened fields, search and sort, in the live table and in Python."""

import builtins
import json
import pickle

import pytest

from celigo_nb import CeligoError, JsMapper
from celigo_nb.display.explorer import tables
from tests.support.explorer import TableView
from tests.support.flows import define, ids, linear, rows

ORDERS = [
    {
        "id": 1,
        "pay": "card",
        "total": "10",
        "to": {"land": "FR", "geo": {"x": 1}},
        "lines": [{"sku": "A"}, {"sku": "B"}],
    },
    {"id": 2, "pay": "bank", "total": "9.5", "to": {"land": "DE"}, "lines": [{"sku": "A", "taxes": [7, 19]}]},
    {"id": 3, "pay": "card", "total": 100, "to": None, "lines": [], "note": "two  words"},
    {"id": 4, "pay": "", "to": {"land": "FR"}},
]


@pytest.fixture
def run_of(ws):
    return lambda records, source=None: define(ws, linear(source)).run("f", records)


@pytest.fixture
def run(run_of):
    return run_of(ORDERS)


@pytest.fixture
def view(run):
    return TableView(run, "src", "read")


def test_where_keeps_what_a_filter_would_and_can_be_narrowed_again(run_of):
    sent = run_of(rows(3000)).sent()
    some = sent.where("id % 1000 < 2")
    assert ids(some) == [1, 1000, 1001, 2000, 2001, 3000] and some[-2] == {"id": 2001}
    assert ids(some.where("id > 2000")) == [2001, 3000] and ids(some.page(50)) == [1001]
    assert ids(sent.page(1).where("id < 23")) == [21, 22] and len(sent.where(" ")) == 3000
    assert some.table(sort="id", descending=True)["trace_key"].tolist()[:2] == ["3000", "2001"]


@pytest.mark.parametrize(
    ("condition", "kept"),
    [
        ("total < 10", [2, 4]),
        ("total > id * 6 or to.land == 'DE'", [1, 2, 3]),
        ("'DE' in to", [2]),
        ("lines[1].sku == 'B'", [1]),
        ("'{{record.to.land}}' == 'FR'", [1, 4]),
        (["equals", ["string", ["extract", "pay"]], "bank"], [2]),
    ],
)
def test_where_reads_fields_as_the_engine_does(run, condition, kept):
    assert ids(run.sent().where(condition)) == kept


@pytest.mark.parametrize(
    ("condition", "said"),
    [("pay = 1", "Compare with =="), ("pay.matches('(')", "cannot be read"), (7, "is text"), (["oops"], "Invalid op")],
)
def test_a_bad_condition_is_refused(run, condition, said):
    with pytest.raises(CeligoError, match=said):
        run.sent().where(condition)


def test_records_that_a_filter_would_fail_are_counted(run, view):
    assert "would fail 4 of the records" in repr(run.sent().where("pay > '2024-01-01'"))
    assert "Invalid date" in view.page(where="pay > '2024-01-01'")["remark"]


def test_narrowed_records_can_be_pickled(run):
    loaded = pickle.loads(pickle.dumps(run.sent().where("id > 2")))
    assert ids(loaded) == [3, 4]
    with pytest.raises(CeligoError, match="unpickled"):
        loaded.where("id > 3")


def test_another_platforms_records_can_be_narrowed():
    run = JsMapper("return inputData").run(ORDERS)
    assert ids(run.output().where("pay == 'card'")) == [1, 3]


def test_explode_gives_a_row_for_each_element(run, run_of):
    assert run.sent().explode("lines")[["trace_key", "sku"]].to_numpy().tolist() == [["1", "A"], ["1", "B"], ["2", "A"]]
    assert run.sent().explode("$.lines[*].taxes").to_numpy().tolist() == [["2", 7], ["2", 19]]
    assert run.sent().where("id > 2").explode("lines").columns.tolist() == ["trace_key"]
    lone = run_of([{"id": 1, "a.b": {"trace_key": 5}}]).sent().explode("a.b")
    assert lone.to_dict("records") == [{"trace_key": "1", "record.trace_key": 5}]
    with pytest.raises(CeligoError, match='Did you mean "lines"'):
        run.sent().explode("line")


def test_a_click_narrows_the_other_summaries_but_not_its_own(view):
    assert view.bars("pay") == [("card", 2, 'pay == "card"'), ("bank", 1, 'pay == "bank"'), ("empty", 1, "pay is None")]
    where = 'pay == "card"'
    assert [count for _, count, _ in view.bars("pay", where=where)] == [2, 1, 1]
    assert view.bars("to", where=where) == [("object", 1, "to is not None"), ("null", 1, "to is None")]
    assert view.bars("lines")[0] == ("0 items", 1, "lines.length is not None and lines.length == 0")


def test_the_python_under_the_table_gives_its_rows(view):
    options = {"where": 'pay != "bank"', "explode": "lines", "elementWhere": 'sku == "B"'}
    page = view.page(**options)
    assert (page["total"], page["unfiltered"], view.bars("sku", **options)[0]) == (1, 3, ("A", 1, 'sku == "A"'))
    assert eval(page["expression"], vars(builtins).copy())[["trace_key", "sku"]].to_numpy().tolist() == [["1", "B"]]


def test_objects_open_into_columns(run, view):
    page = view.page(expand=["to.geo"], sort={"column": "to.land"})
    assert page["columns"] == ["id", "pay", "total", "to.land", "to.geo.x", "lines", "note"]
    assert [row["cells"][3][0] for row in page["rows"]] == ["DE", "FR", "FR", ""]
    assert run.sent().table(expand=["to"], where="id == 2").loc[0, "to.land"] == "DE"


def test_search_survives_spaces_and_text_sorts_as_numbers(view):
    assert view.keys(search=" BANK ") == ["2"] and view.keys(search="two words") == ["3"]
    assert view.keys(sort={"column": "total"}) == ["2", "1", "3", "4"]
    assert view.keys(sort={"column": "total", "descending": True}) == ["3", "1", "2", "4"]


def test_a_large_table_shows_first_and_finds_late_columns_in_turns(run_of, monkeypatch):
    monkeypatch.setattr(tables, "_TURN_SECONDS", -1)
    view = TableView(run_of([*rows(9000), {"id": 0, "late": True}]), "src", "read")
    assert view.page()["columns"] == ["id"]
    assert 0 < view.answers.summaries(view.question)["read"] < 9000
    assert view.bars("late") == [("true", 1, "late == True"), ("absent", 9000, "late is None")]
    assert view.page()["columns"] == ["id", "late"]


def test_groups_are_summarized_by_size_and_open_into_their_rows(run_of):
    run = run_of([{"id": 1, "n": n} for n in range(3)] + [{"id": 2}], {"groupByFields": ["id"]})
    view = TableView(run, "dst", "submit", "input")
    assert view.bars("rows") == [("1 item", 1, "length == 1"), ("3 items", 1, "length == 3")]
    assert view.page(where="length == 3", explode="rows")["total"] == 3 == len(run.sent().where("id == 1")[0])


def test_a_condition_reads_the_record_and_not_the_tables_own_columns(run_of):
    run = run_of([{"id": n, "reason": n % 2} for n in range(5)], {"filter": "id > 2"})
    view = TableView(run, "src", "filter", "ignored")
    assert view.bars("reason")[0][1:] == (3, None) and view.bars("record.reason")[0] == ("0", 2, "reason == 0")
    assert view.keys(where="reason == 0") == ["0", "2"]


def test_no_summary_or_opened_field_shows_a_secret(run_of):
    secrets = {"credentials": {"user": "zq"}, "tokens": [{"v": "zq"}], "header": {"name": "X-Api-Key", "value": "zq"}}
    run = run_of([{"id": 1, "password": "zq-long-secret", "copy": "is zq-long-secret", **secrets}])
    view = TableView(run, "src", "read")
    for options in ({"expand": ["credentials", "header"]}, {"explode": "tokens"}):
        shown = json.dumps([view.summaries(**options), view.page(**options)])
        assert "zq" not in shown + run.sent().table(**options).to_string()


def test_private_records_are_only_counted_and_their_frames_withheld(ws):
    mock = {"page_of_records": [{"record": {"id": 1, "name": "Ada", "lines": ["Ada"]}}]}
    flow = {"_id": "f", "name": "f", "pageGenerators": [{"_exportId": "e"}]}
    ws.add({"exports": [{"_id": "e", "name": "src", "mockOutput": mock}], "flows": [flow]})
    run = ws.run("f")
    assert TableView(run, "src", "read").bars("name") == [("not shown", 1, "name is not None")]
    for frame in (run.stage("src", "read").table("output"), run.output().explode("lines")):
        assert "Ada" not in repr(frame) and frame.iloc[0].astype(str).str.contains("Ada").any()


def test_the_static_table_cuts_nested_values_between_members(run_of):
    records = run_of([{"lines": [{"sku": "A", "qty": n} for n in range(9)]}]).sent()
    assert '[{"sku": "A", "qty": 0}, {"sku": "A", "qty": 1}, +7 more]' in repr(records)
    assert "white-space:nowrap" in records._repr_html_()
