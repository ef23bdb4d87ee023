"""Calls the Python function that stands in for a page hook: a page's DataFrame in, a DataFrame out."""

import json
import re
import traceback
from collections import Counter
from collections.abc import Callable
from numbers import Real
from pathlib import Path
from typing import Any

import pandas as pd

from celigo_nb.data.encode import MAX_SAFE_INTEGER, Encoder, parse_json
from celigo_nb.data.frames import as_fields, column_values, frame_fields, records_frame
from celigo_nb.data.responders import describe_failure
from celigo_nb.data.values import as_text
from celigo_nb.errors import DataError

_LABEL = "The stand-in's result"
_LONG_NUMBER = re.compile("[0-9]{16}")
_LIBRARY_FILE = re.compile(r"(site|dist)-packages|\.px[id]$|\.pyx$")
_MAX_FRAMES = 10

_Columns = dict[str, "pd.Series[Any]"]


class StandIn:
    def __init__(self, hook: str, function: Callable[[pd.DataFrame], Any]) -> None:
        self._hook, self._function = hook, function
        self.encoder = Encoder()

    def answer(self, page_text: str) -> bytes:
        """What becomes of a page, as an `Answer` in pipeline/scripts/stand-in.ts. An exception fails the page."""
        try:
            page = _Page(page_text)
            returned = self._function(page.frame)
        except Exception as error:
            return _failure("script_error", *describe_failure(error), stack=_own_frames(error))
        try:
            origins, records = page.read(returned)
            if self._hook != "preSavePage":
                self._check_one_row_each(origins)
            texts = [self.encoder.encode(record, _LABEL, number) for number, record in enumerate(records, 1)]
        except DataError as error:
            return _failure("invalid_extension_response", str(error))
        return b'{"origins":%b,"records":[%b]}' % (json.dumps(origins).encode(), b",".join(texts))

    def _check_one_row_each(self, origins: list[int | None]) -> None:
        rule = f"{self._hook} cannot add records: only preSavePage can."
        if None in origins:
            raise DataError(f"{_LABEL} has a new index label in row {origins.index(None) + 1}. {rule}")
        for label, count in Counter(origins).items():
            if count > 1:
                raise DataError(f"{_LABEL} has the index label {label} on {count} rows. {rule}")


def _failure(code: str, message: str, location: str | None = None, stack: str | None = None) -> bytes:
    error = {"code": code, "message": message, "location": location, "stack": stack}
    return json.dumps({"error": {name: text for name, text in error.items() if text}}).encode()


def _own_frames(error: Exception) -> str:
    """The user's functions and lines, innermost first as in JavaScript. Those inside pandas would bury them."""
    frames = reversed(traceback.extract_tb(error.__traceback__))
    own = [each for each in frames if not _LIBRARY_FILE.search(each.filename) and each.filename != __file__]
    return "\n".join(f"at {each.name} ({Path(each.filename).name}:{each.lineno})" for each in own[:_MAX_FRAMES])


def _parsed(text: str) -> Any:
    """A long whole number is a float, as in JavaScript, or it would go back as text."""
    if not _LONG_NUMBER.search(text):
        return parse_json(text.encode())
    return json.loads(text, parse_int=lambda each: int(each) if abs(int(each)) <= MAX_SAFE_INTEGER else float(each))


