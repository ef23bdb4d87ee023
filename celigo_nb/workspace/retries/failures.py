"""A run's errors, gathered by the record that a retry would send, and the parts of a flow that a retry passes."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, Literal, NamedTuple

import msgspec
import numpy as np

from celigo_nb.flows.documents.model import Document
from celigo_nb.flows.plan.model import (
    FanOut,
    FileFilter,
    Group,
    Only,
    Plan,
    PostAggregate,
    PreParse,
    PreSavePage,
    Read,
    Step,
)
from celigo_nb.trace.record_path import classification
from celigo_nb.trace.storage.details import Verdict
from celigo_nb.trace.storage.segment import Segment
from celigo_nb.trace.trace import Trace
from celigo_nb.workspace.retries.fingerprints import is_group, of_content

StepRef = tuple[str, int]
"""Finds a step again after its flow was edited: its id, and how many earlier steps have that id too."""

Risk = Literal["written", "went on", "cut short"] | None

_BEFORE_A_RECORD_IS_WHOLE = FileFilter | PreParse | Read | Group | Only


class OpenError(msgspec.Struct, array_like=True, gc=False):
    id: int
    stage: str
    source: str
    code: str
    message: str
    key: str | None
    location: str | None = None
    classification: str | None = None
    data: str | None = None
    """The retry data, as JSON text."""
    child: int | None = None
    """For one-to-many, the position of the child that failed."""
    risk: Risk = None
    """Why a retry might write the record twice."""
    export_link: str | None = None
    """What the `dataURITemplate` of its source gave for it."""
    import_link: str | None = None


class FailureKind(NamedTuple):
    """Failures of one kind share a line in the preview of a retry."""

    step: str
    can_retry: bool
    risk: Risk


class Failure(msgspec.Struct, array_like=True, gc=False):
    """The errors of one record at one step, with all that is needed to retry it and to recognise it later."""

    place: StepRef
    step: str
    key: str | None
    errors: list[OpenError]
    paged: bool = False
    """At a source, it had passed the transform and the filter."""
    parent: str | None = None
    """The record that holds the failed children, with what the others' responses added."""
    path: list[str] | None = None
    record: int = -1
    """The record's id in its run, which the copies that a hook or a router made share."""
    read_in: int = 0
    """The number of the run that read it from its source."""
    own_key: bool = False
    """Its key is not a row number, which says nothing about which record it is in another run."""
    origin: str | None = None
    """The record as its source gave it. This and the next two are JSON text."""
    payload: str | None = None
    """What the destination refused, if that is not the retry data."""
    edited: str | None = None
    """The retry data that the user gave it."""
    sent_before: bool = False
    """It failed in a retry, and an earlier attempt had taken it, or some of its children, further."""

    @property
    def keyed(self) -> bool:
        """Whether its key alone tells it from other records. A group's key is only that of its first row."""
        return self.own_key and not is_group(self.origin)

    def has_own_key(self, error: OpenError) -> bool:
        return self.own_key or error.key != self.key

    @property
    def is_whole(self) -> bool:
        """False if only some of its children failed."""
        return any(error.child is None for error in self.errors)

    @property
    def can_retry(self) -> bool:
        # Nearly always there is one error, and this is asked of every failure.
        errors = self.errors
        return errors[0].data is not None if len(errors) == 1 else all(error.data is not None for error in errors)

    @property
    def risk(self) -> Risk:
        errors = self.errors
        return errors[0].risk if len(errors) == 1 else next((error.risk for error in errors if error.risk), None)


def step_refs(plan: Plan) -> list[StepRef]:
    ids = [step.id for step in plan.steps]
    return [(each, ids[:number].count(each)) for number, each in enumerate(ids)]


def path_to_many(step: Step) -> list[str] | None:
    return next((stage.path for stage in step.stages if isinstance(stage, FanOut)), None)


