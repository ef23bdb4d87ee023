"""What became of every record of a run at each step, in the terms that two runs can be compared in."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from celigo_nb.flows.plan.model import ForeignScript, Group, Route, Stage, Step, Submit, TraceKey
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
class StepFates:
    """By record id. Copies and children share their record's, so one id can have several of each."""

    reached: set[int] = field(default_factory=set)
    verdicts: dict[int, list[str]] = field(default_factory=lambda: defaultdict(list))
    branches: dict[int, list[str]] = field(default_factory=lambda: defaultdict(list))
    sent: dict[int, list[bytes]] = field(default_factory=lambda: defaultdict(list))


class Fates:
    def __init__(self, trace: Trace) -> None:
        self._trace = trace
        self.steps = {step.name: StepFates() for step in trace.plan.steps}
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
            fates, here = self.steps[step.name], events[np.flatnonzero(events["slot"] == slot)]
            fates.reached.update(here["id"].tolist())
            if isinstance(stage, Route):
                for record_id, branch in here[here["mark"] >= 0][["id", "mark"]].tolist():
                    fates.branches[record_id].append(stage.branches[branch].name)
            elif isinstance(stage, Submit):
                records = segment.records()
                for record_id, line in here[here["mark"] == SENT][["id", "input"]].tolist():
                    fates.sent[record_id].append(records[line])
            elif isinstance(stage, ForeignScript):
                records = segment.records()
                for record_id, line in here[here["output"] >= 0][["id", "output"]].tolist():
                    fates.sent[record_id].append(records[line])
            elif isinstance(stage, Group) and step.kind == "source":
                self._kinds |= dict.fromkeys(here["id"][here["input"] < 0].tolist(), "group")
            elif isinstance(stage, TraceKey) and step.kind != "source":
                self._kinds |= dict.fromkeys(here["id"][here["output"] >= 0].tolist(), "child")

    def _read_verdicts(self, segment: Segment) -> None:
        places = [_place(step, stage) for step, stage in self._trace.slots]
        verdicts: list[dict[str, Any]] = segment.details("verdicts")
        for verdict in verdicts:
            fates = self.steps[self._trace.slots[verdict["slot"]][0].name]
            fates.reached.add(verdict["id"])
            fates.verdicts[verdict["id"]].append(f"{verdict['outcome']} at {places[verdict['slot']]}")
            if verdict["outcome"] == "unknown":
                self.lost.add(verdict["id"])


def _place(step: Step, stage: Stage) -> str:
    return f"the results' {stage.name}" if stage.slot in step.result_slots else stage.name


def listed(names: list[str]) -> str:
    """The same text in whatever order the names come."""
    if len(names) == 1:
        return names[0]
    return ", ".join(name + f" ({count} times)" * (count > 1) for name, count in sorted(Counter(names).items()))
