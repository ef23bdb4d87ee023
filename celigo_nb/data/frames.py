"""DataFrames to records and back. A column is one field, dots and all."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import repeat
from typing import Any

import numpy as np
import pandas as pd

from celigo_nb.data.encode import MAX_SAFE_INTEGER, field_name
from celigo_nb.errors import DataError

_BATCH_ROWS = 1000
_SURROGATE = re.compile("[\ud800-\udfff]")


def frame_records(frame: pd.DataFrame, label: str) -> Iterator[dict[str, Any]]:
    """A record for each row. The frame is checked at once, and converted as the records are read."""
    columns = frame_fields(frame, label)

    def records() -> Iterator[dict[str, Any]]:
        for start in range(0, len(frame), _BATCH_ROWS):
            count = min(_BATCH_ROWS, len(frame) - start)
            values = [column_values(column.iloc[start : start + count]) for column in columns.values()]
            rows = zip(*values, strict=True) if values else [()] * count
            yield from map(dict, map(zip, repeat(list(columns)), rows))

    return records()


def frame_fields(frame: pd.DataFrame, label: str) -> dict[str, "pd.Series[Any]"]:
    """The frame's named index levels and its columns, by field name."""
    if isinstance(frame.columns, pd.MultiIndex):
        raise DataError(f"{label}: the columns have several levels. Flatten them to one name each.")
    names = [field_name(name) for name in frame.columns]
    for name, count in Counter(names).items():
        if count > 1:
            raise DataError(f'{label}: {count} columns are named "{name}", and a record can hold only one.')
    columns = {name: column for name, (_, column) in zip(names, frame.items(), strict=True)}
    levels: dict[str, pd.Series[Any]] = {}
    for number, level in enumerate(frame.index.names):
        if level is None:
            continue
        name, values = field_name(level), frame.index.get_level_values(number).to_series()
        twin = columns.get(name, levels.get(name))
        if twin is None:
            levels[name] = values
        elif column_values(twin) != column_values(values):
            raise DataError(f'{label}: the index and a column are both named "{name}", and differ. Rename one.')
    return levels | columns


def typed_fields(frame: pd.DataFrame, label: str) -> list[str]:
    """The fields that hold numbers or booleans. Dates enter as text anyway."""
    typed = ("integer", "floating", "mixed-integer", "mixed-integer-float", "boolean")
    fields = frame_fields(frame, label).items()
    return [name for name, column in fields if pd.api.types.infer_dtype(column) in typed and column.notna().any()]


def _time_texts(column: "pd.Series[Any]") -> list[Any] | None:
    """What `iso_text` gives, all at once, for the usual column of times: naive or UTC, in whole milliseconds."""
    if not isinstance(times := column.array, pd.arrays.DatetimeArray) or str(times.tz) not in ("None", "UTC"):
        return None
    exact = column.to_numpy(f"datetime64[{times.unit}]")
    if not np.array_equal(rounded := exact.astype("datetime64[ms]"), exact, equal_nan=True):
        return None
    texts: list[str] = np.datetime_as_string(rounded, timezone="UTC" if times.tz else "naive").tolist()
    return texts


def column_values(column: "pd.Series[Any]") -> list[Any]:
    """A column's values as `Encoder` takes them."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        column = column.astype(object)
    values: list[Any]
    if texts := _time_texts(column):
        values = texts
    elif column.dtype.kind == "f" and (width := getattr(column.dtype, "itemsize", 8)) < 8:
        # tolist() would widen a float32 0.1 to 0.10000000149.
        values = list(column.to_numpy(f"f{width}", na_value=np.nan))
    else:
        values = column.tolist()
    if column.dtype != object or any(issubclass(kind, float) for kind in set(map(type, values))):
        for position in np.flatnonzero(column.isna().to_numpy()):
            values[position] = None
    return values


def as_fields(record: Any) -> dict[str, Any]:
    """A record's fields for a table, in which an array of rows stands in the column `rows`."""
    return record if isinstance(record, dict) else {"rows": record}


def records_frame(records: Sequence[Any]) -> pd.DataFrame:
    """JSON records as a DataFrame, in types that lose no digit."""
    rows = [as_fields(record) for record in records]
    names = dict.fromkeys(name for row in rows for name in row)
    index = pd.RangeIndex(len(rows))
    return pd.DataFrame({name: _column([row.get(name) for row in rows]) for name in names}, index=index)


def _column(values: list[Any]) -> "pd.Series[Any]":
    types = set(map(type, values))
    gaps = type(None) in types
    types.discard(type(None))
    dtype: Any = object
    if types == {bool}:
        dtype = "boolean" if gaps else "bool"
    elif types == {str}:
        # pandas' own choice for text; it cannot hold a lone surrogate.
        dtype = object if any(value and not value.isascii() and _SURROGATE.search(value) for value in values) else None
    elif types and types <= {int, float}:
        longest = max((abs(value) for value in values if isinstance(value, int)), default=0)
        if types == {int} and longest < 2**63:
            dtype = "Int64" if gaps else "int64"
        elif longest <= MAX_SAFE_INTEGER:
            dtype = "float64"
    return pd.Series(values, dtype=dtype)
