"""A run's errors, gathered by the record that a retry would send, and the parts of a flow that a retry passes."""

import sys
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import count, takewhile
from typing import Any, Literal, NamedTuple

import msgspec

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
from celigo_nb.trace.storage.details import Details, Verdict
from celigo_nb.trace.storage.segment import Segment
from celigo_nb.trace.trace import SourceFailure, Trace, skipping_retries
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
    copied_to: tuple[str, ...] = ()
    """The ids of the imports that another copy of the record was heading for, perhaps as an open error of its own."""

    def note_copy(self, imports: Iterable[str]) -> None:
        self.copied_to = tuple({*self.copied_to, *imports})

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


class _Slot(msgspec.Struct):
    """What a failure takes from its stage."""

    step: Step
    place: StepRef
    name: str
    paged: bool
    keeps_data: bool
    goes_on: bool


class FailureReader:
    """Takes a run's segments in order. It holds only the failures of records that are still on their way."""

    def __init__(self, plan: Plan) -> None:
        self._plan, self._ids, self._skipping = plan, count(), skipping_retries(plan)
        self.routes = Routes(plan)
        self._slots = [
            _Slot(
                step,
                place,
                stage.name,
                isinstance(stage, PreSavePage),
                not isinstance(stage, _BEFORE_A_RECORD_IS_WHOLE if step.kind == "source" else PostAggregate),
                step.exit.proceed_on_failure and step.exit.next is not None,
            )
            for step, place in zip(plan.steps, step_refs(plan), strict=True)
            for stage in step.stages
        ]
        self._waiting: dict[object, list[Verdict]] = {}
        """The verdicts of each record at each step."""
        self._families: dict[int | None, list[Any]] = {}

    def read(self, segment: Segment, details: Details) -> list[Failure]:
        """Gives the failures that were complete before it began, as it names every record that was then on its way."""
        complete = self._below(segment.id_range[0])
        self._families |= {each[0]: each for each in details.of("families")}
        is_kept = _kept_by_hook(segment)
        for verdict in details.failures:
            slot = self._slots[verdict.slot]
            verdict.kept = slot.paged and is_kept(verdict)
            # At a source, each verdict is a failure of its own.
            record = object() if slot.step.kind == "source" else (slot.step.name, verdict.unit)
            self._waiting.setdefault(record, []).append(verdict)
        return complete

    def rest(self, broken: SourceFailure | None) -> list[Failure]:
        failures = self._below(sys.maxsize)
        if broken:
            place, name = step_refs(self._plan)[broken.step], self._plan.steps[broken.step].name
            said = "read", "application", "source_failed", broken.message
            failures.append(Failure(place, name, None, [OpenError(next(self._ids), *said, None, broken.location)]))
        return failures

    def waiting(self) -> list[tuple[int, StepRef]]:
        """The failures that it has yet to give: each one's record id, and its step."""
        return [(first.id, self._slots[first.slot].place) for first, *_ in self._waiting.values()]

    def _below(self, record_id: int) -> list[Failure]:
        # A child's id is never below its parent's, so a parent that is still on its way holds it back too.
        complete = list(takewhile(lambda each: each[1][0].id < record_id, self._waiting.items()))
        return [self._failure(self._waiting.pop(record)) for record, _ in complete]

    def _failure(self, verdicts: list[Verdict]) -> Failure:
        first = verdicts[0]
        slot, family = self._slots[first.slot], self._families.pop(first.unit, None)
        failure = Failure(slot.place, slot.step.name, first.key, [], slot.paged, record=first.id)
        for verdict in verdicts:
            slot, child, data = self._slots[verdict.slot], verdict.child, verdict.record or None
            if not slot.keeps_data or verdict.source in self._skipping or data == "null":
                data = None
            if child is not None and data is not None:
                if family:
                    (_, failure.key, failure.parent), failure.path = family, path_to_many(slot.step)
                else:
                    # The run ended before the children were put back.
                    data = None
            if went_on := slot.goes_on or verdict.kept:
                failure.note_copy(self.routes.imports_ahead(slot.place))
            risk: Risk = "written" if verdict.written else "went on" if went_on else None
            for error in verdict.errors:
                failure.errors.append(
                    OpenError(
                        next(self._ids),
                        slot.name,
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
        return failure


def failures_in(trace: Trace) -> Iterator[Failure]:
    reader = FailureReader(trace.plan)
    for segment in trace.segments:
        yield from reader.read(segment, segment.opened_details())
    yield from reader.rest(trace.source_failure)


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


class Routes:
    """Which steps of a plan lead to which imports."""

    def __init__(self, plan: Plan) -> None:
        self.imports = frozenset(step.id for step in plan.steps if step.kind == "import")
        places = step_refs(plan)
        self.successors = {
            place: [places[each] for each in step.successors] for place, step in zip(places, plan.steps, strict=True)
        }
        self._ahead: dict[StepRef, frozenset[str]] = {}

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


class FlowShape(Routes):
    """Where a flow reads from and what it writes to, without the rest of its plan."""

    def __init__(self, flow: Document, plan: Plan) -> None:
        super().__init__(plan)
        self.id: str = flow["_id"]
        self.document = flow
        self.sources = frozenset(step.id for step in plan.steps if step.kind == "source")

    def meets(self, other: "FlowShape") -> bool:
        """Whether a run of one can deliver what a retry of the other would."""
        return self.id == other.id or not self.imports.isdisjoint(other.imports)
