"""How far a run took each of its records: to which imports, and to a success or an error at which steps."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from celigo_nb.flows.plan.model import Exit, FanOut, Step, Submit, TraceKey
from celigo_nb.flows.reasons import ALREADY_SENT, IN_FLIGHT
from celigo_nb.trace.trace import SENT, Trace

Mask = NDArray[np.bool_]
"""A flag for each record id."""


class StepResult(NamedTuple):
    decided: Mask
    """It succeeded or failed there."""
    skipped: Mask
    """It, or a child or copy with its id, was ignored, dropped or lost track of there."""


class Progress:
    """Holds a few numbers for each record, and reads the records themselves from the trace when asked."""

    def __init__(self, trace: Trace) -> None:
        self.trace = trace
        self.count = int(trace.segment_index.extents()["highest_id"].max(initial=-1)) + 1
        self.parent = np.arange(self.count)
        """By id: the record's own id or, for a child with a key of its own, its parent's."""
        self._admitted = self.mask()
        self._accepted: dict[str, Mask] = defaultdict(self.mask)
        self._first = self._locations()
        self._refused: dict[str, NDArray[np.int32]] = defaultdict(self._locations)
        self._lines = lru_cache(8)(lambda part: trace.segments[part].records())
        for part in range(len(trace.segments)):
            self._read_events(part)
        self._find_parents()

    def mask(self) -> Mask:
        return np.zeros(self.count, bool)

    def by_parent(self, mask: Mask) -> Mask:
        """Moves each child's flag to its parent."""
        parents = self.mask()
        parents[self.parent[mask]] = True
        return parents

    def _locations(self) -> NDArray[np.int32]:
        """By id: a segment's number and a line of its records, or -1."""
        return np.full((self.count, 2), -1, np.int32)

    @cached_property
    def _submits(self) -> dict[int, Step]:
        return {stage.slot: step for step, stage in self.trace.slots if isinstance(stage, Submit)}

    def _read_events(self, part: int) -> None:
        segment = self.trace.segments[part]
        events = segment.events()
        first = events[np.flatnonzero(segment.distances_back() == 0)]
        self._admitted[first["id"][first["input"] >= 0]] = True
        # In reverse, so that the earliest of a record's events is written last.
        first = first[self._first[first["id"], 1] < 0][::-1]
        self._first[first["id"], 0] = part
        self._first[first["id"], 1] = np.where(first["input"] >= 0, first["input"], first["output"])
        sent = events[events["mark"] == SENT]
        for slot in self._submits.keys() & np.unique(sent["slot"]).tolist():
            step, own = self._submits[slot], sent[sent["slot"] == slot]
            self._accepted[step.name][own["id"][own["output"] >= 0]] = True
            if len(refused := own[own["output"] < 0]):
                self._refused[step.name][refused["id"], 0] = part
                self._refused[step.name][refused["id"], 1] = refused["input"]

    def _find_parents(self) -> None:
        trace = self.trace
        naming = [stage.slot for step, stage in trace.slots if isinstance(stage, TraceKey) and step.kind != "source"]
        fanning = [stage.slot for _, stage in trace.slots if isinstance(stage, FanOut) and stage.slot + 1 in naming]
        starts = trace.segment_index.extents()["first_event"]
        waiting: dict[int, int] = {}
        for part in trace.segment_index.parts_at([*fanning, *naming]):
            events, back = trace.segments[part].events(), trace.segments[part].distances_back()
            numbers = starts[part] + np.arange(len(events))
            made, named = np.isin(events["slot"], fanning), np.isin(events["slot"], naming)
            waiting.update(zip(numbers[made].tolist(), events["id"][made].tolist(), strict=True))
            self.parent[events["id"][named]] = [waiting.pop(each) for each in (numbers - back)[named].tolist()]

    def admitted(self) -> list[int]:
        """The ids of the rows that the run was given, in their order."""
        return list(np.flatnonzero(self._admitted).tolist())

    @cached_property
    def keys(self) -> list[str | None]:
        """Trace keys, by id."""
        keys: list[str | None] = [None] * self.count
        for segment in self.trace.segments:
            for record_id, key in segment.keys().items():
                keys[record_id] = key
        return keys

    def first_version(self, record_id: int) -> str | None:
        """The record's JSON text as it came into the run."""
        return self._text(*self._first[record_id].tolist())

    def first_versions(self, ids: list[int]) -> list[str | None]:
        """As `first_version` for each."""
        return self._texts(self._first[ids])

    @property
    def refusing_steps(self) -> set[str]:
        """Those whose destination did not accept something that it was sent."""
        return set(self._refused)

    def refused_versions(self, step: str, ids: list[int]) -> list[str | None]:
        """For each record, the JSON text that the step's destination was sent and did not accept."""
        return self._texts(self._refused[step][ids])

    def _texts(self, locations: NDArray[np.int32]) -> list[str | None]:
        lines = self._lines
        places = zip(*locations.T.tolist(), strict=True)
        return [None if line < 0 else lines(part)[line].decode(errors="surrogatepass") for part, line in places]

    def _text(self, part: int, line: int) -> str | None:
        return None if line < 0 else self._lines(part)[line].decode(errors="surrogatepass")

    def versions(self, parents: Mask) -> Iterator[tuple[int, str]]:
        """The ids of these records, each with the texts that it or a child had on entering a step or on being sent."""
        trace = self.trace
        slots = [stage.slot for _, stage in trace.slots if isinstance(stage, Exit | FanOut | Submit)]
        for part in trace.segment_index.parts_at(slots) if parents.any() else []:
            events = trace.segments[part].events()
            events = events[np.isin(events["slot"], slots) & (events["output"] >= 0)]
            events = events[parents[self.parent[events["id"]]]]
            ids = self.parent[events["id"]]
            is_new = (self._first[ids, 0] != part) | (self._first[ids, 1] != events["output"])
            for record_id, line in set(zip(ids[is_new].tolist(), events["output"][is_new].tolist(), strict=True)):
                yield record_id, self._lines(part)[line].decode(errors="surrogatepass")

    @cached_property
    def _cut_short(self) -> list[dict[str, Any]]:
        """The verdicts of pipeline/abandon.ts."""
        dropped = () if self.trace.status == "completed" else self.trace.verdicts("dropped")
        return [each for each in dropped if each["reason"] in IN_FLIGHT]

    @cached_property
    def in_flight(self) -> Mask:
        """The records that were on their way when the run was cut short."""
        mask = self.mask()
        mask[self.parent[[each["id"] for each in self._cut_short]]] = True
        return mask

    @cached_property
    def delivered(self) -> dict[str, Mask]:
        """By import id: the records that it accepted, in whole or part, or may have."""
        delivered: dict[str, Mask] = defaultdict(self.mask)
        # What preSavePage made of such a record cannot be told, so it may be any that was accepted.
        unfollowed = [each["id"] for each in self.trace.verdicts("unknown") if self._is_at_source(each)]
        for step in self._submits.values():
            if (accepted := self._accepted.get(step.name)) is not None and accepted.any():
                delivered[step.id] |= self.by_parent(accepted)
                delivered[step.id][unfollowed] = True
        for verdict in self._probably_written():
            delivered[self._submits[verdict["slot"]].id][self.parent[verdict["id"]]] = True
            delivered[self._submits[verdict["slot"]].id][unfollowed] = True
        return dict(delivered)

    def _probably_written(self) -> Iterator[dict[str, Any]]:
        """The verdicts of records that were sent and never answered, or were answered without their id."""
        yield from (
            each for each in self._cut_short if each["slot"] in self._submits and each["reason"] in ALREADY_SENT
        )
        if self.trace.segment_index.parts_with("judgements"):
            failed = self.trace.verdicts("failed")
            yield from (each for each in failed if each["slot"] in self._submits and each.get("written"))

    def _is_at_source(self, verdict: dict[str, Any]) -> bool:
        return bool(self.trace.slots[verdict["slot"]][0].kind == "source")

    def result_at(self, step: Step) -> StepResult:
        trace, slots = self.trace, range(step.stages[0].slot, step.exit.slot + 1)
        # A lookup whose results are filtered out has still succeeded.
        of_results = step.result_slots
        reached, failed, skipped, unfinished = np.zeros((4, self.count), bool)
        for part in trace.segment_index.parts_at(slots):
            events = trace.segments[part].events()
            reached[events["id"][(events["slot"] >= slots.start) & (events["slot"] < slots.stop)]] = True
        for part in trace.segment_index.parts_at(slots, "ignored", "dropped", "unknown", "failed"):
            for verdict in trace.segments[part].details("verdicts"):
                if verdict["slot"] in slots and verdict["outcome"] == "failed":
                    failed[verdict["id"]] = True
                elif verdict["slot"] in slots and verdict["slot"] not in of_results:
                    skipped[verdict["id"]] = True
        unfinished[[each["id"] for each in self._cut_short if each["slot"] in slots]] = True
        # Children share an id, so one that is ignored must not hide another's result.
        decided = reached & (failed | self._accepted.get(step.name, False) | ~skipped) & ~unfinished
        return StepResult(decided, skipped | unfinished)