class _Page:
    """A page's records as a DataFrame, and the way back from the DataFrame that a function made of it."""

    def __init__(self, text: str) -> None:
        self._text, self._records = text, _parsed(text)
        self.frame = records_frame(self._records)
        self._names = list(self.frame.columns)
        # pandas drops an index's name wherever it numbers rows anew, which tells those numbers from the page's.
        self._index_name = "_row"
        while self._index_name in self._names:
            self._index_name += "_"
        self.frame.index.name = self._index_name

    def read(self, returned: Any) -> tuple[list[int | None], list[Any]]:
        """For each row: the position of the record that it came from, if any, and the record that it now is."""
        if not isinstance(returned, pd.DataFrame):
            raise DataError(_not_a_frame(returned))
        columns = frame_fields(returned, _LABEL)
        labels = columns.pop(self._index_name, None)
        if labels is None:
            # After set_index, the labels are a field's values.
            origins = self._positions(returned.index if returned.index.names == [None] else range(len(returned)))
        else:
            origins = self._positions(column_values(labels))
        rows = self._rows(columns, origins)
        if labels is None and not self._fields_confirm(origins, rows):
            raise DataError(
                f"{_LABEL} has lost the page's index, so its rows cannot be matched to the records. merge, "
                "ignore_index, set_index and reset_index(drop=True) lose it. Call page.reset_index() first, and keep "
                f'the column "{self._index_name}" that it adds.'
            )
        return origins, [self._record(row, origin) for row, origin in zip(rows, origins, strict=True)]

    def _positions(self, labels: Any) -> list[int | None]:
        # A label that has been through a merge or a concat may now be a float, which finds the same key.
        known: dict[Any, int] = {position: position for position in range(len(self._records))}
        return [known.get(label) if isinstance(label, Real) else None for label in labels]

    def _rows(self, columns: _Columns, origins: list[int | None]) -> list[dict[str, Any]]:
        """Each row's fields. A missing value is null where the record had the field, and otherwise adds none."""
        given = [{} if origin is None else as_fields(self._records[origin]) for origin in origins]
        kept = [name for name in self._names if name in columns]
        # Each record keeps the order of its own fields, unless the function has put the columns in another.
        in_order = list(columns)[: len(kept)] == kept
        rows: list[dict[str, Any]] = [{name: None for name in each if in_order and name in columns} for each in given]
        for name, column in columns.items():
            gaps = column.isna().tolist()
            if column.dtype == object and name not in self._names:
                # In a new column, None is no gap of the page's: the function wrote it.
                gaps = [is_gap and value is not None for is_gap, value in zip(gaps, column, strict=True)]
            for row, fields, value, is_gap in zip(rows, given, column_values(column), gaps, strict=True):
                if not is_gap or name in fields:
                    row[name] = None if is_gap else value
        return rows

    def _fields_confirm(self, origins: list[int | None], rows: list[dict[str, Any]]) -> bool:
        """Whether new labels are right all the same: the fields that no row has changed tell the records apart."""
        # Parsed again, as the function may have changed nested values in place.
        given = [as_fields(record) for record in _parsed(self._text)]
        pairs = [(given[origin], row) for origin, row in zip(origins, rows, strict=True) if origin is not None]
        unchanged = [name for name in self._names if all(_same(old.get(name), new.get(name)) for old, new in pairs)]

        def distinct(names: list[str]) -> int:
            return len({as_text([fields.get(name) for name in names]) for fields in given})

        # With no label of the page's left, rows that only got new ones would pass for new records.
        return distinct(unchanged) == distinct(self._names) and bool(pairs or not rows)

    def _record(self, row: dict[str, Any], origin: int | None) -> Any:
        given = self._records if origin is None else [self._records[origin]]
        if any(isinstance(each, dict) for each in given):
            return row
        if list(row) != ["rows"] or row["rows"] is None:
            raise DataError(f'{_LABEL}: a group is an array, so it needs the column "rows" and can have no other.')
        return row["rows"]


def _same(given: Any, returned: Any) -> bool:
    try:
        return bool(given == returned)
    except (TypeError, ValueError):
        # Such as an array of NumPy's, which the page did not hold.
        return False


def _not_a_frame(returned: Any) -> str:
    if returned is None:
        return "The stand-in returned None. Return the page's DataFrame, even if it was changed in place."
    advice = " To set a column, return page.assign(name=series); to choose rows, page[mask]."
    said = f"The stand-in returned a value of type {type(returned).__name__}, and must return a pandas DataFrame."
    return said + advice * isinstance(returned, pd.Series)