def failures_in(trace: Trace, ids: Iterator[int]) -> Iterator[Failure]:
    plan, skipping = trace.plan, trace.skipping_retries
    places = dict(zip((step.name for step in plan.steps), step_refs(plan), strict=True))
    names = [stage.name for _, stage in trace.slots]
    paged = [isinstance(stage, PreSavePage) for _, stage in trace.slots]
    keeps_data = [
        not isinstance(stage, _BEFORE_A_RECORD_IS_WHOLE if step.kind == "source" else PostAggregate)
        for step, stage in trace.slots
    ]
    went_on = [step.exit.proceed_on_failure and step.exit.next is not None for step, _ in trace.slots]
    slots = trace.slots
    for verdicts, family in _verdicts_by_record(trace):
        first = verdicts[0]
        step = slots[first.slot][0]
        failure = Failure(places[step.name], step.name, first.key, [], paged[first.slot], record=first.id)
        for verdict in verdicts:
            slot, child, data = verdict.slot, verdict.child, verdict.record or None
            if not keeps_data[slot] or verdict.source in skipping or data == "null":
                data = None
            if child is not None and data is not None:
                if family:
                    (_, failure.key, failure.parent), failure.path = family, path_to_many(step)
                else:
                    # The run ended before the children were put back.
                    data = None
            risk: Risk = "written" if verdict.written else "went on" if went_on[slot] or verdict.kept else None
            for error in verdict.errors:
                failure.errors.append(
                    OpenError(
                        next(ids),
                        names[slot],
                        error["source"],
                        error["code"],
                        error["message"],
                        verdict.key,
                        error.get("location"),
                        classification(error),
                        data,
                        child,
                        risk,
                        verdict.export_link,
                        verdict.import_link,
                    )
                )
        yield failure
    if broken := trace.source_failure:
        name = plan.steps[broken.step].name
        own = OpenError(next(ids), "read", "application", "source_failed", broken.message, None, broken.location)
        yield Failure(places[name], name, None, [own])


def _verdicts_by_record(trace: Trace) -> Iterator[tuple[list[Verdict], list[Any] | None]]:
    """The failures of one record at one step, and its family. Only records that are still on their way are held."""
    with_families = set(trace.segment_index.parts_with("families"))
    lowest_ids = np.append(trace.segment_index.extents()["lowest_id"], np.iinfo(np.int64).max)
    lowest_from = np.minimum.accumulate(lowest_ids[::-1])[::-1].tolist()
    paging = {stage.slot for _, stage in trace.slots if isinstance(stage, PreSavePage)}
    steps = [None if step.kind == "source" else step.name for step, _ in trace.slots]
    waiting: dict[object, list[Verdict]] = {}
    families: dict[int | None, list[Any]] = {}
    for part in sorted(with_families.union(trace.parts_with_outcome("failed"))):
        segment = trace.segments[part]
        if part in with_families:
            families |= {each[0]: each for each in segment.details("families")}
        is_kept = _kept_by_hook(segment)
        for verdict in segment.failures():
            if verdict.slot in paging:
                verdict.kept = is_kept(verdict)
            # At a source, each verdict is a failure of its own.
            step = steps[verdict.slot]
            waiting.setdefault(object() if step is None else (step, verdict.unit), []).append(verdict)
        on_their_way = lowest_from[part + 1]
        for record, verdicts in list(waiting.items()):
            # A child's id is never below its parent's, so a parent that is still on its way holds it back too.
            if verdicts[0].id >= on_their_way:
                break
            yield waiting.pop(record), families.pop(verdicts[0].unit, None)
    for verdicts in waiting.values():
        yield verdicts, families.get(verdicts[0].unit)


def _kept_by_hook(segment: Segment) -> Callable[[Verdict], bool]:
    """Tells whether preSavePage reported a record as an error and also left it in its page."""
    events, records = cache(segment.events), cache(segment.records)

    @cache
    def returned(slot: int, page: int) -> set[bytes]:
        lines = events()["output"][(events()["slot"] == slot) & (events()["page"] == page)]
        return {of_content(records()[line].decode(errors="surrogatepass"))[0] for line in lines[lines >= 0]}

    def is_kept(verdict: Verdict) -> bool:
        kept = returned(verdict.slot, verdict.page) if verdict.record else None
        return bool(kept and of_content(verdict.record)[0] in kept)

    return is_kept


class FlowShape:
    """Where a flow reads from and what it writes to, without the rest of its plan."""

    def __init__(self, flow: Document, plan: Plan) -> None:
        self.id: str = flow["_id"]
        self.document = flow
        self.sources = frozenset(step.id for step in plan.steps if step.kind == "source")
        self.imports = frozenset(step.id for step in plan.steps if step.kind == "import")
        places = step_refs(plan)
        self.successors = {
            place: [places[each] for each in step.successors] for place, step in zip(places, plan.steps, strict=True)
        }
        self._ahead: dict[StepRef, frozenset[str]] = {}

    def meets(self, other: "FlowShape") -> bool:
        """Whether a run of one can deliver what a retry of the other would."""
        return self.id == other.id or not self.imports.isdisjoint(other.imports)

    def imports_ahead(self, start: StepRef) -> frozenset[str]:
        """The ids of the imports that a record can get to from the start of a step."""
        if start not in self._ahead:
            reached, waiting = set(), [start]
            while waiting:
                if (place := waiting.pop()) not in reached:
                    reached.add(place)
                    waiting += self.successors[place]
            self._ahead[start] = self.imports.intersection(step_id for step_id, _ in reached)
        return self._ahead[start]
