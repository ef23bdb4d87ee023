"""A table's arrays opened into rows: one for each element."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from celigo_nb.data.encode import dump_json
from celigo_nb.data.frames import as_fields
from celigo_nb.errors import CeligoError
from celigo_nb.flows.plan.paths import EVERY, FieldPath, field_path
from celigo_nb.trace.stage_table import Row, RowSource


def keys_in(path: str) -> FieldPath:
    """The keys of a path as a profile writes it, or as a mapping does. A last `[*]` adds nothing."""
    if not isinstance(path, str) or not (keys := field_path(path.removesuffix("[*]").removeprefix("$."))):
        raise CeligoError(f'Name a field by its path, such as "lines" or "lines[*].taxes", not {path!r}.')
    return keys


class ElementRows:
    """The elements at `path`, each as a record of its own. A value that is in no array counts as one element."""

    def __init__(self, source: RowSource, path: str) -> None:
        self._source, self._path, self.keys = source, path, keys_in(path)
        counts = np.fromiter((len(self._elements(each)) for batch in source.records() for each in batch), np.intp)
        self.owners = np.repeat(np.arange(len(counts)), counts)
        """For each element, the number of its record's row."""
        self._firsts = counts.cumsum() - counts

    def __len__(self) -> int:
        return len(self.owners)

    def at(self, numbers: Sequence[int]) -> list[Row]:
        owners = list(dict.fromkeys(self.owners[numbers].tolist()))
        opened = dict(zip(owners, map(self._rows_of, self._source.at(owners)), strict=True))
        return [opened[self.owners[number]][number - self._firsts[self.owners[number]]] for number in numbers]

    def batches(self) -> Iterator[list[Row]]:
        return ([each for row in rows for each in self._rows_of(row)] for rows in self._source.batches())

    def records(self) -> Iterator[list[Any]]:
        return ([each for record in batch for each in self._elements(record)] for batch in self._source.records())

    def _rows_of(self, row: Row) -> list[Row]:
        return [row._replace(content=dump_json(each)) for each in self._elements(row.record)]

    def _elements(self, record: Any) -> list[dict[str, Any]]:
        fields = as_fields(record)
        found = [fields]
        for key in self.keys:
            found = _spread(found) if key is EVERY else [each for holder in found for each in _member(holder, key)]
        # A name can hold a dot.
        if not found and self._path in fields:
            found = [fields[self._path]]
        name = next((key for key in reversed(self.keys) if key is not EVERY), "value")
        return [each if isinstance(each, dict) else {name: each} for each in _spread(found)]


def _member(holder: Any, key: str) -> list[Any]:
    if isinstance(holder, list) and key.isdecimal():
        return holder[int(key) : int(key) + 1]
    return [holder[key]] if isinstance(holder, dict) and key in holder else []


def _spread(values: list[Any]) -> list[Any]:
    present = (value for value in values if value not in (None, ""))
    return [each for value in present for each in (value if isinstance(value, list) else [value])]
