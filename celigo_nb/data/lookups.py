"""What answers a lookup: a table, or a Python function."""

import json
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypedDict

import msgspec
import pandas as pd

from celigo_nb.data.arrow import arrow_frame, arrow_records, is_arrow
from celigo_nb.data.encode import Encoder, dump_json, parse_json
from celigo_nb.data.frames import column_values, frame_fields, frame_records
from celigo_nb.data.responders import Response, describe_failure, envelope_of
from celigo_nb.data.values import as_text, field_value, key_value
from celigo_nb.errors import DataError, suggest
from celigo_nb.flows.plan.model import HeldTable
from celigo_nb.flows.plan.paths import EVERY, FieldPath, field_path
from celigo_nb.flows.plan.reads import key_reads

# ruff: noqa: SLF001 (a `LookupResponder` reads the table of a `Lookup`)

_LABEL = "The Lookup table"
_MAX_HELD_BYTES = 8_000_000
# Copying this much of a table to the engine takes about as long as asking Python about one record.
_BYTES_IN_AN_ASK = 400


class Lookup:
    """A table that answers a lookup with the rows that match each record, in the table's order.

    Keys are compared as text, so "7" finds 7. An empty key finds nothing. Calling it with a record gives its rows.

    Args:
        table: a DataFrame, or a table of Arrow, polars or DuckDB. It is copied at once, so later changes do not count.
        on: pairs a field of the record, or a dotted path, with a column. A name or a list of names serves where
            both are called the same. For a search that is made for each line, write the field as "lines[*].sku".

    Example:
        customers = Lookup(samples.customers(), on={"customerId": "id"})
        customers({"customerId": "C-001"})
    """

    def __init__(self, table: Any, on: Mapping[str, str] | Iterable[str] | str) -> None:
        table = arrow_frame(table, _LABEL) if is_arrow(table) else table
        if not isinstance(table, pd.DataFrame):
            raise DataError(f"A Lookup takes a DataFrame, not {type(table).__name__}.")
        names = [on] if isinstance(on, str) else on
        fields = names if isinstance(names, Iterable) else []
        if not (pairs := {str(field): str(on[field] if isinstance(on, Mapping) else field) for field in fields}):
            raise DataError('A Lookup needs to know what to match, as in on={"customerId": "id"}.')
        columns = frame_fields(table, _LABEL)
        for column in pairs.values():
            if column not in columns:
                raise DataError(f'{_LABEL} has no column "{column}". {suggest(column, columns)}')
        self.on = pairs
        """The column that each field is matched with, as in `Lookup(orders, "id").on`."""
        self._encoder = Encoder()
        self._paths = [(field, field_path(field)) for field in pairs]
        rows = list(self._encoder.encode_records(frame_records(table, _LABEL), _LABEL))
        keys = zip(*(map(_cell_text, column_values(columns[column])) for column in pairs.values()), strict=True)
        self._bytes = sum(map(len, rows))
        self._index: dict[tuple[str | None, ...], list[bytes]] = {}
        for key, row in zip(keys, rows, strict=True):
            self._index.setdefault(key, []).append(row)

    def _rows_for(self, record: Any, *, blank: bool = False) -> list[bytes]:
        """The matching rows as JSON text. With `blank`, an empty key finds the rows that have none."""
        key = tuple([_key_text(_key_of(record, name, path)) for name, path in self._paths])
        return self._index.get(key, []) if blank or None not in key else []

    def __call__(self, record: Any) -> list[Any]:
        return [json.loads(row) for row in self._rows_for(record)]

    def __repr__(self) -> str:
        return f"<Lookup of {sum(None not in key for key in self._index):,} keys on {self.on}>"


def _key_of(record: Any, name: str, path: FieldPath) -> Any:
    """A wildcard stands for the one line that its array has been cut down to."""
    if type(record) is dict and name in record and EVERY not in path:
        return record[name]
    keys: list[str] = []
    for key in path:
        if key is not EVERY:
            keys.append(key)
        elif isinstance(lines := field_value(record, keys), list):
            if len(lines) > 1:
                raise DataError(f'{_LABEL} is matched on "{name}", but this search is not for one of those lines.')
            keys.append("0")
    return key_value(record, name, keys)


def _key_text(value: Any) -> str | None:
    """None for an empty key. The order of an object's fields does not count."""
    if type(value) in (str, int):
        return str(value) or None
    if isinstance(value, dict | list):
        return json.dumps(value, sort_keys=True)
    return None if value is None else as_text(value)


