"""A lazy sequence of the records at one point of a run."""

import json
import operator
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Any, Literal, overload

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from celigo_nb.data.frames import records_frame
from celigo_nb.errors import CeligoError
from celigo_nb.plan.model import Step, Submit
from celigo_nb.results.segment import Events, Segment
from celigo_nb.results.trace import SENT, Trace


@dataclass(frozen=True)
class Selection:
    slot: int
    side: Literal["input", "output"]
    mark: int | None = None
    page: int | None = None

    def events(self, segment: Segment) -> Events:
        events = segment.events()
        return events[self.positions(events)]

    def positions(self, events: Events) -> NDArray[np.intp]:
        chosen: NDArray[np.bool_] = events["slot"] == self.slot
        chosen &= events[self.side] >= 0
        if self.mark is not None:
            chosen &= events["mark"] == self.mark
        if self.page is not None:
            chosen &= events["page"] == self.page
        return np.flatnonzero(chosen)

    def count(self, segment: Segment) -> int:
        tally = segment.tallies.get(self.slot)
        if tally is None:
            return 0
        if self.page is not None:
            return len(self.events(segment)) if tally.first_page <= self.page <= tally.last_page else 0
        return int(getattr(tally, self.side)) if self.mark is None else tally.marks.get(self.mark, 0)


class Records(Sequence[Any]):
    """Exact JSON records. Each read gives new objects, so changing one changes nothing in the run."""

    def __init__(self, trace: Trace, selection: Selection, title: str) -> None:
        self._trace, self._selection, self.title = trace, selection, title
        counted = [(segment, count) for segment in trace.segments if (count := selection.count(segment))]
        self._segments = [segment for segment, _ in counted]
        self._starts = [0, *accumulate(count for _, count in counted)]
        self._last_read: tuple[int, list[bytes]] = (-1, [])

    @property
    def df(self) -> pd.DataFrame:
        """The records as a DataFrame, in which an absent field and a null look alike."""
        return records_frame(list(self))

    @property
    def from_private_mock(self) -> bool:
        """Whether they may hold something from a saved mock, and so are not displayed unasked."""
        return self._selection.slot in self._trace.private_slots

    def page(self, number: int) -> "Records":
        """The records of one page, numbered from 0 as `pageIndex` is."""
        if operator.index(number) < 0:
            raise CeligoError(f"Pages are numbered from 0, so there is no page {number}.")
        return Records(self._trace, replace(self._selection, page=number), f"{self.title}, page {number}")

    def texts(self) -> Iterator[bytes]:
        """Each record as JSON text."""
        for part in range(len(self._segments)):
            yield from self._texts(part)

    def _texts(self, part: int) -> list[bytes]:
        last, texts = self._last_read
        if last != part:
            segment = self._segments[part]
            stored = segment.records()
            texts = [stored[line] for line in self._selection.events(segment)[self._selection.side].tolist()]
            self._last_read = (part, texts)
        return texts

    def __len__(self) -> int:
        return self._starts[-1]

    def __iter__(self) -> Iterator[Any]:
        for part in range(len(self._segments)):
            yield from json.loads(b"[" + b",".join(self._texts(part)) + b"]")

    @overload
    def __getitem__(self, index: int) -> Any: ...
    @overload
    def __getitem__(self, index: slice) -> list[Any]: ...
    def __getitem__(self, index: int | slice) -> Any:
        if isinstance(index, slice):
            return [self[position] for position in range(len(self))[index]]
        if not -len(self) <= index < len(self):
            raise IndexError(f"There are {len(self)} records, so there is none at {index}.")
        position = index % len(self)
        part = bisect_right(self._starts, position) - 1
        return json.loads(self._texts(part)[position - self._starts[part]])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Records | list) and len(self) == len(other) and list(self) == list(other)

    def __repr__(self) -> str:
        from celigo_nb.views.records import records_view

        return records_view(self).text()

    def _repr_html_(self) -> str:
        from celigo_nb.views.records import records_view

        return records_view(self).html()


def sent_by(trace: Trace, step: Step) -> Records:
    submit = next((stage for stage in step.stages if isinstance(stage, Submit)), None)
    if submit is None:
        raise CeligoError(f'"{step.name}" is not an import, so it sent nothing. See output("{step.name}").')
    return Records(trace, Selection(submit.slot, "input", SENT), f"sent by {step.name}")
