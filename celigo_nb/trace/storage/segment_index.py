"""Which of a trace's segments hold what, so that a question opens only those. A *part* is a segment's number."""

from array import array
from collections import defaultdict
from collections.abc import Iterable
from itertools import accumulate
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from celigo_nb.trace.storage.details import DETAILS
from celigo_nb.trace.storage.key_index import IndexEntries
from celigo_nb.trace.storage.memory import StoredBytes
from celigo_nb.trace.storage.segment import Segment

COUNTED = ("input", "added", "output", "ignored", "failed", "dropped", "unknown")

_TALLIED = (*COUNTED, "first_page", "last_page")
_TALLY = np.dtype([(name, np.int64) for name in ("part", *_TALLIED)])
_MARK = np.dtype([(name, np.int64) for name in ("part", "mark", "count")])
_ERROR = np.dtype([(name, np.int64) for name in ("part", "hash", "count")])
_EXTENT = np.dtype([(name, np.int64) for name in ("first_event", "lowest_id", "highest_id", "details")])

Rows = NDArray[Any]
"""In the order of their `part`, which is a segment's number."""


class RowIndex(NamedTuple):
    """Finds the segment that holds a given row of a table."""

    parts: NDArray[np.int64]
    starts: NDArray[np.int64]
    """The number of each part's first row, and then the total."""

    @classmethod
    def of(cls, parts: Any, counts: Any) -> "RowIndex":
        parts, counts = np.asarray(parts, np.int64), np.asarray(counts, np.int64)
        return cls(parts[counts > 0], np.concatenate([[0], counts[counts > 0].cumsum()]))

    @property
    def total(self) -> int:
        return int(self.starts[-1])

    def locate(self, row: int) -> tuple[int, int]:
        """The row's segment, and its position among that segment's rows."""
        at = self.starts.searchsorted(row, "right") - 1
        return int(self.parts[at]), row - int(self.starts[at])


class _BySlot:
    """An array of rows for each slot, stored as one run of bytes."""

    def __init__(self, rows: dict[int, "array[int]"], dtype: np.dtype[Any]) -> None:
        tables = [rows.get(slot, array("q")).tobytes() for slot in range(max(rows, default=-1) + 1)]
        self._bounds = array("q", accumulate(map(len, tables), initial=0))
        self._stored, self._dtype = StoredBytes(b"".join(tables)), dtype

    def __getitem__(self, slot: int) -> Rows:
        known = 0 <= slot < len(self._bounds) - 1
        return np.frombuffer(self._stored.read(*self._bounds[slot : slot + 2]) if known else b"", self._dtype)


class SegmentIndex:
    def __init__(self, segments: list[Segment], entries_by_segment: list[IndexEntries]) -> None:
        tallies: dict[int, array[int]] = defaultdict(lambda: array("q"))
        marks: dict[int, array[int]] = defaultdict(lambda: array("q"))
        extents, errors, events, numbers_of = array("q"), [], 0, attrgetter(*_TALLIED)
        for part, (segment, entries) in enumerate(zip(segments, entries_by_segment, strict=True)):
            for tally in segment.tallies():
                tallies[tally.slot].extend((part, *numbers_of(tally)))
                for mark in tally.marks.items():
                    marks[tally.slot].extend((part, *mark))
            extents.extend((events, *segment.id_range, sum(1 << DETAILS.index(kind) for kind in entries.details)))
            events += segment.event_count
            if entries.errors:
                pairs = np.frombuffer(entries.errors, np.int64).reshape(-1, 2)
                errors.append(np.insert(pairs, 0, part, axis=1).tobytes())
        self.tallies, self.marks = _BySlot(tallies, _TALLY), _BySlot(marks, _MARK)
        """By slot, a row for each segment that the stage worked in; and for each of its marks there."""
        self._extents, self._errors = StoredBytes(extents.tobytes()), StoredBytes(b"".join(errors))

    def extents(self) -> Rows:
        """A row for every segment: its first event's number, its range of ids, and a bit for each kind of detail."""
        return np.frombuffer(self._extents.read(), _EXTENT)

    def errors(self) -> Rows:
        """A row for each `error_hash` in each segment, with how many records failed with it."""
        return np.frombuffer(self._errors.read(), _ERROR)

    def parts_at(self, slots: Iterable[int], *counted: str) -> list[int]:
        """The segments in which one of these stages worked, or counted a record under one of these names."""
        parts: set[int] = set()
        for rows in map(self.tallies.__getitem__, slots):
            chosen = rows[sum(rows[name] for name in counted) > 0] if counted else rows
            parts.update(chosen["part"].tolist())
        return sorted(parts)

    def parts_with(self, kind: str) -> list[int]:
        """The segments that have details of this kind, which is one of `DETAILS`."""
        return list(np.flatnonzero(self.extents()["details"] & 1 << DETAILS.index(kind)).tolist())

    def parts_holding(self, ids: Any) -> list[int]:
        """The segments whose range of record ids takes in one of these."""
        ordered, extents = np.sort(np.asarray(ids, np.int64)), self.extents()
        holds = ordered.searchsorted(extents["lowest_id"]) < ordered.searchsorted(extents["highest_id"], "right")
        return list(np.flatnonzero(holds).tolist())
