"""Reads any table that has `__arrow_c_stream__`, such as one of Arrow, polars or DuckDB, a batch at a time.

Each function imports pyarrow for itself, so that only such a table pays for that.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import Any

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

    reader, kinds = _reader(table, label), (pa.types.is_integer, pa.types.is_floating, pa.types.is_boolean)
    on_typed([field.name for field in reader.schema if any(is_kind(field.type) for is_kind in kinds)])
    yield from _records(reader, label)


def arrow_frame(table: Any, label: str) -> pd.DataFrame:
    """The whole table, in columns of objects, which change no value."""
    reader = _reader(table, label)
    return pd.DataFrame(list(_records(reader, label)), columns=reader.schema.names, dtype=object)


def _reader(table: Any, label: str) -> Any:
    import pyarrow as pa

    try:
        reader = pa.RecordBatchReader.from_stream(table)
    except pa.ArrowException as error:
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
        values: list[Any] = column.to_pylist(maps_as_pydicts="strict")
    except (pa.ArrowException, ValueError, KeyError, OverflowError) as error:
        raise DataError(f"{label}: {error}. Convert it first.") from None
    return [each and _duration(*each) for each in values] if pa.types.is_interval(column.type) else values


def _duration(months: int, days: int, nanoseconds: int) -> str:
    """An interval, such as DuckDB's, in ISO form."""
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
