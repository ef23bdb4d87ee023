"""DataFrames lose nothing in either direction."""

import copy
import datetime as dt
import json
import uuid
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from celigo_nb import DataError, Workspace
from celigo_nb.data.frames import records_frame
from tests.support.flows import codes, define, into, linear, rows


def through(ws, data, **options):
    return define(ws, linear(), "").run("f", data, **options)


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        (np.array([0.1, np.nan], dtype="float32"), [0.1, None]),
        (pd.array([0.1, None], dtype="Float32"), [0.1, None]),
        (pd.array([True, None], dtype="boolean"), [True, None]),
        (pd.array(["00501", None], dtype="string"), ["00501", None]),
        (np.array([2**64 - 1, 1], dtype="uint64"), ["18446744073709551615", 1]),
        (pd.Categorical([1, None]), [1, None]),
        (pd.to_datetime(["2026-03-01 10:00:00.123456789", None]), ["2026-03-01T10:00:00.123456789", None]),
        (pd.to_datetime(["2026-03-01 10:00"]).tz_localize("Europe/Paris"), ["2026-03-01T10:00:00.000+01:00"]),
        (pd.to_timedelta(["1h", None]), ["P0DT1H0M0S", None]),
        (pd.period_range("2026-03", periods=1, freq="M"), ["2026-03"]),
        (
            [dt.date(2026, 3, 1), Decimal("0.10"), uuid.UUID(int=0), pd.NA],
            ["2026-03-01", "0.10", str(uuid.UUID(int=0)), None],
        ),
        (
            [{"a": [np.nan, -(2**53)], np.int64(2): dt.datetime(2026, 3, 1, tzinfo=dt.UTC)}],
            [{"a": [None, "-9007199254740992"], "2": "2026-03-01T00:00:00.000Z"}],
        ),
        (["12345678901234567890", "a:1234567890123456789"], ["12345678901234567890", "a:1234567890123456789"]),
    ],
)
def test_values(ws, column, expected):
    sent = through(ws, pd.DataFrame({"a.b": column})).sent()
    assert json.dumps([record["a.b"] for record in sent]) == json.dumps(expected)


def test_only_an_unsafe_number_is_reported(ws):
    assert codes(through(ws, [{"a": 2**53 - 1, "b": ":12345678901234567890", "c": 1e300}])) == set()
    assert through(ws, [{"a": [2**53]}, {}]).findings[["code", "records"]].values.tolist() == [["unsafe-integer", 1]]


def test_named_index_levels_are_fields(ws):
    frame = pd.DataFrame({"a": [1], "b": [2], 3: [4]}).set_index(["a", "b"])
    assert through(ws, frame).sent() == [{"a": 1, "b": 2, "3": 4}]
    assert through(ws, pd.DataFrame({"a": [1]}).set_index("a", drop=False)).sent() == [{"a": 1}]


def test_frames_can_come_a_piece_at_a_time(ws):
    assert through(ws, (pd.DataFrame([row]) for row in rows(3))).sent() == rows(3)
    assert through(ws, pd.DataFrame(rows(2)).itertuples(index=False)).sent() == rows(2)
    assert through(ws, lambda window: rows(2)).sent() == rows(2)


def circular():
    record = {}
    record["me"] = record
    return [record]


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (pd.DataFrame({"x": [1.0, np.inf]}), "row 2, at x: JSON has no infinity"),
        ([{"a": [{"b": b"bytes"}]}], "row 1, at a[0].b: JSON has no way to hold a value of type bytes"),
        (pd.DataFrame([[1, 2]], columns=[1, "1"]), '2 columns are named "1"'),
        (pd.DataFrame({("a", "b"): [1]}), "several levels"),
        (pd.DataFrame({"id": [1]}, index=pd.Index([2], name="id")), 'both named "id"'),
        ([{"id": 1}, 5], "row 2: a record is a dict"),
        ({"src": {"id": 1}}, "put it in a list"),
        ({"scr": []}, 'Did you mean "src"?'),
        ({"dst": []}, "bound in responses"),
        (None, 'The source "src" has no data'),
        (circular(), "contains itself"),
    ],
)
def test_bad_data_is_refused_with_its_place_before_anything_is_sent(ws, data, words):
    seen = []
    with pytest.raises(DataError) as refusal:
        through(ws, data, responses={"dst": seen.append})
    assert (words in str(refusal.value), seen) == (True, [])


def test_a_key_that_no_record_has_is_refused(ws):
    with pytest.raises(DataError, match='Did you mean "Order No"'):
        through(ws, pd.DataFrame({"Order No": [1]}), key="order no")


def test_the_callers_data_is_never_changed(ws):
    frame = pd.DataFrame({"lines": [[{"q": np.nan}]], "big": [2**60]})
    before = copy.deepcopy(frame.to_dict("records"))
    through(ws, frame, responses={"dst": lambda record: record["lines"].clear()})
    assert repr(frame.to_dict("records")) == repr(before)


@pytest.mark.parametrize(
    ("values", "dtype"),
    [
        ([1, None], "Int64"),
        ([True, None], "boolean"),
        ([1, 0.5], "float64"),
        ([1, "1"], "object"),
        ([1, True], "object"),
        ([10**20], "object"),
    ],
)
def test_a_column_keeps_its_values(values, dtype):
    column = records_frame([{"a": value} for value in values])["a"]
    assert (column.dtype, [None if pd.isna(each) else each for each in column]) == (dtype, values)


SCALARS = (
    st.none() | st.booleans() | st.integers(1 - 2**53, 2**53 - 1) | st.floats(-1e15, 1e15) | st.text(st.characters())
)
VALUES = st.recursive(
    SCALARS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3)
)


def test_any_json_record_survives_a_script():
    with Workspace() as ws:

        @settings(derandomize=True, deadline=None, max_examples=40, database=None)
        @given(st.lists(st.dictionaries(st.text(), VALUES, max_size=4), max_size=4))
        def survives(records):
            assert ws.run_hook("transform", "const same = o => o.record", records).sent() == records

        survives()


@pytest.mark.parametrize("zone", [None, "UTC", "Asia/Kolkata"])
@pytest.mark.parametrize(
    ("unit", "last"),
    [("s", "0800-01-02T03:04:05"), ("ms", "1969-12-31T23:59:59.999"), ("ns", "2026-01-01T00:00:00.0000001")],
)
def test_a_column_of_times_enters_as_each_would_alone(ws, zone, unit, last):
    times = pd.Series(np.array(["2026-03-02T08:00", "NaT", last], dtype=f"datetime64[{unit}]"))
    frame = pd.DataFrame({"at": times.dt.tz_localize("UTC").dt.tz_convert(zone)})
    define(ws, linear({}, into("erp")))
    assert ws.run("f", frame).sent() == ws.run("f", frame.to_dict("records")).sent()
