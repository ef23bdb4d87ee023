"""Reads what is bound to a source as rows of JSON text."""

import io
import os
import time
from array import array
from collections.abc import Iterable, Iterator, Mapping, MutableMapping, Sequence, Sized
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from celigo_nb.data.arrow import arrow_fields, arrow_length, arrow_records, is_arrow, lazy_advice
from celigo_nb.data.encode import Encoder
from celigo_nb.data.envelopes import is_page, page_records
from celigo_nb.data.frames import frame_records, typed_fields
from celigo_nb.data.lookups import Lookup
from celigo_nb.data.readers.archives import check_exists, file_meta, files_at
from celigo_nb.data.readers.formats import records_in
from celigo_nb.data.readers.source_file import Notice, SourceFile
from celigo_nb.errors import DataError
from celigo_nb.flows.plan.file_settings import FileSettings
from celigo_nb.flows.plan.model import Step, Webhook

_TRUE = ("true", "t", "1")
_MAX_COLUMNS_NAMED = 5
_TEXT_FORMATS = ("csv", "xml")


def _is_set(flag: Any) -> bool:
    """Whether a once export's flag is set. Files deliver flags as text, and databases as numbers."""
    if isinstance(flag, str):
        return flag.lower() in _TRUE
    return isinstance(flag, int | float | np.bool_ | np.number) and bool(flag == 1)


class ExportFilter:
    """Which records a delta, once or test export reads, and which it marks as exported."""

    def __init__(self, step: Step | None = None, *, live: bool = False) -> None:
        """`live` is for a function, which stands for the application. Other data is never changed."""
        self.window = step.window if step else None
        self.live = live
        self.marked = array("q")
        """The positions of the records that a once export found marked already."""
        self._seen = 0
        self._flag = step.once_field if step else None
        self._rows_left = step.max_rows if step else None
        self._taken: list[Any] = []

    @property
    def full(self) -> bool:
        return self._rows_left == 0

    @property
    def marks(self) -> bool:
        return self.live and self._flag is not None

    def of(self, records: Iterator[Any]) -> Iterator[Any]:
        return records if self._flag is None and self._rows_left is None else self._selected(records)

    def _selected(self, records: Iterator[Any]) -> Iterator[Any]:
        for record in records:
            self._seen += 1
            if self._flag and isinstance(record, Mapping) and _is_set(record.get(self._flag)):
                self.marked.append(self._seen - 1)
                continue
            if self.marks:
                self._taken.append(record)
            if self._rows_left is not None:
                self._rows_left -= 1
            yield record
            if self.full:
                return

    def mark(self, count: int) -> None:
        """Sets a once export's flag on the first records taken."""
        for record in self._taken[:count]:
            if isinstance(record, MutableMapping):
                record[self._flag] = True


class BoundRows(NamedTuple):
    """What it takes to put a run's results back on the rows that a source was given."""

    indexes: "list[pd.Index[Any]]"
    """That of each of its DataFrames, as it was at the time of the run. Empty if it had other data."""
    marked: Sequence[int]
    """The positions of the rows that a once export passed over."""

    def labels(self) -> "pd.Index[Any] | None":
        """A new index of all the rows, if they came from DataFrames."""
        if len(self.indexes) > 1:
            return self.indexes[0].append(self.indexes[1:])
        return self.indexes[0].copy(deep=True) if self.indexes else None


class RowBatch(NamedTuple):
    """One of a source's files or, with no file, all its rows."""

    file: SourceFile | None
    rows: Iterator[bytes]
    meta: dict[str, Any] | None = None
    """With no file: the `fileMeta` of one that was parsed in an earlier run."""


class ParsedFile(NamedTuple):
    meta: dict[str, Any] | None
    records: Sequence[Any]


@dataclass
class ParsedFiles:
    """What a case gives a source: records that pass as their files did, and are not parsed again."""

    files: Iterable[ParsedFile]
    from_private_mock: bool = False


def is_from_private_mock(data: Any) -> bool:
    """Whether the data is another run's records that may have come from a saved mock."""
    return getattr(data, "from_private_mock", False) is True


