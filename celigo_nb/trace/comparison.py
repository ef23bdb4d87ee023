"""What became of every record of a run at each step, and where two runs differ in that."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from celigo_nb.data.encode import parse_json
from celigo_nb.flows.plan.model import ForeignScript, Group, Route, Submit, TraceKey
from celigo_nb.trace.changes import ABSENT, Change, changes
from celigo_nb.trace.storage.segment import Segment
from celigo_nb.trace.trace import SENT, UNKNOWN_KEY, Trace

NOT_REACHED = "not reached"
NO_STEP = "no such step"
NO_RECORD = "no such record"


class Identity(NamedTuple):
    """What tells a record from all others in a run, and finds it again in another run."""

    key: str
    kind: str
    """A group has its first row's key, and a child's key may be some record's too."""
    repeat: int
    """How many earlier records have the same key and kind."""

    @property
    def qualifier(self) -> str:
        """What follows the key, where that alone would not tell which record it is."""
        return f" ({self.kind})" * (self.kind != "record") + f" (no. {self.repeat + 1})" * bool(self.repeat)


@dataclass
class StepOutcomes:
    """What one step did, by record id. Copies and children share their record's id, so it can have several."""

    reached: set[int] = field(default_factory=set)
    verdicts: dict[int, list[str]] = field(default_factory=lambda: defaultdict(list))
    branches: dict[int, list[str]] = field(default_factory=lambda: defaultdict(list))
    sent: dict[int, list[bytes]] = field(default_factory=lambda: defaultdict(list))


class RunOutcomes:
    """Reads whole segments at once, as following each record's path would take too long in a large run."""

    def __init__(self, trace: Trace) -> None:
        self._trace = trace
        self.steps = {step.name: StepOutcomes() for step in trace.plan.steps}
        plan = trace.plan
        self.skipped = {step.name for step in plan.steps if plan.starts and (step.idle or step.stands_in)}
        """What comes before the start of a run that began in mid-flow, where there is nothing to compare."""
        self.lost: set[int] = set()
        """Records that could not be followed through preSavePage."""
        self._on_results = [stage.slot in step.result_slots for step, stage in trace.slots]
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

    def outcome(self, step: str, record_id: int | None) -> str:
        if record_id is None:
            return NO_RECORD
        if step not in self.steps:
            return NO_STEP
        if verdicts := self.steps[step].verdicts.get(record_id):
            return listed(verdicts)
        return "passed" if record_id in self.steps[step].reached else NOT_REACHED

    def branch(self, router: str, record_id: int) -> str:
        if router not in self.steps or record_id not in self.steps[router].reached:
            return self.outcome(router, record_id)
        return listed(self.steps[router].branches.get(record_id) or ["no branch"])

    def sent(self, step: str, record_id: int) -> list[bytes]:
        return self.steps[step].sent.get(record_id, []) if step in self.steps else []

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
        for verdict in segment.details("verdicts"):
            step, stage = self._trace.slots[verdict["slot"]]
            place = f"the results' {stage.name}" if self._on_results[stage.slot] else stage.name
            self.steps[step.name].reached.add(verdict["id"])
            self.steps[step.name].verdicts[verdict["id"]].append(f"{verdict['outcome']} at {place}")
            if verdict["outcome"] == "unknown":
                self.lost.add(verdict["id"])


def listed(names: list[str]) -> str:
    """The names as one text, which is the same in whatever order they come."""
    if len(names) == 1:
        return names[0]
    return ", ".join(name + f" ({count} times)" * (count > 1) for name, count in sorted(Counter(names).items()))


class Move(NamedTuple):
    what: Literal["branch", "outcome"]
    before: str
    after: str


class StepDifference(NamedTuple):
    """How one record differs at one step."""

    record: Identity
    step: str
    moves: list[Move]
    sent: tuple[list[bytes], list[bytes]] = ([], [])
    """Before and after. It stays text, as an object for each changed field would take twenty times the memory."""

    def changed_fields(self) -> Iterator[Change]:
        # A record that was sent several times, as children or copies, has its sendings compared in order.
        sendings = list(zip_longest(*self.sent))
        for at, texts in enumerate(sendings):
            old, new = (parse_json(text) if text else ABSENT for text in texts)
            yield from changes(old, new, f"[{at}]" * (len(sendings) > 1))

    def rows(self) -> Iterator[tuple[str, str | None, Any, Any]]:
        """For each difference: what it is, its field if it is in what was sent, and the values before and after."""
        for what, before, after in self.moves:
            yield what, None, before, after
        for kind, field_name, before, after in self.changed_fields():
            yield "sent", field_name, pd.NA if kind == "added" else before, pd.NA if kind == "removed" else after


def differences(before: RunOutcomes, after: RunOutcomes, routers: set[str], sources: set[str]) -> list[StepDifference]:
    """How two runs differ: record by record, and for each in the order of the steps."""
    records = list(before.ids | after.ids)
    pairs = [(before.ids.get(record), after.ids.get(record)) for record in records]
    old_numbers, new_numbers = ({pair[side]: number for number, pair in enumerate(pairs)} for side in (0, 1))
    found: dict[int, list[StepDifference]] = {}
    for step in before.steps | after.steps:
        if step in before.skipped | after.skipped:
            continue
        reached = {old_numbers.get(each) for each in before.steps.get(step, StepOutcomes()).reached}
        reached |= {new_numbers.get(each) for each in after.steps.get(step, StepOutcomes()).reached}
        for number in reached:
            if number is None:
                continue
            old_id, new_id = pairs[number]
            was, now = before.outcome(step, old_id), after.outcome(step, new_id)
            if old_id is None or new_id is None:
                found.setdefault(number, [StepDifference(records[number], step, [Move("outcome", was, now)])])
            elif step in sources or (old_id not in before.lost and new_id not in after.lost):
                branches = (before.branch(step, old_id), after.branch(step, new_id)) if step in routers else ("", "")
                sent = before.sent(step, old_id), after.sent(step, new_id)
                moves = _moves(branches, (was, now))
                # A changed outcome says why one side sent nothing.
                if sent[0] != sent[1] and (all(sent) or was == now):
                    found.setdefault(number, []).append(StepDifference(records[number], step, moves, sent))
                elif moves:
                    found.setdefault(number, []).append(StepDifference(records[number], step, moves))
    return [difference for number in sorted(found) for difference in found[number]]


def _moves(branches: tuple[str, str], outcomes: tuple[str, str]) -> list[Move]:
    """Each pair is before and after."""
    moves = [Move("branch", *branches)] if branches[0] != branches[1] else []
    # At a router, the branch has said already that the record did not come.
    if outcomes[0] != outcomes[1] and not (moves and {*outcomes} & {NOT_REACHED, NO_STEP}):
        moves.append(Move("outcome", *outcomes))
    return moves
