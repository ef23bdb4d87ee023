"""A record is found by its key as a DataFrame holds it."""

import datetime as dt
from decimal import Decimal
from uuid import UUID

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from celigo_nb import CeligoError, Response
from celigo_nb.data.keys import trace_key
from tests.support.flows import define, linear
from tests.support.fuzzing import seeded

COLUMNS = {
    "floats": pd.Series([1001.0, 2.5, 1e-7, 1e21]),
    "float32": pd.Series([0.1, 2.0], dtype="float32"),
    "Float32": pd.Series([0.1, 2.0], dtype="Float32"),
    "integers": pd.Series([1, 2**60]),
    "nullable": pd.Series([1, 2], dtype="Int64"),
    "booleans": pd.Series([True, False]),
    "times": pd.Series(pd.to_datetime(["2024-01-02", "2024-01-02 03:04:05.678901"], format="ISO8601")),
    "zoned": pd.Series(pd.date_range("2024-01-02", periods=2, tz="Europe/Berlin")),
    "utc": pd.Series(pd.date_range("2024-01-02", periods=2, tz="UTC")),
    "durations": pd.Series(pd.to_timedelta([1, 2], unit="h")),
    "categories": pd.Series([1.0, 2.0], dtype="category"),
    "objects": pd.Series([dt.date(2024, 1, 2), Decimal("1E+2"), UUID(int=1), {"a": 1.0}, "x" * 300, "1001.0"]),
}
SCALARS = st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(min_size=1)
NAMES = st.text() | st.integers(0, 20).map(str)
LONG = st.builds(lambda start, text: start + text * 200, st.text(max_size=1), st.sampled_from(["a", "😀", "é😀"]))
VALUES = LONG | st.recursive(SCALARS, lambda inner: st.lists(inner) | st.dictionaries(NAMES, inner), max_leaves=4)


@pytest.mark.parametrize("name", COLUMNS)
def test_trace_why_retry_and_resolve_take_the_columns_values(ws, name):
    frame = pd.DataFrame({"id": COLUMNS[name], "row": np.arange(len(COLUMNS[name]))})
    run = define(ws, linear()).run("f", frame, {"dst": lambda _: Response(422)})
    for row in frame.index:
        assert run.trace(frame["id"][row])["record"][0]["row"] == row
        assert str(run.why(frame["id"][row])) == str(run.why(run.errors["trace_key"][row]))
    assert [each["row"] for each in ws.retry(run, keys=frame["id"][0], responses={"dst": dict}).sent()] == [0]
    assert ws.resolve(run, keys=frame["id"][1:]) == len(frame) - 1


@seeded(20)
@given(st.lists(VALUES, min_size=30, max_size=30))
def test_any_value_has_the_key_that_the_engine_gives(ws, values):
    run = ws.run_hook("filter", "const filter = () => false", [{"id": value} for value in values])
    assert list(run.ignored["trace_key"]) == [trace_key(value) for value in values]


@pytest.mark.parametrize("gap", [None, np.nan, pd.NA, pd.NaT])
def test_a_gap_is_no_key(ws, gap):
    with pytest.raises(CeligoError, match="is not a trace key"):
        define(ws, linear()).run("f", [{"id": "null"}]).trace(gap)
