"""Finds where two runs treated the same record differently."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from celigo_nb.flows.plan.model import ForeignScript, Group, Route, Stage, Step, Submit, TraceKey
from celigo_nb.trace.changes import ABSENT, changes
from celigo_nb.trace.storage.segment import Segment
from celigo_nb.trace.trace import SENT, UNKNOWN_KEY, Trace


class Identity(NamedTuple):
    key: str
    kind: str
    """A group has its first row's key, and a child's key may be some record's too."""
    repeat: int

    @property
    def qualifier(self) -> str:
        """What follows the key, where that alone would not tell which record it is."""
        return f" ({self.kind})" * (self.kind != "record") + f" (no. {self.repeat + 1})" * bool(self.repeat)


@dataclass
class StepOutcomes:
    """By record id. Copies and children share their record's, so one id can have several of each."""

    reached: set[int] = field(default_factory=set)
    verdicts: dict[int, list[str]] = field(default_factory=lambda: defaultdict(list))
    branches: dict[int, list[str]] = field(default_factory=lambda: defaultdict(list))
    sent: dict[int, list[bytes]] = field(default_factory=lambda: defaultdict(list))


class RunOutcomes:
    def __init__(self, trace: Trace) -> None:
        self._trace = trace
        self.steps = {step.name: StepOutcomes() for step in trace.plan.steps}
        self.lost: set[int] = set()
        """Records that could not be followed through preSavePage."""
        self._kinds: dict[int, str] = {}
        keys: dict[int, str] = {}
        for segment in trace.segments:
            keys |= segment.keys()
            self._read_events(segment)
            self._read_verdicts(segment)
        self.unknown = sum(key == UNKNOWN_KEY for key in keys.values())
        self.ids: dict[Identity, int] = {}
        repeats: dict[tuple[str, str], int] = {}
        for record_id, key in sorted(keys.items()):
            if key != UNKNOWN_KEY:
                name = key, self._kinds.get(record_id, "record")
                repeats[name] = repeat = repeats.get(name, -1) + 1
                self.ids[Identity(*name, repeat)] = record_id

    def _read_events(self, segment: Segment) -> None:
        events = segment.events()
        for slot in (tally.slot for tally in segment.tallies()):
            step, stage = self._trace.slots[slot]
            outcomes, here = self.steps[step.name], events[np.flatnonzero(events["slot"] == slot)]
            outcomes.reached.update(here["id"].tolist())
            if isinstance(stage, Route):
                for record_id, branch in here[here["mark"] >= 0][["id", "mark"]].tolist():
                    outcomes.branches[record_id].append(stage.branches[branch].name)
            elif isinstance(stage, Submit):
                records = segment.records()
                for record_id, line in here[here["mark"] == SENT][["id", "input"]].tolist():
                    outcomes.sent[record_id].append(records[line])
            elif isinstance(stage, ForeignScript):
                records = segment.records()
                for record_id, line in here[here["output"] >= 0][["id", "output"]].tolist():
                    outcomes.sent[record_id].append(records[line])
            elif isinstance(stage, Group) and step.kind == "source":
                self._kinds |= dict.fromkeys(here["id"][here["input"] < 0].tolist(), "group")
            elif isinstance(stage, TraceKey) and step.kind != "source":
                self._kinds |= dict.fromkeys(here["id"][here["output"] >= 0].tolist(), "child")

    def _read_verdicts(self, segment: Segment) -> None:
        places = [_place(step, stage) for step, stage in self._trace.slots]
        verdicts: list[dict[str, Any]] = segment.details("verdicts")
        for verdict in verdicts:
            outcomes = self.steps[self._trace.slots[verdict["slot"]][0].name]
            outcomes.reached.add(verdict["id"])
            outcomes.verdicts[verdict["id"]].append(f"{verdict['outcome']} at {places[verdict['slot']]}")
            if verdict["outcome"] == "unknown":
                self.lost.add(verdict["id"])


def _place(step: Step, stage: Stage) -> str:
    return f"the results' {stage.name}" if stage.slot in step.result_slots else stage.name


