"""Lets a source's data be read twice, while the user's function or iterator is asked only once."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from copy import copy
from typing import Any

import pandas as pd

from celigo_nb.data.arrow import arrow_length, arrow_records, is_arrow
from celigo_nb.data.lookups import Lookup
from celigo_nb.data.sources import ParsedFiles, is_from_private_mock


def rereadable(data: Any, label: str) -> Any:
    if isinstance(data, ParsedFiles):
        return ParsedFiles(_Remembered(data.files), data.from_private_mock)
    if is_arrow(data):
        return data if arrow_length(data) is not None else _Remembered(arrow_records(data, label))
    if callable(data) and not isinstance(data, Lookup):
        return _called_once(data, label)
    is_held = isinstance(data, pd.DataFrame | list | tuple | Mapping | str | bytes | os.PathLike)
    return _Remembered(data) if isinstance(data, Iterable) and not is_held else data


def _called_once(function: Callable[[Any], Any], label: str) -> Callable[[Any], Any]:
    windows: list[Any] = []
    results = _Remembered(rereadable(function(window), label) for window in windows)

    def call(window: Any) -> Any:
        windows.append(window)
        return next(iter(results))

    return call


class _Remembered:
    """Gives the items that it has given before, and then goes on, or raises again what the iterator raised."""

    def __init__(self, items: Iterable[Any]) -> None:
        self.from_private_mock = is_from_private_mock(items)
        self._rest = iter(items)
        self._seen: list[Any] = []
        self._error: Exception | None = None

    def __iter__(self) -> Iterator[Any]:
        yield from self._seen
        if self._error:
            raise self._error
        try:
            for item in self._rest:
                # A generator may fill the same dict again.
                self._seen.append(copy(item) if isinstance(item, dict) else item)
                yield item
        except Exception as error:
            self._error = error
            raise
