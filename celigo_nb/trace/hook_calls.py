"""The pages that a run put to its scripts, read from the trace so that the engine can replay them."""

import json
from collections.abc import Collection, Iterator
from functools import cached_property
from typing import Any, Literal

import numpy as np
import numpy.typing as npt
from msgspec import Struct, convert, field

from celigo_nb.flows.plan.model import Plan, script_of
from celigo_nb.trace.storage.segment import StoredRecords
from celigo_nb.trace.trace import Trace

Output = tuple[int, str | None, int]
"""Of one event: the record's id, what came out as JSON text, and the mark."""
Turn = tuple[int, int]

_WHOLE_PAGE = ("preSavePage", "preMap", "postMap", "postSubmit", "postResponseMap", "preParse")


class _Message(Struct, rename="camel"):
    """It crosses to or from labextension/src/engine/replay/ as JSON."""


class ReplayPage(_Message):
    """One page at one stage. Versions of records go by their number in the segment, and -1 is none."""

    slot: int
    page: int
    start: int
    """The position of its first event in the segment."""
    count: int
    """How many records the hook is called for. After those come earlier failures, or a lookup's results."""
    ids: list[int] = field(default_factory=list)
    current: list[int] = field(default_factory=list)
    source: list[int] = field(default_factory=list)
    response: list[int] = field(default_factory=list)
    parents: list[int] = field(default_factory=list)
    standing: list[tuple[int, str]] = field(default_factory=list)
    """By position: the verdicts of a record that had failed or stopped, as JSON."""
    file_meta: Any = None
    file: int = -1
    """The text that `preParse` was given."""
    lost: bool = False
    """It ran out of time or memory."""
    keys: list[str] = field(default_factory=list)
    script: int = -1
    per_record: bool = False
    watched: int | None = None
    """The position of the record whose values are wanted."""


class ReplayBatch(_Message):
    pages: list[ReplayPage]
    records: dict[str, str]


class ReplaySetup(_Message):
    plan: Plan
    counted: list[int]
    """The scripts whose lines are counted."""


class Happening(_Message):
    kind: Literal["value", "branch", "log"]
    line: int
    name: str
    """For a log line, its level."""
    value: Any
    own: bool
    within: Turn | None


class SeenLoop(_Message):
    line: int
    last_line: int
    within: Turn | None
    turns: int
    kept: list[int]


class SeenLog(_Message):
    level: str
    message: str
    location: str
    own: bool
    cells: list[Any]


class SeenThrow(_Message):
    line: int | None
    message: str
    cause: str
    record: int | None
    within: Turn | None


class Seen(_Message):
    """What a replay saw of one record. display/debugger/protocol.py explains loops and turns."""

    happenings: list[Happening]
    loops: list[SeenLoop]
    logs: list[SeenLog]
    cut: bool
    statements: list[int]
    reached: list[int]
    in_hand: Literal["own", "others", "none"]
    """Which records the script was seen to take in hand."""
    thrown: SeenThrow | None
    errors: list[str]
    """The messages of the record's errors, other than a throw."""
    outputs: list[Output]


class LineCount(_Message):
    line: int
    hits: int
    records: int
    first: list[tuple[int, str]]
    """The slot and the trace key of the first of those."""


def script_slots(trace: Trace) -> dict[int, int]:
    """By the slot of each stage that calls a script: that script's number."""
    return {stage.slot: call.script for _, stage in trace.slots if (call := script_of(stage))}


