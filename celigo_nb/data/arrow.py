"""Reads any table that has `__arrow_c_stream__`, such as one of Arrow, polars or DuckDB, a batch at a time.

Each function imports pyarrow for itself, so that only such a table pays for that.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from decimal import Decimal
from tempfile import TemporaryFile
from typing import Any

import numpy as np
import pandas as pd

from celigo_nb.errors import DataError

_BATCH_ROWS = 1000


def is_arrow(data: Any) -> bool:
    """A DataFrame has that method too, but its index and its columns of objects would not survive it."""
    return hasattr(type(data), "__arrow_c_stream__") and not isinstance(data, pd.DataFrame | pd.Series)


def arrow_length(table: Any) -> int | None:
    """As Arrow and polars give it. `len` would run a DuckDB query."""
    lengths = (getattr(table, name) for name in ("num_rows", "height") if hasattr(type(table), name))
    return next(lengths, None)


def arrow_fields(table: Any) -> list[str] | None:
    """The names of the columns, if the table tells them without being read."""
    names = getattr(getattr(table, "schema", None), "names", None)
    if not isinstance(names, list):
        names = getattr(table, "columns", None)
    return names if isinstance(names, list) else None


def arrow_records(
    table: Any, label: str, on_typed: Callable[[list[str]], None] = lambda _: None
) -> Iterator[dict[str, Any]]:
    """Reads nothing until asked. `on_typed` is then told which columns hold numbers or booleans."""
    import pyarrow as pa

    kinds = (pa.types.is_integer, pa.types.is_floating, pa.types.is_boolean)
    with _opened(table, label) as reader:
        on_typed([field.name for field in reader.schema if any(is_kind(field.type) for is_kind in kinds)])
        yield from _records(reader, label)


def arrow_frame(table: Any, label: str) -> pd.DataFrame:
    """The whole table, in columns of objects, which change no value."""
    with _opened(table, label) as reader:
        return pd.DataFrame(list(_records(reader, label)), columns=reader.schema.names, dtype=object)


def lazy_advice(data: Any) -> str:
    """What to add to a refusal of something that is not yet a table, such as a polars LazyFrame."""
    return ": give its collect()" * hasattr(type(data), "collect")


@contextmanager
def _opened(table: Any, label: str) -> Iterator[Any]:
    """A DuckDB result goes through a file: while it is open, its connection can answer no lookup or responder."""
    import pyarrow as pa

    if "duckdb" not in type(table).__module__:
        yield _reader(table, label)
        return
    with TemporaryFile(prefix="celigo-nb-") as file:
        with _reader(table, label) as result, pa.ipc.new_stream(file, result.schema) as writer:
            for batch in result:
                writer.write_batch(batch)
        file.seek(0)
        yield pa.ipc.open_stream(file)


def _reader(table: Any, label: str) -> Any:
    import pyarrow as pa

    try:
        reader = pa.RecordBatchReader.from_stream(table)
    except pa.ArrowException as error:
        if "format string" in str(error):
            raise DataError(f"{label} has a column of a type that Arrow lacks, as Int128 is. Cast it.") from None
        raise DataError(f"{label} is a {type(table).__name__}, which is no table of named columns: {error}") from None
    for name, count in Counter(reader.schema.names).items():
        if count > 1:
            raise DataError(f'{label}: {count} columns are named "{name}", and a record can hold only one.')
    return reader


def _records(reader: Any, label: str) -> Iterator[dict[str, Any]]:
    for batch in reader:
        for start in range(0, batch.num_rows, _BATCH_ROWS):
            rows = batch.slice(start, _BATCH_ROWS)
            columns = [_values(rows.column(name), f'{label}, column "{name}"') for name in rows.schema.names]
            for row in zip(*columns, strict=True) if columns else [()] * rows.num_rows:
                yield dict(zip(rows.schema.names, row, strict=True))


def _values(column: Any, label: str) -> list[Any]:
    import pyarrow as pa

    try:
        if (as_text := _retyped(column.type, pa.string())) != column.type:
            # Through text, so that a float32 0.1 stays 0.1.
            column = column.cast(as_text).cast(_retyped(column.type, pa.float64()))
        values = python_values(column)
    except (pa.ArrowException, ValueError, KeyError, OverflowError) as error:
        raise DataError(f"{label}: {error}. Convert it first.") from None
    needs_mending = any(name in str(column.type) for name in ("month_day_nano_interval", "halffloat"))
    return [_mended(each, column.type) for each in values] if needs_mending else values


def python_values(column: Any) -> list[Any]:
    """An Arrow array's values, with each map as a dict. pyarrow can do that itself only from version 20."""
    values: list[Any] = column.to_pylist()
    return [_with_dicts(each, column.type) for each in values] if "map<" in str(column.type) else values


def _with_dicts(value: Any, kind: Any) -> Any:
    import pyarrow as pa

    if not isinstance(value, dict | list):
        return value
    kind = getattr(kind, "storage_type", kind)
    if pa.types.is_map(kind):
        if repeated := [key for key, count in Counter(key for key, _ in value).items() if count > 1]:
            raise KeyError(f"A map has the key {repeated[0]} twice")
        return {key: _with_dicts(each, kind.item_type) for key, each in value}
    if pa.types.is_struct(kind) and isinstance(value, dict):
        return {field.name: _with_dicts(value[field.name], field.type) for field in kind}
    return [_with_dicts(each, kind.value_type) for each in value] if hasattr(kind, "value_type") else value


def _mended(value: Any, kind: Any) -> Any:
    """The value with its intervals and half floats, however deep, as a DataFrame would give them."""
    import pyarrow as pa

    if value is None:
        return None
    if pa.types.is_interval(kind):
        return _duration(*value)
    if pa.types.is_float16(kind):
        return np.float16(value)
    if pa.types.is_struct(kind):
        return {field.name: _mended(value[field.name], field.type) for field in kind}
    if pa.types.is_map(kind):
        return {key: _mended(each, kind.item_type) for key, each in value.items()}
    return [_mended(each, kind.value_type) for each in value] if isinstance(value, list) else value


def _duration(months: int, days: int, nanoseconds: int) -> pd.Timedelta | str:
    """An interval, such as DuckDB's. Months have no fixed length, so one that has them is put in ISO form here."""
    if not months:
        return pd.Timedelta(days=days) + pd.Timedelta(nanoseconds)
    return f"P{months}M{days}DT{Decimal(nanoseconds).scaleb(-9).normalize():f}S"


def _retyped(kind: Any, narrow_float: Any) -> Any:
    """The type with `narrow_float` in place of each float32 in it, however deep."""
    import pyarrow as pa

    def field(each: Any) -> Any:
        return each.with_type(_retyped(each.type, narrow_float))

    if pa.types.is_float32(kind):
        return narrow_float
    if pa.types.is_struct(kind):
        return pa.struct([field(each) for each in kind])
    if pa.types.is_map(kind):
        return pa.map_(kind.key_field, field(kind.item_field), kind.keys_sorted)
    if pa.types.is_fixed_size_list(kind):
        return pa.list_(field(kind.value_field), kind.list_size)
    if pa.types.is_large_list(kind):
        return pa.large_list(field(kind.value_field))
    return pa.list_(field(kind.value_field)) if pa.types.is_list(kind) else kind
