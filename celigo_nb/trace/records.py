"""A lazy sequence of the records at one point of a run."""

import json
import operator
import weakref
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, Literal, Self, overload

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from celigo_nb.collector import collector_paused
from celigo_nb.data.encode import parse_json
from celigo_nb.data.field_values import RecordFields
from celigo_nb.data.frames import records_frame
from celigo_nb.errors import CeligoError
from celigo_nb.flows.plan.model import Step, Submit
from celigo_nb.trace.storage.segment import Events, Segment
from celigo_nb.trace.storage.segment_index import RowIndex, Rows
from celigo_nb.trace.trace import SENT, Trace

Side = Literal["input", "output"]


@dataclass(frozen=True, eq=False)
class Subset:
    """Some events of a trace: their positions, by the `serial` of their segment, which this must not keep alive."""

    positions: dict[int, NDArray[np.intp]]


@dataclass(frozen=True)
class Selection:
    """Which events' records are meant: a stage's input or output, perhaps only those of one mark or page."""

    slot: int
    side: Side
    mark: int | None = None
    page: int | None = None
    subset: Subset | None = None
    """Those that a condition has kept."""

    def events(self, segment: Segment) -> Events:
        events = segment.events()
        return events[self.positions_in(segment, events)]

    def positions_in(self, segment: Segment, events: Events) -> NDArray[np.intp]:
        if self.subset is None:
            return self.positions(events)
        kept = self.subset.positions.get(segment.serial, np.empty(0, np.intp))
        return kept[self.positions(events[kept])]

    def keeping(self, trace: Trace, kept: NDArray[np.bool_]) -> "Selection":
        """The selection of those of its records that are marked in `kept`."""
        positions, done = {}, 0
        for part in self.row_index(trace).parts.tolist():
            segment = trace.segments[part]
            here = self.positions_in(segment, segment.events())
            positions[segment.serial] = here[kept[done : done + len(here)]]
            done += len(here)
        return replace(self, subset=Subset(positions))

    def positions(self, events: Events) -> NDArray[np.intp]:
        chosen: NDArray[np.bool_] = events["slot"] == self.slot
        chosen &= events[self.side] >= 0
        if self.mark is not None:
            chosen &= events["mark"] == self.mark
        if self.page is not None:
            chosen &= events["page"] == self.page
        return np.flatnonzero(chosen)

    def row_index(self, trace: Trace) -> RowIndex:
        if self.subset is not None and self.page is None:
            counts = [len(self.subset.positions.get(segment.serial, ())) for segment in trace.segments]
            return RowIndex.of(list(range(len(counts))), counts)
        if self.page is not None:
            parts = parts_of_page(trace.segment_index.tallies[self.slot], self.page)
            return RowIndex.of(parts, [len(self.events(trace.segments[part])) for part in parts])
        if self.mark is not None:
            marks = trace.segment_index.marks[self.slot]
            return RowIndex.of(marks["part"], marks["count"] * (marks["mark"] == self.mark))
        tallies = trace.segment_index.tallies[self.slot]
        return RowIndex.of(tallies["part"], tallies[self.side])

    def texts(self, segment: Segment) -> list[bytes]:
        stored = segment.records()
        return [stored[line] for line in self.events(segment)[self.side].tolist()]


def parts_of_page(tallies: Rows, page: int) -> list[int]:
    return list(tallies["part"][(tallies["first_page"] <= page) & (page <= tallies["last_page"])].tolist())


@lru_cache(maxsize=4)
def _recent_texts(selection: Selection, reference: weakref.ref[Segment]) -> list[bytes]:
    """Caches a few segments' records for indexing in a loop, without keeping any run alive."""
    segment = reference()
    assert segment is not None
    return selection.texts(segment)


class RecordSequence(Sequence[Any]):
    """The records that a `Selection` picks, read as they are asked for. `Records` adds the display."""

    def __init__(self, trace: Trace, selection: Selection, title: str = "") -> None:
        self._trace, self._selection = trace, selection
        self.title = title
        """Where in the run the records are from, as in `run.sent().title`."""
        self._row_index = selection.row_index(trace)

    @property
    def df(self) -> pd.DataFrame:
        """The records as a DataFrame, in which an absent field and a null look alike, as in `run.sent().df`."""
        with collector_paused():
            return records_frame(list(self))

    @property
    def from_private_mock(self) -> bool:
        """Whether displays withhold them for holding a saved mock's data, as in `run.sent().from_private_mock`."""
        return self._selection.slot in self._trace.private_slots

    def page(self, number: int) -> Self:
        """The records of one page, whose `number` counts from 0 as `pageIndex` does, as in `run.sent().page(0)`."""
        if operator.index(number) < 0:
            raise CeligoError(f"Pages are numbered from 0, so there is no page {number}.")
        return self._narrowed(replace(self._selection, page=number), f"page {number}")

    def _narrowed(self, selection: Selection, how: str) -> Self:
        narrowed = copy(self)
        RecordSequence.__init__(narrowed, self._trace, selection, f"{self.title}, {how}")
        return narrowed

    def texts(self) -> Iterator[bytes]:
        """Each record as JSON text in UTF-8, as in `next(run.sent().texts())`."""
        for segment in self._segments():
            yield from self._selection.texts(segment)

    def _segments(self) -> Iterator[Segment]:
        return (self._trace.segments[part] for part in self._row_index.parts)

    def __len__(self) -> int:
        return self._row_index.total

    def __iter__(self) -> Iterator[Any]:
        for segment in self._segments():
            yield from json.loads(b"[" + b",".join(self._selection.texts(segment)) + b"]")

    @overload
    def __getitem__(self, index: int) -> Any: ...
    @overload
    def __getitem__(self, index: slice) -> list[Any]: ...
    def __getitem__(self, index: int | slice) -> Any:
        if isinstance(index, slice):
            return [self[position] for position in range(len(self))[index]]
        if not -len(self) <= index < len(self):
            raise IndexError(f"There are {len(self)} records, so there is none at {index}.")
        part, place = self._row_index.locate(index % len(self))
        return json.loads(_recent_texts(self._selection, weakref.ref(self._trace.segments[part]))[place])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, RecordSequence | list) and len(self) == len(other) and list(self) == list(other)


def fields_of(trace: Trace, selection: Selection) -> RecordFields:
    """The selected records, ready for a `Matcher` or for summaries."""
    index = selection.row_index(trace)
    segments = [trace.segments[part] for part in index.parts.tolist()]
    return RecordFields(
        lambda: (parse_json(b"[" + b",".join(selection.texts(each)) + b"]") for each in segments), index.total
    )


def sent_by(step: Step) -> Selection:
    """The selection of what an import submitted."""
    submit = next((stage for stage in step.stages if isinstance(stage, Submit)), None)
    if submit is None:
        raise CeligoError(f'"{step.name}" is not an import, so it sent nothing. See output("{step.name}").')
    return Selection(submit.slot, "input", SENT)
