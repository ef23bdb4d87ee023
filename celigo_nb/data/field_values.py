"""What a filter finds in each of many records, a field at a time. What has been read is kept for the next question."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from celigo_nb.collector import collector_paused
from celigo_nb.data.columns import Container, Numbers, column_of
from celigo_nb.data.frames import as_fields
from celigo_nb.data.summaries import ABSENT
from celigo_nb.data.values import field_value

Keys = tuple[str, ...]

_BATCH_RECORDS = 4000
_MAX_KEPT_FIELDS = 120


class FieldValues(NamedTuple):
    values: list[Any]
    """Each distinct value once, as a `Column` has them, or `ABSENT`."""
    codes: NDArray[np.int32]
    """For each record, where its value is in `values`."""

    def counts(self) -> Numbers:
        return np.bincount(self.codes, minlength=len(self.values))


class RecordFields:
    """The fields of `count` records, which `batches` gives as parsed JSON each time that it is called."""

    def __init__(self, batches: Callable[[], Iterable[Sequence[Any]]], count: int) -> None:
        self._batches, self.count = batches, count
        self.values: dict[Keys, FieldValues] = {}
        self.names: dict[Keys, list[str]] = {}
        """By the keys of an object, or `()` for the records: the names of its fields, in any record."""
        self.mixed: set[Keys] = set()
        """Those of `names` at which some record has an array or a plain value."""

    def batches(self) -> Iterator[list[Any]]:
        waiting: list[Any] = []
        for batch in self._batches():
            waiting += batch
            if len(waiting) >= _BATCH_RECORDS:
                yield waiting
                waiting = []
        if waiting:
            yield waiting

    @collector_paused()
    def read(self, paths: Sequence[Keys], objects: Sequence[Keys] = ()) -> list[FieldValues]:
        for _ in self.reading(paths, objects):
            pass
        return [self.values[path] for path in paths]

    def lengths(self, keys: Keys) -> FieldValues:
        """The `length` of a field that holds no objects, without reading the records again."""
        values, codes = self.read([keys])[0]
        sizes = [each.size if type(each) is Container else ABSENT for each in values]
        return self.values.setdefault((*keys, "length"), _joined([FieldValues(sizes, codes)]))

    def reading(self, paths: Sequence[Keys], objects: Sequence[Keys] = ()) -> Iterator[int]:
        """Adds `paths` to `values` and `objects` to `names`, in short turns. Each gives the records read so far."""
        parts: dict[Keys, list[FieldValues]] = {path: [] for path in paths if path not in self.values}
        names: dict[Keys, dict[str, None]] = {each: {} for each in objects if each not in self.names}
        done = 0
        for batch in self.batches() if parts or names else ():
            for path, found in parts.items():
                column = column_of(_values_at(batch, path))
                found.append(FieldValues(column.values, column.codes.astype(np.int32)))
            for path, seen in names.items():
                holders = _values_at(batch, path) if path else list(map(as_fields, batch))
                if set(map(type, holders)) - {dict, type(None), type(ABSENT)}:
                    self.mixed.add(path)
                seen |= dict.fromkeys(chain.from_iterable(each for each in holders if type(each) is dict))
            yield (done := done + len(batch))
        read = {}
        for path in list(parts):
            read[path] = _joined(parts.pop(path))
            yield done
        if len(self.values) > _MAX_KEPT_FIELDS and read:
            self.values = {path: each for path, each in self.values.items() if path in paths}
        self.values |= read
        self.names |= {path: list(seen) for path, seen in names.items()}


def _values_at(records: list[Any], keys: Keys) -> list[Any]:
    values = records
    for depth, key in enumerate(keys):
        try:
            values = list(map(itemgetter(key), values))
        except (KeyError, TypeError):
            types = set(map(type, values))
            if list not in types:
                values = [each.get(key, ABSENT) if type(each) is dict else ABSENT for each in values]
            elif types == {list} and keys[depth:] == ("length",):
                return list(map(len, values))
            else:
                return [field_value(record, keys, ABSENT) for record in records]
    return values


def _joined(parts: list[FieldValues]) -> FieldValues:
    merged = column_of([value for part in parts for value in part.values])
    starts = np.cumsum([0, *(len(part.values) for part in parts)])
    codes = [merged.codes[part.codes + start] for part, start in zip(parts, starts, strict=False)]
    return FieldValues(merged.values, np.concatenate([np.empty(0, np.int32), *codes], dtype=np.int32))
