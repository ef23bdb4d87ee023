"""Data as a table of Arrow, or as a page of records."""

import datetime as dt
import json
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from celigo_nb import DataError, Lookup
from tests.support.flows import codes, define, ids, linear, rows

PAGE = {"page_of_records": [{"record": {"id": 1}}, {"rows": [{"id": 2}, {"id": 3}]}]}


class Stream:
    """Has nothing but the protocol, and counts the batches that were asked for."""

    def __init__(self, batches):
        self.batches, self.read = batches, 0

    def __arrow_c_stream__(self, requested_schema=None):
        def batches():
            for number in range(self.batches):
                self.read += 1
                yield pa.record_batch({"id": [number]})

        return pa.RecordBatchReader.from_batches(pa.schema({"id": pa.int64()}), batches()).__arrow_c_stream__()


def test_values_cross_exactly(ws):
    table = pa.table(
        {
            "id": [2**53 - 1, None],
            "long": [2**60, 1],
            "zip": pa.array(["00501", None]).dictionary_encode(),
            "price": [Decimal("1.10"), None],
            "lines": pa.array([[{"rate": 0.1}], []], pa.list_(pa.struct({"rate": pa.float32()}))),
            "at": pa.array([1_000_000_001, None], pa.timestamp("ns", "UTC")),
            "day": [dt.date(2026, 3, 1), None],
            "tags": pa.array([[("a", 1)], None], pa.map_(pa.string(), pa.int8())),
            "wait": [pa.MonthDayNano([1, 2, 30_000_000_000]), None],
            "ratio": [float("nan"), 0.1 + 0.2],
        }
    )
    first, second = define(ws, linear()).run("f", table).sent()
    assert first == {
        "id": 2**53 - 1,
        "long": str(2**60),
        "zip": "00501",
        "price": "1.10",
        "lines": [{"rate": 0.1}],
        "at": "1970-01-01T00:00:01.000000001Z",
        "day": "2026-03-01",
        "tags": {"a": 1},
        "wait": "P1M2DT30S",
        "ratio": None,
    }
    assert second == dict.fromkeys(first) | {"long": 1, "lines": [], "ratio": 0.1 + 0.2}


def test_a_stream_is_read_only_as_far_as_needed_and_once(ws):
    define(ws, linear({"pageSize": 2}))
    assert (ids(ws.run("f", stream := Stream(10**9), test=True).sent()), stream.read) == ([0, 1], 2)
    assert (ids(ws.run("f", stream := Stream(5), only=3).sent()), stream.read) == ([3], 5)


def test_a_table_serves_wherever_a_dataframe_does(ws):
    table = pa.table({"id": [1, 2], "name": ["a", None]})
    define(ws, linear(None, {"lookup": {"name": "find"}, "responseMapping": {"got": "data.0.name"}}, "dst"))
    for source, find in [(table, Lookup(table, "id")), ([table], lambda _: table), (lambda _: table, lambda _: table)]:
        assert ws.run("f", {"src": source, "find": find}).sent("dst")[0]["got"] == "a"
    assert ids(ws.run_hook("filter", "const filter = o => o.record.name == 'a'", table).output()) == [1]
    ws.fill_cache("names", table.slice(0, 1), key="id", value="name")
    assert ws.cache("names").to_numpy().tolist() == [["1", "a"]]


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (pa.table([[1], [2]], ["a", "a"]), '2 columns are named "a"'),
        (pa.chunked_array([[1]]), "no table of named columns"),
        (pa.table({"blob": [b"x"]}), "row 1.*blob.*bytes"),
        ({"page_of_records": [{"id": 1}]}, 'holds a "record" or "rows"'),
    ],
)
def test_bad_data_is_refused(ws, data, words):
    with pytest.raises(DataError, match=words):
        define(ws, linear()).run("f", data)


def test_numbers_for_a_csv_source_are_a_finding(ws):
    run = define(ws, linear({"file": {"type": "csv"}})).run("f", pa.table({"id": [1]}))
    assert "typed-data-for-text-source" in codes(run)


def test_a_key_that_is_no_column_is_refused(ws):
    with pytest.raises(DataError, match='"idd"'):
        define(ws, linear()).run("f", pa.Table.from_pylist(rows(1)), key="idd")


def test_a_page_of_records_is_unwrapped(ws, tmp_path):
    (file := tmp_path / "page.json").write_text(json.dumps(PAGE))
    define(ws, linear())
    for data in (PAGE, {"src": PAGE}, file, lambda _: PAGE):
        for start in (None, "dst"):
            assert ws.run("f", data, start=start).sent() == [{"id": 1}, [{"id": 2}, {"id": 3}]]
    assert len(ws.run_hook("filter", "const filter = () => true", PAGE).output()) == 2


def test_nested_intervals_and_half_floats_cross_as_in_a_dataframe(ws):
    wait, half = pa.MonthDayNano([0, 3, 10**9]), np.array([0.1], "f2")
    table = pa.table({"waits": pa.array([[wait]], pa.list_(pa.month_day_nano_interval())), "half": half})
    frame = pd.DataFrame({"waits": [[pd.Timedelta(days=3, seconds=1)]], "half": half})
    define(ws, linear())
    assert list(ws.run("f", table).sent().texts()) == list(ws.run("f", frame).sent().texts())


def test_a_duckdb_result_is_read_to_its_end_before_a_responder_needs_the_connection(ws):
    given = []

    class Relation:
        __module__ = "duckdb"

        def __arrow_c_stream__(self, requested_schema=None):
            batches = (given.append(n) or pa.record_batch({"id": range(n, n + 1000)}) for n in range(0, 6000, 1000))
            return pa.RecordBatchReader.from_batches(pa.schema({"id": pa.int64()}), batches).__arrow_c_stream__()

    run = define(ws, linear()).run("f", Relation(), {"dst": lambda _: {"id": len(given)}})
    assert list(run.responses()["id"].astype(int)) == [6] * 6000
