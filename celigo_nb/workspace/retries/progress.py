"""How far a run took each of its records: to which imports, and to a success or an error at which steps."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from celigo_nb.flows.plan.model import Exit, FanOut, Step, Submit
from celigo_nb.flows.reasons import ALREADY_SENT, IN_FLIGHT
from celigo_nb.trace.trace import Trace
from celigo_nb.workspace.retries.versions import Mask, Versions


class StepResult(NamedTuple):
    decided: Mask
    """It succeeded or failed there."""
    skipped: Mask
    """It, or a child or copy with its id, was ignored, dropped or lost track of there."""


class Progress:
    """Holds a few numbers for each record, and reads the records themselves from the trace when asked."""

    def __init__(self, trace: Trace, versions: Versions | None = None) -> None:
        """`versions` may have read some of the trace already."""
        self.trace, self._versions = trace, versions or Versions(trace.plan)
        self._versions.read_on(trace.segments)
        self.count, self._submits = self._versions.count, self._versions.submits
        self.parent = self._versions.parent[: self.count]
        """By id: the record's own id or, for a child with a key of its own, its parent's."""
        self._accepted = {step: mask[: self.count] for step, mask in self._versions.accepted.items()}
        self.first_version = self._versions.first_version

    def mask(self) -> Mask:
        return np.zeros(self.count, bool)

    def by_parent(self, mask: Mask) -> Mask:
        """Moves each child's flag to its parent."""
        parents = self.mask()
        parents[self.parent[mask]] = True
        return parents

    def admitted(self) -> list[int]:
        """The ids of the rows that the run was given, in their order."""
        return list(np.flatnonzero(self._versions.admitted).tolist())

    @cached_property
    def keys(self) -> list[str | None]:
        """Trace keys, by id."""
        keys: list[str | None] = [None] * self.count
        for segment in self.trace.segments:
            for record_id, key in segment.keys().items():
                keys[record_id] = key
        return keys

    def versions(self, parents: Mask) -> Iterator[tuple[int, str]]:
        """The ids of these records, each with the texts that it or a child had on entering a step or on being sent."""
        trace = self.trace
        slots = [stage.slot for _, stage in trace.slots if isinstance(stage, Exit | FanOut | Submit)]
        for part in trace.segment_index.parts_at(slots) if parents.any() else []:
            events = trace.segments[part].events()
            events = events[np.isin(events["slot"], slots) & (events["output"] >= 0)]
            events = events[parents[self.parent[events["id"]]]]
            ids = self.parent[events["id"]]
            first = self._versions.first[ids]
            is_new = (first[:, 0] != part) | (first[:, 1] != events["output"])
            for record_id, line in set(zip(ids[is_new].tolist(), events["output"][is_new].tolist(), strict=True)):
                yield record_id, self._versions.lines(part)[line].decode(errors="surrogatepass")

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
        # Nothing ties what was sent in lost work to the records that it was made from.
        for slot in {each["slot"] for each in self._cut_short if each["reason"] == "sent-in-lost-work"}:
            delivered[self._submits[slot].id] |= self.in_flight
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
            here = (events["slot"] >= slots.start) & (events["slot"] < slots.stop) & (events["id"] >= 0)
            reached[events["id"][here]] = True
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
