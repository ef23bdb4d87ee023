"""Everything that a run left behind, before any of it is put in a table.

The engine records an *event* for each record at each stage, and a *verdict* for each that failed, was ignored or was
dropped. A stage goes by its *slot*, its number in the plan. An event's *mark* is what only its stage can tell, such as
the branch that a router chose.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np

from celigo_nb.data.sources import BoundRows
from celigo_nb.errors import CeligoError, suggest
from celigo_nb.flows.findings import Finding, finding
from celigo_nb.flows.plan.model import Plan, Stage, Step, Submit
from celigo_nb.trace.calls import ApiCalls
from celigo_nb.trace.storage.key_index import KeyIndex
from celigo_nb.trace.storage.memory import StoredBytes
from celigo_nb.trace.storage.request_log import RequestLog
from celigo_nb.trace.storage.segment import Segment
from celigo_nb.trace.storage.segment_index import COUNTED, SegmentIndex

Status = Literal["completed", "failed", "canceled"]

TOTALS = ("success", "ignored", "errors", "pages")
"""What the platform counts for each step."""

SENT = 0
"""The mark on a submit's event, as in pipeline/stages/submit.ts."""

UNKNOWN_KEY = "unknown"
"""That of a record which could not be followed, as in pipeline/trace-key.ts."""
_MERGING = ("responseMapping", "postResponseMap")


class SourceFailure(NamedTuple):
    step: int
    message: str
    location: str | None


class FileRead(NamedTuple):
    step: int
    start: int
    """How many of the source's rows came before it."""
    meta: dict[str, Any]


