"""Which of the records at hand a source reads, and which it marks as exported."""

from collections.abc import Iterator, Mapping, MutableMapping
from typing import Any

import numpy as np

from celigo_nb.flows.plan.model import Step

_TRUE = ("true", "t", "1")


def _is_set(flag: Any) -> bool:
    """Files deliver flags as text, and databases as numbers."""
    if isinstance(flag, str):
        return flag.lower() in _TRUE
    return isinstance(flag, int | float | np.bool_ | np.number) and bool(flag == 1)


class Selection:
    def __init__(self, step: Step | None = None, *, live: bool = False) -> None:
        """`live` is for a function, which stands for the application. Other data is never changed."""
        self.window = step.window if step else None
        self.live = live
        self.passed_over = 0
        """Records that a once export found marked already."""
        self._flag = step.once_field if step else None
        self._room = step.most_rows if step else None
        self._taken: list[Any] = []

    @property
    def full(self) -> bool:
        return self._room == 0

    @property
    def marks(self) -> bool:
        return self.live and self._flag is not None

    def of(self, records: Iterator[Any]) -> Iterator[Any]:
        return records if self._flag is None and self._room is None else self._selected(records)

    def _selected(self, records: Iterator[Any]) -> Iterator[Any]:
        for record in records:
            if self._flag and isinstance(record, Mapping) and _is_set(record.get(self._flag)):
                self.passed_over += 1
                continue
            if self.marks:
                self._taken.append(record)
            if self._room is not None:
                self._room -= 1
            yield record
            if self.full:
                return

    def mark(self, count: int) -> None:
        """Sets a once export's flag on the first records taken."""
        for record in self._taken[:count]:
            if isinstance(record, MutableMapping):
                record[self._flag] = True
