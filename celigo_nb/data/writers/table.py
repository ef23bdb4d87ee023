"""Records as the rows and columns of a CSV file or a worksheet."""

import json
from collections.abc import Iterable
from typing import Any


def table_of(records: Iterable[Any]) -> tuple[list[str], list[list[Any]]]:
    """Columns in the order that they first appear. A record that is an array gives a line for each of its rows."""
    lines = [line for record in records for line in (record if isinstance(record, list) else [record])]
    rows = [line if isinstance(line, dict) else {"value": line} for line in lines]
    columns = list(dict.fromkeys(name for row in rows for name in row))
    return columns, [[row.get(name) for name in columns] for row in rows]


def cell_text(value: Any) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    # A float from a DataFrame prints as JavaScript would print it.
    is_whole = isinstance(value, float) and value.is_integer() and abs(value) < 1e21
    return json.dumps(int(value) if is_whole else value, ensure_ascii=False, separators=(",", ":"))