class SegmentPages:
    """The pages that these stages were given in one segment, in order."""

    def __init__(self, trace: Trace, part: int, slots: Collection[int]) -> None:
        self._trace, self._segment, self._events = trace, trace.segments[part], trace.segments[part].events()
        has_notes = part in trace.segment_index.parts_with("pages")
        noted = convert(self._segment.details("pages"), list[ReplayPage]) if has_notes else []
        self._starts = {page.start for page in noted}
        pages = (page for slot in slots for page in self._pages_at(slot, [x for x in noted if x.slot == slot]))
        self.pages = sorted(pages, key=lambda page: page.start)

    @cached_property
    def _records(self) -> StoredRecords:
        return self._segment.records()

    @cached_property
    def _ends(self) -> npt.NDArray[np.intp]:
        """The positions of the events that do not go on with the page before them."""
        changes = np.flatnonzero(np.diff(self._events["slot"]) | np.diff(self._events["page"])) + 1
        return np.union1d(changes, np.fromiter(self._starts, np.intp))

    def _pages_at(self, slot: int, noted: list[ReplayPage]) -> Iterator[ReplayPage]:
        stage = self._trace.slots[slot][1]
        kind, call = stage.__struct_config__.tag, script_of(stage)
        assert call
        for page in noted if kind in (*_WHOLE_PAGE, "preSaveResults") else self._from_events(slot, noted):
            page.script, page.per_record = call.script, kind not in _WHOLE_PAGE
            if not page.ids:
                self._add_inputs(page)
            yield page

    def _add_inputs(self, page: ReplayPage) -> None:
        """Fills in what the engine left to the events. Their inputs are the records or, for postSubmit, responses."""
        # A record that is both sent and failed has a second event, with no input.
        events = self._events[page.start : page.start + 2 * page.count]
        given = events[events["input"] >= 0][: page.count]
        page.ids = given["id"].tolist()
        if page.current:
            page.response = given["input"].tolist()
        else:
            page.current = given["input"].tolist()

    def _from_events(self, slot: int, lost: list[ReplayPage]) -> Iterator[ReplayPage]:
        """A hook that is called for each record gets nothing but the input of that record's event."""
        events = self._events
        rows = np.flatnonzero(events["slot"] == slot)
        if self._trace.status != "completed":
            verdicts = (each for each in self._segment.details("verdicts") if each["slot"] == slot)
            in_flight = [each["id"] for each in verdicts if each.get("reason", "").startswith("run-")]
            rows = rows[~np.isin(events["id"][rows], in_flight)]
        breaks = (np.diff(rows) > 1) | (np.diff(events["page"][rows]) != 0)
        for run in np.split(rows, np.flatnonzero(breaks) + 1):
            if len(given := events[run[events["input"][run] >= 0]]):
                start, ids, current = int(run[0]), given["id"].tolist(), given["input"].tolist()
                is_lost = any(each.start == start for each in lost)
                yield ReplayPage(slot, int(given["page"][0]), start, len(ids), ids, current, lost=is_lost)

    def batch(self, pages: list[ReplayPage]) -> ReplayBatch:
        keys = self._segment.keys()
        for page in pages:
            page.keys = [keys.get(each, "") for each in page.ids]
        lines = {line for page in pages for line in (*page.current, *page.source, *page.response, page.file)}
        return ReplayBatch(pages, {str(line): self._records[line].decode() for line in lines if line >= 0})

    def stopped(self, page: ReplayPage, position: int) -> bool:
        """Whether the record went no further. A record's children share its id, and their events come in order."""
        events, own = self._events[page.start :], page.ids[position]
        outputs = events["output"][(events["slot"] == page.slot) & (events["id"] == own) & (events["input"] >= 0)]
        return page.ids.count(own) == 1 or bool((outputs[page.ids[:position].count(own) :][:1] < 0).all())

    def differs(self, page: ReplayPage, replayed: list[Output], record_id: int | None = None) -> bool:
        """Whether a replay's outputs are not the run's: those of the page, or of one record."""
        outputs: list[Output] = []
        end = next(iter(self._ends[self._ends.searchsorted(page.start, "right") :]), None)
        for slot, number, own_id, _, line, mark in self._events[page.start : end].tolist():
            if (slot, number) == (page.slot, page.page):
                outputs.append((own_id, self._records[line].decode() if line >= 0 else None, mark))
        ours, theirs = ([each[1:] for each in side if record_id in (None, each[0])] for side in (outputs, replayed))
        return _parsed(ours) != _parsed(theirs) if [*map(tuple, theirs)] != ours else False


def _parsed(outputs: list[Any]) -> list[tuple[Any, int]]:
    """A record that Python wrote and no script changed keeps Python's spelling of its JSON."""
    return [(text and json.loads(text), mark) for text, mark in outputs]
