"""What a table says about a mistake, and how it summarizes untidy columns."""

import pytest

from celigo_nb import CeligoError, Response
from tests.support.explorer import TableView, overview_of
from tests.support.flows import define, ids, linear

ORDERS = [{"id": n, "status": "paid", "to": {"land": "FR"}, "Order #": f"A: {n}"} for n in (2, 1)]


@pytest.fixture
def run(ws):
    return define(ws, linear()).run("f", ORDERS, {"dst": lambda _: Response(422)})


@pytest.mark.parametrize(
    ("where", "words"),
    [
        ('stauts == "paid"', 'No record has the field "stauts". Did you mean "status"?'),
        ('to.lnad == "FR"', 'Did you mean "to.land"?'),
        ("status == paid", 'put it in quotes: "paid"'),
        ('code == "422"', "Use Search"),
    ],
)
def test_an_unknown_field_is_named(run, where, words):
    assert words in TableView(run, "dst", "submit", "errors").page(where=where)["remark"]


def test_python_names_an_unknown_field_too(run):
    records = run.output("src")
    assert 'Did you mean "status"' in repr(records.where("stauts == 1"))
    for options in ({"sort": "stauts"}, {"expand": ["stauts"]}):
        with pytest.raises(CeligoError, match='Did you mean "status"'):
            records.table(**options)
    assert records.table(sort="trace_key")["id"].tolist() == [1, 2]
    with pytest.raises(CeligoError, match=r"A filter has no \[\*\]"):
        records.where('lines[*].sku == "TEA"')


def test_a_copied_condition_works_in_a_flow_cell_and_in_python(ws, run):
    copied = TableView(run, "src", "read").page(where='`Order #` in ["A: 1", "it\'s"]')["whereForCell"]
    ws.define_flow("g", f"pageGenerators: [export: {{name: src, filter: {copied}}}]")
    assert ids(ws.run("g", ORDERS).output("src")) == ids(run.output("src").where(copied)) == [1]


def test_repeated_keys_are_placed_where_they_are_counted(ws):
    run = define(ws, linear({"filter": "id > 1"})).run("f", ORDERS * 2)
    (found,) = overview_of(run)["findings"]
    assert (found["records"], found["slot"], found["tab"]) == (2, run.stage("src", "filter")._slot, "output")


@pytest.mark.parametrize(
    ("values", "label", "count"),
    [
        ([f"2026-0{n % 6 + 1}-15" for n in range(30)] + ["03/04/2026", None], "not an ISO date", 1),
        ([[1], [], {"a": 1}, {}, None], "object", 2),
        ([0, 1, 2, "2", 3, 12], "2", 2),
        ([*range(100), 9000, -5000], "10 to 19", 10),
        (["a", "a", *"bcdefg"], "3 other values", 3),
    ],
)
def test_an_untidy_column_has_bars_that_keep_what_they_count(ws, values, label, count):
    run = define(ws, linear()).run("f", [{"id": n, "v": value} for n, value in enumerate(values)])
    bars = TableView(run, "src", "read").bars("v")
    assert (label, count) in [bar[:2] for bar in bars]
    assert [len(run.output("src").where(bar[2])) for bar in bars] == [bar[1] for bar in bars]
