"""Writes a script step's events in the format of a flow's, which the engine's pipeline/recorder.ts defines."""

import json
from array import array
from typing import Any, NamedTuple

import zstandard

from celigo_nb.secret_names import secret_candidates
from celigo_nb.trace.storage.details import DETAILS, details_section
from celigo_nb.trace.storage.packed import PackedSegment, Tally
from celigo_nb.trace.storage.segment import Segment

_MAX_SEGMENT_BYTES = 1_000_000
_EVENT_BYTES = 28


class RecordRef(NamedTuple):
    """The record that an event is about."""

    id: int
    key: str
    last_event: int | None = None


def _as_json(value: Any) -> bytes:
    return json.dumps(value, ensure_ascii=False).encode(errors="replace")


class Recorder:
    def __init__(self) -> None:
        self._segments: list[Segment] = []
        self._record_count = self._event_count = 0
        self._begin()

    def new_record(self, key: str) -> RecordRef:
        self._record_count += 1
        return RecordRef(self._record_count - 1, key)

    def _begin(self) -> None:
        self._events = array("i")
        self._lines: dict[bytes, int] = {}
        self._keys: dict[int, str] = {}
        self._tallies: dict[int, Tally] = {}
        self._details: dict[str, list[Any]] = {kind: [] for kind in DETAILS}
        self._size = 0

    def event(self, slot: int, record: RecordRef, before: bytes | None, after: bytes | None) -> RecordRef:
        """Notes that a record passed a stage, or was added by it if there is nothing `before`."""
        if self._size > _MAX_SEGMENT_BYTES:
            self._flush()
        tally = self._tally(slot)
        tally.input += before is not None
        tally.added += before is None
        tally.output += after is not None
        back = 0 if record.last_event is None else self._event_count - record.last_event
        self._events.extend((slot, 0, record.id, self._line(before), self._line(after), -1, back))
        self._keys[record.id] = record.key
        self._size += _EVENT_BYTES
        self._event_count += 1
        return RecordRef(record.id, record.key, self._event_count - 1)

    def stop(self, slot: int, record: RecordRef, before: bytes | None, outcome: str, /, **verdict: Any) -> None:
        """Notes that a record ended at a stage, with the verdict that says why: see pipeline/entry.ts."""
        self.event(slot, record, before, None)
        tally = self._tally(slot)
        setattr(tally, outcome, getattr(tally, outcome) + 1)
        # It may be among the records that the stage seems to add.
        tally.added -= outcome == "unknown"
        place = {"slot": slot, "page": 0, "id": record.id, "key": record.key}
        self._details["verdicts"].append({**place, "outcome": outcome, **verdict})
        self._size += len(verdict.get("record", ""))

    def log(self, slot: int, level: str, message: str) -> None:
        self._details["logs"].append({"slot": slot, "level": level, "message": message})

    def segments(self) -> list[Segment]:
        self._flush()
        return self._segments

    def _tally(self, slot: int) -> Tally:
        if slot not in self._tallies:
            self._tallies[slot] = Tally(slot, 0, 0, 0, 0, 0, 0, 0, marks={}, first_page=0, last_page=0)
        return self._tallies[slot]

    def _line(self, text: bytes | None) -> int:
        if text is None:
            return -1
        if text not in self._lines:
            self._lines[text] = len(self._lines)
            self._size += len(text)
        return self._lines[text]

    def _flush(self) -> None:
        ids = min(self._keys, default=0), max(self._keys, default=-1)
        keys = [part for pair in self._keys.items() for part in pair]
        lines = b"\n".join(self._lines)
        parts = _as_json([keys, []]), details_section(self._details), self._events.tobytes(), lines
        own, details, events, records = (zstandard.compress(part, 1) for part in parts)
        tallies, candidates = list(self._tallies.values()), secret_candidates(lines)
        self._segments.append(Segment(PackedSegment(ids, tallies, own, details, events, records, candidates)))
        self._begin()