def listed(names: list[str]) -> str:
    """The same text in whatever order the names come."""
    if len(names) == 1:
        return names[0]
    return ", ".join(name + f" ({count} times)" * (count > 1) for name, count in sorted(Counter(names).items()))


NOT_REACHED = "not reached"
NO_STEP = "no such step"
NO_RECORD = "no such record"


class Difference(NamedTuple):
    record: Identity
    step: str
    what: Literal["branch", "outcome", "sent"]
    field: str | None
    before: Any
    after: Any


def differences(before: RunOutcomes, after: RunOutcomes, routers: set[str], sources: set[str]) -> list[Difference]:
    """Record by record, and for each in the order of the steps."""
    records = list(before.ids | after.ids)
    pairs = [(before.ids.get(record), after.ids.get(record)) for record in records]
    old_numbers, new_numbers = ({pair[side]: number for number, pair in enumerate(pairs)} for side in (0, 1))
    found: dict[int, list[Difference]] = {}
    for step in before.steps | after.steps:
        old, new = before.steps.get(step), after.steps.get(step)
        reached = {old_numbers.get(each) for each in old.reached} if old else set()
        reached |= {new_numbers.get(each) for each in new.reached} if new else set()
        for number in reached:
            if number is None:
                continue
            record, (old_id, new_id) = records[number], pairs[number]
            if old_id is None or new_id is None:
                if number not in found:
                    found[number] = [
                        Difference(record, step, "outcome", None, _outcome(old, old_id), _outcome(new, new_id))
                    ]
                continue
            is_followed = step in sources or (old_id not in before.lost and new_id not in after.lost)
            if is_followed and (rows := _at_step(record, step, step in routers, (old, old_id), (new, new_id))):
                found.setdefault(number, []).extend(rows)
    return [difference for number in sorted(found) for difference in found[number]]


_Side = tuple[StepOutcomes | None, int]


def _at_step(record: Identity, step: str, is_router: bool, old: _Side, new: _Side) -> list[Difference]:
    found = []
    if is_router and (was := _branch(*old)) != (now := _branch(*new)):
        found.append(Difference(record, step, "branch", None, was, now))
    was, now = _outcome(*old), _outcome(*new)
    # At a router, the branch has said already that the record did not come.
    if was != now and not (found and {was, now} & {NOT_REACHED, NO_STEP}):
        found.append(Difference(record, step, "outcome", None, was, now))
    old_sent, new_sent = _sent(*old), _sent(*new)
    # Likewise, the outcome says why one side sent nothing.
    if old_sent != new_sent and ((old_sent and new_sent) or was == now):
        found += _fields(record, step, old_sent, new_sent)
    return found


def _outcome(outcomes: StepOutcomes | None, record_id: int | None) -> str:
    if record_id is None:
        return NO_RECORD
    if outcomes is None:
        return NO_STEP
    if verdicts := outcomes.verdicts.get(record_id):
        return listed(verdicts)
    return "passed" if record_id in outcomes.reached else NOT_REACHED


def _branch(outcomes: StepOutcomes | None, record_id: int) -> str:
    if outcomes is None or record_id not in outcomes.reached:
        return _outcome(outcomes, record_id)
    return listed(branches) if (branches := outcomes.branches.get(record_id)) else "no branch"


def _sent(outcomes: StepOutcomes | None, record_id: int) -> list[bytes] | None:
    return outcomes.sent.get(record_id) if outcomes else None


def _fields(record: Identity, step: str, old: list[bytes] | None, new: list[bytes] | None) -> Iterator[Difference]:
    """A record that was sent several times, as children or copies, has its sendings compared in order."""
    old, new = old or [], new or []
    count = max(len(old), len(new))
    for at in range(count):
        if (was := old[at : at + 1]) == (now := new[at : at + 1]):
            continue
        values = [json.loads(side[0].decode()) if side else ABSENT for side in (was, now)]
        for kind, path, before, after in changes(values[0], values[1], f"[{at}]" * (count > 1)):
            sides = pd.NA if kind == "added" else before, pd.NA if kind == "removed" else after
            yield Difference(record, step, "sent", path, *sides)