@dataclass(frozen=True, eq=False)
class Trace:
    plan: Plan
    status: Status = "completed"
    segments: list[Segment] = field(default_factory=list)
    state: dict[str, Any] = field(default_factory=dict)
    """The engine's state at the last checkpoint: see pipeline/state.ts."""
    restarts: int = 0
    source_failure: SourceFailure | None = None
    unsafe_integers: list[tuple[int, int, str]] = field(default_factory=list)
    """A step, how many of its records or responses held one, and the first."""
    rows_given: dict[int, int | None] = field(default_factory=dict)
    live_sources: frozenset[int] = frozenset()
    """Those that a function answered."""
    bound_rows: dict[int, BoundRows] = field(default_factory=dict)
    """By source."""
    started: list[tuple[str, Status]] = field(default_factory=list)
    """The flows that ran next, and how each ended."""
    files_read: list[FileRead] = field(default_factory=list)
    requests: dict[int, RequestLog] = field(default_factory=dict)
    """By step: what each bound webhook was given."""
    answer_packs: list[StoredBytes] = field(default_factory=list)
    """What bound functions and tables answered, compressed: see answers.py."""
    api_calls: ApiCalls = field(default_factory=ApiCalls)
    limits: tuple[float, int] | None = None
    """The seconds that a script call had, and the bytes that the engine had."""
    retries: "list[Trace]" = field(default_factory=list)
    """Its automatic retries, which are all there before its Run is returned."""

    def index(self) -> tuple[SegmentIndex, KeyIndex]:
        """Builds the indexes now. If that is done as a run ends, its first question is as quick as any."""
        self.api_calls.pack()
        return self._indexes

    @cached_property
    def _indexes(self) -> tuple[SegmentIndex, KeyIndex]:
        entries = [segment.take_index_entries() for segment in self.segments]
        return SegmentIndex(self.segments, entries), KeyIndex(entries)

    @property
    def segment_index(self) -> SegmentIndex:
        return self._indexes[0]

    @property
    def key_index(self) -> KeyIndex:
        return self._indexes[1]

    @cached_property
    def slots(self) -> list[tuple[Step, Stage]]:
        return self.plan.slots()

    @cached_property
    def tallies(self) -> dict[int, Counter[str | int]]:
        """By slot: records in, added, out and so on by name, and marked events by their mark."""
        totals: dict[int, Counter[str | int]] = {}
        for slot in range(len(self.slots)):
            rows = self.segment_index.tallies[slot]
            total = totals[slot] = Counter({name: int(rows[name].sum()) for name in COUNTED})
            for _, mark, count in self.segment_index.marks[slot].tolist():
                total[mark] += count
        return totals

    @property
    def is_pulled(self) -> bool:
        """Whether its records were pulled from an account, which makes them all private."""
        return bool(self.plan.retry and self.plan.retry.pulled)

    @cached_property
    def private_slots(self) -> frozenset[int]:
        """The stages whose records may hold something from a saved mock, or from a record pulled from an account."""
        if self.is_pulled:
            return frozenset(range(len(self.slots)))
        private: set[int] = set()
        tainted: set[int] = set()
        for number, step in enumerate(self.plan.steps):
            reached = number in tainted
            for stage in step.stages:
                reached = reached or (step.private_mock and stage.name in ("read", "submit"))
                if reached:
                    private.add(stage.slot)
            merges = step.kind == "source" or any(stage.name in _MERGING for stage in step.stages)
            if number in tainted or (step.private_mock and merges):
                tainted.update(step.successors)
            elif reached:
                private.remove(step.exit.slot)
        return frozenset(private)

    @property
    def private_stages(self) -> set[tuple[str, str]]:
        """`private_slots` by the names of step and stage, as rows have them."""
        return {(step.name, stage.name) for step, stage in self.slots if stage.slot in self.private_slots}

    def gets_private_records(self, step: Step) -> bool:
        """Whether records may hold something from a saved mock before the step's own mock has answered."""
        steps = self.plan.steps
        before = (each for each in steps if any(steps[number] is step for number in each.successors))
        return any(each.stages[-1].slot in self.private_slots for each in before)

    def total(self, name: str) -> int:
        return sum(tally[name] for tally in self.tallies.values())

    def sent_count(self, step: Step) -> int:
        return sum(self.tallies[stage.slot][SENT] for stage in step.stages if isinstance(stage, Submit))

    def shown_stages(self, step: Step) -> list[Stage]:
        """The step's stages as users know them. Internal ones show only if a run cut short left records there."""
        return [each for each in step.stages if each.error_source is not None or self.tallies[each.slot]["dropped"]]

    def step_totals(self, number: int) -> dict[str, int]:
        totals = dict(self.state["totals"][number]) if self.state else dict.fromkeys(TOTALS, 0)
        totals["errors"] += bool(self.source_failure and self.source_failure.step == number)
        return totals

    def counts(self) -> dict[str, dict[str, int]]:
        """`step_totals` by name. The platform counts nothing for a router, and knows no stand-in source."""
        steps = enumerate(self.plan.steps)
        return {step.name: self.step_totals(n) for n, step in steps if step.kind != "router" and not step.stands_in}

    def verdicts(self, outcome: str) -> Iterator[dict[str, Any]]:
        for part in self.parts_with_outcome(outcome):
            yield from (each for each in self.segments[part].details("verdicts") if each["outcome"] == outcome)

    @cached_property
    def skipping_retries(self) -> frozenset[int]:
        return skipping_retries(self.plan)

    def parts_with_outcome(self, outcome: str) -> list[int]:
        return self.segment_index.parts_at(range(len(self.slots)), outcome)

    def count_within(self, outcome: str, max_verdicts: int) -> int:
        """How many of the first records with this outcome can be had for reading about so many verdicts of any."""
        own, every = np.zeros((2, len(self.segments)), np.int64)
        for slot in range(len(self.slots)):
            rows = self.segment_index.tallies[slot]
            own[rows["part"]] += rows[outcome]
            every[rows["part"]] += rows["ignored"] + rows["failed"] + rows["dropped"] + rows["unknown"]
        every *= own > 0
        return int(own[every.cumsum() - every < max_verdicts].sum())

    def details(self, kind: str) -> Iterator[Any]:
        """Every detail of one kind, such as the logs. `kind` is one of `DETAILS`."""
        for part in self.segment_index.parts_with(kind):
            yield from self.segments[part].details(kind)

    def step(self, name: str) -> Step:
        return step_named(self.plan.steps, name, "step")


def skipping_retries(plan: Plan) -> frozenset[int]:
    """The sources with `skipRetries`, whose failed records keep no retry data. A retry reads no source."""
    return frozenset(at for at, step in enumerate(plan.steps) if step.skip_retries and not plan.retry)


def step_named(steps: list[Step], name: str, what: str) -> Step:
    """The step with this name or id. `what` is the word for it, should there be none."""
    matches = [step for step in steps if name == step.name] or [step for step in steps if name == step.id]
    if not matches:
        raise CeligoError(f'The flow has no {what} "{name}". {suggest(str(name), (step.name for step in steps))}')
    return matches[0]


StageFinding = tuple[int, Finding]
"""A finding, with the slot of the stage that shows it best."""


def finding_at(trace: Trace, slot: int, code: str, records: int, **details: str) -> StageFinding:
    step, stage = trace.slots[slot]
    return slot, finding(code, step.name, records, stage=stage.name, lookup=step.name, **details)
