"""Where a run's segments hold each record as it was read and as it was refused, and which imports accepted it."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from celigo_nb.flows.plan.model import FanOut, Plan, Submit, TraceKey
from celigo_nb.trace.storage.segment import Events, Segment
from celigo_nb.trace.trace import SENT

Mask = NDArray[np.bool_]
"""A flag for each record id."""


class Versions:
    """It can be asked while the run goes on. Its arrays are by record id, with room to spare past `count`."""

    def __init__(self, plan: Plan) -> None:
        slots = plan.slots()
        self.submits = {stage.slot: step for step, stage in slots if isinstance(stage, Submit)}
        self._naming = [stage.slot for step, stage in slots if isinstance(stage, TraceKey) and step.kind != "source"]
        self._fanning = [each.slot for _, each in slots if isinstance(each, FanOut) and each.slot + 1 in self._naming]
        self.count = self._event_count = 0
        self.parent = np.arange(0)
        """The record's own id or, for a child with a key of its own, its parent's."""
        self.admitted = np.zeros(0, bool)
        self.accepted: dict[str, Mask] = {}
        """By step."""
        self.first = np.full((0, 2), -1, np.int32)
        """A segment's number and a line of its records, or -1."""
        self._refused: dict[str, NDArray[np.int32]] = {}
        self._unnamed: dict[int, int] = {}
        """By the event that made it, the parent of each child that has yet to get its key."""
        segments: list[Segment] = []
        self._segments = segments
        self.lines = lru_cache(8)(lambda part: segments[part].records())

    def read_on(self, segments: list[Segment]) -> None:
        """Reads those of the run's segments that it has not read yet."""
        for segment in segments[len(self._segments) :]:
            self._add(segment)

    def _add(self, segment: Segment) -> None:
        part, events, back = len(self._segments), segment.events(), segment.distances_back()
        self._segments.append(segment)
        self._make_room(segment.id_range[1] + 1)
        # A source's request has events too, under the id -1.
        first = events[np.flatnonzero((back == 0) & (events["id"] >= 0))]
        self.admitted[first["id"][first["input"] >= 0]] = True
        # In reverse, so that the earliest of a record's events is written last.
        first = first[self.first[first["id"], 1] < 0][::-1]
        self.first[first["id"], 0] = part
        self.first[first["id"], 1] = np.where(first["input"] >= 0, first["input"], first["output"])
        self._read_sent(part, events[events["mark"] == SENT])
        if self._naming:
            self._find_parents(events, back)
        self._event_count += len(events)

    def _make_room(self, count: int) -> None:
        self.count = max(self.count, count)
        if count <= (held := len(self.parent)):
            return
        size = max(count, 2 * held)
        self.parent = np.concatenate([self.parent, np.arange(held, size)])
        self.admitted, self.first = _longer(self.admitted, size, 0), _longer(self.first, size, -1)
        self.accepted = {step: _longer(each, size, 0) for step, each in self.accepted.items()}
        self._refused = {step: _longer(each, size, -1) for step, each in self._refused.items()}

    def _read_sent(self, part: int, sent: Events) -> None:
        for slot in self.submits.keys() & np.unique(sent["slot"]).tolist():
            step, own = self.submits[slot].name, sent[sent["slot"] == slot]
            if step not in self.accepted:
                self.accepted[step] = np.zeros_like(self.admitted)
            self.accepted[step][own["id"][own["output"] >= 0]] = True
            if len(refused := own[own["output"] < 0]):
                if step not in self._refused:
                    self._refused[step] = np.full_like(self.first, -1)
                self._refused[step][refused["id"], 0] = part
                self._refused[step][refused["id"], 1] = refused["input"]

    def _find_parents(self, events: Events, back: NDArray[np.int32]) -> None:
        numbers = self._event_count + np.arange(len(events))
        made, named = np.isin(events["slot"], self._fanning), np.isin(events["slot"], self._naming)
        self._unnamed.update(zip(numbers[made].tolist(), events["id"][made].tolist(), strict=True))
        self.parent[events["id"][named]] = [self._unnamed.pop(each) for each in (numbers - back)[named].tolist()]

    def first_version(self, record_id: int) -> str | None:
        """The record's JSON text as it came into the run."""
        part, line = self.first[record_id].tolist()
        return None if line < 0 else self.lines(part)[line].decode(errors="surrogatepass")

    def first_versions(self, ids: list[int]) -> list[str | None]:
        """As `first_version` for each."""
        return self._texts(self.first[ids])

    @property
    def refusing_steps(self) -> set[str]:
        """Those whose destination did not accept something that it was sent."""
        return set(self._refused)

    def refused_versions(self, step: str, ids: list[int]) -> list[str | None]:
        """For each record, the JSON text that the step's destination was sent and did not accept."""
        return self._texts(self._refused[step][ids])

    def _texts(self, locations: NDArray[np.int32]) -> list[str | None]:
        lines, places = self.lines, zip(*locations.T.tolist(), strict=True)
        return [None if line < 0 else lines(part)[line].decode(errors="surrogatepass") for part, line in places]


def _longer(values: NDArray[Any], size: int, filling: int) -> NDArray[Any]:
    longer = np.full((size, *values.shape[1:]), filling, values.dtype)
    longer[: len(values)] = values
    return longer