class Source:
    """What is bound to a source: a DataFrame, records, a file's path, or a function that gives one of those."""

    def __init__(
        self,
        step_name: str,
        data: Any,
        settings: FileSettings | None = None,
        notice: Notice = lambda code, **details: None,
        selection: ExportFilter | None = None,
        webhook: Webhook | None = None,
    ) -> None:
        """Refuses at once what is plainly no data; reads nothing yet. With `webhook`, each row is a request's body."""
        self._label = f'The data for "{step_name}"'
        self._data = page_records(data, self._label) if is_page(data) else data
        self._webhook = webhook
        self._settings = settings or FileSettings()
        self.notice = notice
        self.selection = selection or ExportFilter()
        self.encoder = Encoder()
        self._indexes: list[pd.Index[Any]] = []
        self._has_other_rows = False
        if isinstance(data, Lookup):
            raise DataError(f'"{step_name}" is a source, so it takes a DataFrame or records, not a Lookup.')
        if isinstance(data, str | os.PathLike):
            self._path(data)
        elif not callable(data) and not isinstance(data, ParsedFiles):
            self._records(data)

    @property
    def total(self) -> int | None:
        """How many rows there are, if that is known without reading them."""
        data = self._data
        if self._webhook and self.fields is None:
            return None
        if is_arrow(data):
            return arrow_length(data)
        if isinstance(data, list | tuple):
            if any(type(item) is not dict and is_arrow(item) for item in data):
                return None
            return sum(len(item) if isinstance(item, pd.DataFrame) else 1 for item in data)
        return len(data) if isinstance(data, Sized) and not isinstance(data, str) else None

    @property
    def fields(self) -> list[str] | None:
        """The records' top-level fields, if those are known without using anything up."""
        data = self._data
        if self._webhook and self._webhook.path_to_records:
            return None
        if isinstance(data, pd.DataFrame):
            return [str(name) for name in [*data.index.names, *data.columns] if name is not None]
        if is_arrow(data):
            return arrow_fields(data)
        if isinstance(data, list | tuple) and all(isinstance(item, Mapping) for item in data):
            return list(dict.fromkeys(str(name) for item in data for name in item))
        return None

    @property
    def bound_rows(self) -> BoundRows:
        return BoundRows([] if self._has_other_rows else self._indexes, self.selection.marked)

    def batches(self) -> Iterator[RowBatch]:
        self._indexes = []
        # A function gets the delta window, which is None for any other export.
        data = self._data(self.selection.window) if callable(self._data) else self._data
        if isinstance(data, str | os.PathLike):
            self._notice_copies()
            for file in files_at(self._path(data), self._settings, self.notice):
                yield RowBatch(file, self.rows_in(file))
        elif isinstance(data, ParsedFiles):
            for meta, records in data.files:
                yield RowBatch(None, self._encoded(iter(records), self._label), meta)
        elif isinstance(data, pd.DataFrame | list | tuple) or is_arrow(data):
            yield RowBatch(None, self._encoded(self._records(data), self._label))
        else:
            # A generator may change a record once it has given it.
            given = enumerate(self.selection.of(self._records(data)), 1)
            yield RowBatch(None, (self.encoder.encode_record(each, self._label, number) for number, each in given))

    def rows_in(self, file: SourceFile) -> Iterator[bytes]:
        return self._encoded(records_in(file), file.label)

    def as_json_file(self, rows: Iterator[bytes]) -> SourceFile:
        """The rows as a file, for `preParse` when it is tried alone on records."""
        content = b"[\n" + b",\n".join(rows) + b"\n]"
        meta = file_meta("data.json", len(content), time.time())
        return SourceFile("data.json", "data.json", meta, lambda: io.BytesIO(content), self._settings, self.notice)

    def _encoded(self, records: Iterator[Any], label: str) -> Iterator[bytes]:
        return self.encoder.encode_records(self.selection.of(records), label)

    def _path(self, data: "str | os.PathLike[str]") -> Path:
        path = Path(data)
        try:
            check_exists(path := path.expanduser(), self._label)
        except (OSError, RuntimeError) as error:
            raise DataError(f"{self._label} is text, so it must be a file's path: {str(error)[:100]}") from None
        return path

    def _frame_records(self, frame: pd.DataFrame) -> Iterator[Any]:
        records = frame_records(frame, self._label)
        self._indexes.append(frame.index.copy(deep=True))
        self._notice_copies()
        if self._settings.type in _TEXT_FORMATS:
            self._notice_typed(typed_fields(frame, self._label))
        return records

    def _notice_typed(self, typed: list[str]) -> None:
        """Reports columns of numbers or booleans, where the platform's file would give only text."""
        if typed and self._settings.type in _TEXT_FORMATS:
            named = ", ".join(f'"{name}"' for name in typed[:_MAX_COLUMNS_NAMED]) + ", ..." * (
                len(typed) > _MAX_COLUMNS_NAMED
            )
            self.notice("typed-data-for-text-source", format=str(self._settings.type).upper(), columns=named)

    def _notice_copies(self) -> None:
        """Reports that a once export cannot mark a DataFrame's or a file's records, which are copies."""
        if self.selection.marks:
            self.notice("once-not-marked")

    def _records(self, data: Any) -> Iterator[Any]:
        if isinstance(data, pd.DataFrame):
            return self._frame_records(data)
        if is_arrow(data):
            self._has_other_rows = True
            self._notice_copies()
            return arrow_records(data, self._label, self._notice_typed)
        if is_page(data):
            return iter(page_records(data, self._label))
        if isinstance(data, Mapping):
            raise DataError(f"{self._label} is one dict. For a single record, put it in a list.")
        if isinstance(data, bytes) or not isinstance(data, Iterable):
            kind = type(data).__name__ + ": give its output()" * hasattr(data, "output") + lazy_advice(data)
            raise DataError(f"{self._label} must be a DataFrame, records or a file's path, not {kind}.")
        return self._flattened(data)

    def _flattened(self, items: Iterable[Any]) -> Iterator[Any]:
        for item in items:
            if type(item) is not dict and (isinstance(item, pd.DataFrame) or is_arrow(item)):
                yield from self._records(item)
            else:
                self._has_other_rows = True
                yield item


class EncodedSource(Source):
    """A source of rows that are JSON text already."""

    def __init__(self, rows: Sequence[bytes]) -> None:
        super().__init__("probe", rows)

    def batches(self) -> Iterator[RowBatch]:
        yield RowBatch(None, iter(self._data))