def _cell_text(value: Any) -> str | None:
    """A table's key. It goes through JSON, so that a timestamp or a Decimal is what a record would hold."""
    is_plain = type(value) is int or (type(value) is str and value.isascii())
    return _key_text(value if is_plain else parse_json(Encoder().encode(value, _LABEL)))


def _key_parser(fields: Iterable[str]) -> Callable[[str], Any]:
    """Parses only the part of a record that holds these fields, where their names make that plain."""
    if not all(name.isidentifier() for field in fields for name in field.split(".")):
        return parse_json
    names = {name: Any for field in fields for name in (field, field.partition(".")[0])}
    decode = msgspec.json.Decoder(TypedDict("Keys", names, total=False)).decode  # type: ignore[operator]

    def parse(text: str) -> Any:
        try:
            return decode(text)
        except (ValueError, msgspec.MsgspecError):
            # A group of rows, or a lone surrogate.
            return parse_json(text)

    return parse


def _found(rows: list[bytes], more_fields: bytes = b"") -> bytes:
    return b'{"results":[%b]%b}' % (b",".join(rows), more_fields)


class LookupResponder:
    """Asks a lookup's binding about one record at a time."""

    def __init__(self, name: str, binding: Any) -> None:
        if not callable(binding):
            advice = 'Lookup(table, on={"record field": "column"})'
            raise DataError(f'"{name}" is a lookup, so it takes a function or {advice}, not {type(binding).__name__}.')
        self._label = f'The results of "{name}"'
        self._binding: Any = binding
        self.is_table = isinstance(binding, Lookup)
        self.encoder: Encoder = self._binding._encoder if self.is_table else Encoder()
        self._parse = _key_parser(self._binding.on) if self.is_table else parse_json

    def held_table(self, name: str | None) -> HeldTable | None:
        """How the engine can answer in place of a table. It takes a copy only once that has come to pay."""
        table = self._binding
        if not self.is_table or table._bytes > _MAX_HELD_BYTES or any(EVERY in path for _, path in table._paths):
            return None
        return HeldTable(name, key_reads(table.on), table._bytes // _BYTES_IN_AN_ASK)

    def contents(self) -> bytes:
        """The table's keys and the answer to each, as `Contents` in pipeline/held-table.ts."""
        index = self._binding._index
        keys = [key for key in index if None not in key]
        return dump_json([keys, [_found(index[key]).decode() for key in keys]])

    def answer(self, record: str) -> bytes:
        """The results for one record. Both are JSON text."""
        return self._results(self._parse(record))

    def answer_search(self, search: tuple[Any, bool]) -> bytes:
        """The results for a parsed record that is cut down to a line, and whether the search is for blanks."""
        line, blank = search
        # The lines of one record share its other fields, and a function may change what it gets.
        return self._results(line if self.is_table else json.loads(json.dumps(line)), blank)

    def _results(self, record: Any, blank: bool = False) -> bytes:
        """An exception fails the record."""
        try:
            if self.is_table:
                return _found(self._binding._rows_for(record, blank=blank))
            return self._read(self._binding(record))
        except Exception as error:
            return self._failure("lookup_error", *describe_failure(error))

    def _read(self, returned: Any) -> bytes:
        """As a `Found`, in pipeline/environment.ts."""
        if not isinstance(returned, Response):
            return _found(self._rows(returned), b',"lone":true' * isinstance(returned, Mapping))
        if returned.errors or not 200 <= returned.status < 300:
            failure = envelope_of(returned) | ({"_json": None} if returned.body is None else {})
            return self.encoder.encode({"failure": failure}, self._label)
        is_lone = isinstance(returned.body, Mapping | pd.Series)
        return _found(self._rows(returned.body), b',"lone":true,"status":%d' % returned.status * is_lone)

    def _failure(self, code: str, message: str, location: str | None = None) -> bytes:
        return json.dumps({"error": {"code": code, "message": message, "location": location}}).encode()

    def _rows(self, returned: Any) -> list[bytes]:
        if isinstance(returned, pd.DataFrame):
            returned = frame_records(returned, self._label)
        elif is_arrow(returned):
            returned = arrow_records(returned, self._label)
        elif isinstance(returned, pd.Series):
            returned = [returned.to_dict()]
        elif returned is None or isinstance(returned, Mapping | str) or not isinstance(returned, Iterable):
            returned = [] if returned is None else [returned]
        return [self.encoder.encode_record(each, self._label, number) for number, each in enumerate(returned, 1)]
