"""Reads what is bound to a source as rows of JSON text."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from typing import Any

import pandas as pd

from celigo_nb.data.encode import Encoder
from celigo_nb.data.frames import frame_records
from celigo_nb.data.lookups import Lookup
from celigo_nb.errors import DataError


class Source:
    def __init__(self, step_name: str, data: Any) -> None:
        """Refuses at once what is plainly no data; reads nothing yet."""
        self._label = f'The data for "{step_name}"'
        self._data = data
        self.encoder = Encoder()
        if isinstance(data, Lookup):
            raise DataError(f'"{step_name}" is a source, so it takes a DataFrame or records, not a Lookup.')
        if not callable(data):
            self._records(data)

    @property
    def total(self) -> int | None:
        """How many rows there are, if that is known without reading them."""
        data = self._data
        if isinstance(data, list | tuple):
            return sum(len(item) if isinstance(item, pd.DataFrame) else 1 for item in data)
        return len(data) if isinstance(data, Sized) else None

    @property
    def fields(self) -> list[str] | None:
        """The records' top-level fields, if those are known without using anything up."""
        data = self._data
        if isinstance(data, pd.DataFrame):
            return [str(name) for name in [*data.index.names, *data.columns] if name is not None]
        if isinstance(data, list | tuple) and all(isinstance(item, Mapping) for item in data):
            return list(dict.fromkeys(str(name) for item in data for name in item))
        return None

    def rows(self) -> Iterator[bytes]:
        # A function gets the delta window, which is None for any other export.
        data = self._data(None) if callable(self._data) else self._data
        for number, record in enumerate(self._records(data), 1):
            yield self.encoder.encode_record(record, self._label, number)

    def _records(self, data: Any) -> Iterator[Any]:
        if isinstance(data, pd.DataFrame):
            return frame_records(data, self._label)
        if isinstance(data, str | os.PathLike):
            raise DataError(f"{self._label} is a path, and files are not read. Read it into a DataFrame first.")
        if isinstance(data, Mapping):
            raise DataError(f"{self._label} is one dict. For a single record, put it in a list.")
        if isinstance(data, bytes) or not isinstance(data, Iterable):
            raise DataError(f"{self._label} must be a DataFrame or records, not {type(data).__name__}.")
        return self._flattened(data)

    def _flattened(self, items: Iterable[Any]) -> Iterator[Any]:
        for item in items:
            if isinstance(item, pd.DataFrame):
                yield from frame_records(item, self._label)
            else:
                yield item


class EncodedSource(Source):
    """Rows that are JSON text already."""

    def __init__(self, rows: Sequence[bytes]) -> None:
        super().__init__("probe", rows)

    def rows(self) -> Iterator[bytes]:
        yield from self._data
