"""One record's path through a run, which `run.trace`, `run.why` and the explorer all read.

A path is a tree of visits to stages. It splits where a stage makes copies, children or lookup results of the record,
and where an automatic retry takes it up again.
"""

import json
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from typing import Any, Literal, NamedTuple

import numpy as np

from celigo_nb.collector import collector_paused
from celigo_nb.flows.plan.model import (
    FanOut,
    FindResults,
    Group,
    PostSubmit,
    PreSaveResults,
    Request,
    Route,
    Stage,
    Step,
    Submit,
    TraceKey,
)
from celigo_nb.flows.reasons import reason_text
from celigo_nb.trace.key_search import ids_led_to
from celigo_nb.trace.trace import SENT, Trace

SplitKind = Literal["record", "group", "copy", "child", "result", "retry"]

INTERMITTENT = "intermittent"
_INTERMITTENT_STATUSES = ("408", "502", "503", "504")
ABSORBED = -2
"""The mark on an event whose record went on as something else, as in pipeline/visit.ts."""
_ABSORPTIONS = {
    "group": "grouped",
    "oneToMany": "no children",
    "read": "no results",
    "request": "batched",
    "preSavePage": "replaced",
}


@dataclass(slots=True, eq=False)
class Visit:
    """One record at one stage: the engine's event, joined to its verdict if the record stopped there."""

    number: int
    """Among all the run's events."""
    previous: int | None
    """The number of the event that it follows from."""
    part: int
    """The number of the segment that holds the event."""
    position: int
    """Among that segment's events."""
    attempt: int
    """0 in the run itself, else the number of the automatic retry whose trace has the event."""
    record_id: int
    key: str
    step: Step
    stage: Stage
    mark: int
    before: bytes | None
    after: bytes | None
    verdict: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    """What a timeline adds to `reasons`."""
    post_submit: "Visit | None" = None
    """The visit to the `postSubmit` that was shown this one's outcome."""
    judgement: str = ""
    """Which of an HTTP step's rules failed the body of its response, as a sentence."""

    @property
    def outcome(self) -> str:
        if self.mark == ABSORBED:
            return _ABSORPTIONS[self.stage.name]
        return "passed" if self.after is not None else str(self.verdict.get("outcome", "unknown"))

    @property
    def reasons(self) -> list[str]:
        """Why the record stopped here, if it did."""
        return messages_of(self.verdict) if self.verdict else []

    @property
    def messages(self) -> list[str]:
        return self.reasons + self.notes

    @property
    def branch(self) -> int | None:
        return self.mark if isinstance(self.stage, Route) and self.mark >= 0 else None

    @property
    def was_sent(self) -> bool:
        return isinstance(self.stage, Submit) and self.mark == SENT

    @property
    def is_shown(self) -> bool:
        is_bookkeeping = self.stage.error_source is None and self.outcome == "passed"
        return not is_bookkeeping and self.outcome != "replaced"

    @property
    def record(self) -> Any:
        """What came out or, for a submit, what was sent."""
        text = self.before if isinstance(self.stage, Submit) else self.after
        return None if text is None else json.loads(text)


def messages_of(verdict: dict[str, Any]) -> list[str]:
    """A verdict's errors as "code: message", or else its reason."""
    errors = verdict.get("errors", [])
    return [": ".join(filter(None, [error["code"], error["message"]])) for error in errors] or [reason_text(verdict)]


def visit_at(trace: Trace, part: int, position: int) -> Visit:
    """The visit of the event at this position in this segment."""
    record_id = int(trace.segments[part].events()["id"][position])
    # A source's request is of no record, so no range of ids leads to its segment.
    visits = _visits_of(trace, {record_id}, parts=[part] if record_id < 0 else None)
    return next(each for each in visits if (each.part, each.position) == (part, position))


def _visits_of(trace: Trace, ids: set[int], attempt: int = 0, parts: list[int] | None = None) -> list[Visit]:
    """Every event of these records, bookkeeping included, in the order that they happened."""
    wanted, starts = list(ids), trace.segment_index.extents()["first_event"]
    segments = [(part, trace.segments[part]) for part in parts or trace.segment_index.parts_holding(wanted)]
    # A verdict is written when its record leaves the step, which can be segments after its event.
    verdicts: dict[tuple[int, int], deque[dict[str, Any]]] = defaultdict(deque)
    for _, segment in segments:
        for verdict in segment.details("verdicts"):
            if verdict["id"] in ids:
                verdicts[verdict["slot"], verdict["id"]].append(verdict)
    visits: dict[int, Visit] = {}
    with_judgements = set(trace.segment_index.parts_with("judgements"))
    for part, segment in segments:
        events, records, keys, distances = segment.events(), segment.records(), segment.keys(), segment.distances_back()
        own, start = np.flatnonzero(np.isin(events["id"], wanted)), int(starts[part])
        for position, event, back in zip(own.tolist(), events[own].tolist(), distances[own].tolist(), strict=True):
            slot, _, record_id, source, result, mark = event
            step, stage = trace.slots[slot]
            number = start + position
            visit = visits[number] = Visit(
                number=number,
                previous=number - back if back else None,
                part=part,
                position=position,
                attempt=attempt,
                record_id=record_id,
                key=keys.get(record_id, ""),
                step=step,
                stage=stage,
                mark=mark,
                before=records[source] if source >= 0 else None,
                after=records[result] if result >= 0 else None,
            )
            # Children share their record's id, and their verdicts come in the order of their events.
            if result < 0 and mark != ABSORBED and verdicts[slot, record_id]:
                visit.verdict = verdicts[slot, record_id].popleft()
            if isinstance(stage, Request) and stage.once and mark == ABSORBED:
                visit.notes.append("The statement runs once, for the first page only.")
            if isinstance(stage, PostSubmit) and (earlier := visits.get(number - back)):
                _note_overruling(earlier, visit)
                earlier.post_submit = visit
        for number, *judged in segment.details("judgements") if part in with_judgements else ():
            if number in visits:
                visits[number].judgement = _judgement(*judged)
                visits[number].notes.insert(0, visits[number].judgement)
    return list(visits.values())


def _judgement(rule: str, path: str, status: int) -> str:
    opening = f'The response had status {status}, but {rule} "{path}"'
    if rule in ("failPath", "successPath"):
        return f"{opening} judged its body a failure."
    return f"{opening} found no id in its body. The record was probably written."


def _note_overruling(earlier: Visit, post_submit: Visit) -> None:
    """postSubmit works on a response, and can change the outcome of the stage before it. Both visits say so."""
    given = json.loads(post_submit.before or b"{}")
    if earlier.outcome in ("failed", "ignored") and post_submit.outcome == "passed":
        post_submit.notes.append(f"The response passed, and the record stays {earlier.outcome}.")
        if earlier.outcome == "failed" and post_submit.record.get("errors") != given.get("errors"):
            earlier.notes.append("That is the error as postSubmit reworded it.")
    elif earlier.was_sent and earlier.outcome == "passed" and given.get("errors"):
        earlier.notes.append(f"Refused with status {given.get('statusCode')}, which postSubmit overruled.")
    elif earlier.was_sent and earlier.outcome == "passed" and given.get("ignored") is True:
        earlier.notes.append("The response said ignored, which postSubmit overruled.")


@dataclass
class RecordPath:
    """Visits in order, with a `Split` wherever the record became several."""

    parts: "list[Visit | Split]"
    bookkeeping: list[Visit] = field(default_factory=list)
    """The visits that no timeline shows, such as leaving a step."""

    def visits(self) -> Iterator[Visit]:
        """In reading order: each path of a split to its end, then the next."""
        for part in self.parts:
            if isinstance(part, Visit):
                yield part
            else:
                for path in part.paths:
                    yield from path.visits()

    def all_visits(self) -> Iterator[Visit]:
        """In no order, and with those that no timeline shows."""
        yield from self.bookkeeping
        for part in self.parts:
            if isinstance(part, Visit):
                yield part
            else:
                for path in part.paths:
                    yield from path.all_visits()


class Split(NamedTuple):
    """The paths of the copies, children, results or retries that came of one visit."""

    kind: SplitKind
    paths: list[RecordPath]

    @property
    def rejoins(self) -> bool:
        """Whether the paths stand in for a record that goes on after them."""
        return self.kind in ("child", "result")


def _joined_path(visits: Iterable[Visit]) -> RecordPath:
    """One path for the visits of all the records that a key leads to."""
    # A source's group is a new record, which all of its rows lead to.
    beginnings: dict[SplitKind, list[RecordPath]] = {"record": [], "group": []}
    for first, path in _paths_by_record(visits):
        is_group = isinstance(first.stage, Group) and first.before is None
        beginnings["group" if is_group else "record"].append(path)
    if all(len(paths) <= 1 for paths in beginnings.values()):
        joined = [*beginnings["record"], *beginnings["group"]]
        return RecordPath([x for each in joined for x in each.parts], [x for each in joined for x in each.bookkeeping])
    return RecordPath([Split(kind, paths) for kind, paths in beginnings.items() if paths])


def _paths_by_record(visits: Iterable[Visit]) -> list[tuple[Visit, RecordPath]]:
    """For each record that entered the run: its first event, and all that came of it."""
    by_number = {visit.number: visit for visit in visits}
    following: dict[int, list[Visit]] = defaultdict(list)
    for visit in by_number.values():
        # A retried record can split before it has any event, so each record starts at a negative number of its own.
        following[visit.previous if visit.previous in by_number else ~visit.record_id].append(visit)

    def path_from(start: int) -> RecordPath:
        path, waiting = RecordPath([]), [start]
        while waiting:
            number = waiting.pop()
            if visit := by_number.get(number):
                (path.parts if visit.is_shown else path.bookkeeping).append(visit)
            for _, alike in groupby(following[number], lambda each: each.stage.slot):
                siblings = list(alike)
                if kind := _split_kind(siblings):
                    followed = [each for each in siblings if following[each.number] or not _gets_own_key(each)]
                    path.parts.append(Split(kind, [path_from(each.number) for each in followed]))
                else:
                    waiting += [each.number for each in siblings]
        return path

    return [(following[start][0], path_from(start)) for start in list(following) if start < 0]


def _split_kind(siblings: list[Visit]) -> SplitKind | None:
    """What a stage made of one record, given its visits there. None if it is the record itself, going on."""
    first = siblings[0]
    if isinstance(first.stage, FanOut) and (len(siblings) > 1 or first.after is not None or "child" in first.verdict):
        return "child"
    if len(siblings) == 1 and first.after is None:
        return None
    if isinstance(first.stage, FindResults | PreSaveResults):
        return "result"
    return "copy" if len(siblings) > 1 else None


def _gets_own_key(visit: Visit) -> bool:
    """Whether this is a child with a trace key of its own. It leads nowhere when a sibling's key is followed."""
    is_child = isinstance(visit.stage, FanOut) and visit.after is not None
    return is_child and any(isinstance(stage, TraceKey) for stage in visit.step.stages)


class _RetriedRecord(NamedTuple):
    """A record as it goes back into a step. Records can share a key, so its JSON tells them apart."""

    step: str
    key: str
    text: str


def classification(error: dict[str, Any]) -> str | None:
    """The error's own, or `INTERMITTENT` for a status that the platform retries unasked."""
    if error.get("classification"):
        return str(error["classification"])
    # A lookup's error has its status as its code.
    status = error.get("status", error["code"] if error["source"] == "application" else None)
    return INTERMITTENT if status and str(status) in _INTERMITTENT_STATUSES else None


@collector_paused()
def record_path(trace: Trace, key: str, ids: set[int]) -> RecordPath:
    """The path of the records with these ids, which `key` leads to. Each automatic retry follows its failure."""
    whole = _joined_path(_visits_of(trace, ids))
    # Each record's latest attempt, and the path of its first, so that the attempts stand side by side.
    latest = [(path, path) for path in _record_paths(whole)]
    for attempt, (earlier, retry) in enumerate(pairwise([trace, *trace.retries]), 1):
        due = [(record, first) for path, first in latest if (record := _record_due(earlier, path))]
        retried = _retried_paths(retry, attempt, key, {record.key for record, _ in due})
        latest = []
        for record, first in due:
            if retried.get(record):
                again = retried[record].pop(0)
                first.parts.append(Split("retry", [again]))
                latest += [(path, first if path is again else path) for path in _record_paths(again)]
    return whole


def _record_paths(path: RecordPath) -> Iterator[RecordPath]:
    """This path and those in it that are whole records, and not children or lookup results."""
    yield path
    for part in path.parts:
        if isinstance(part, Split) and not part.rejoins:
            for each in part.paths:
                yield from _record_paths(each)


def _own_visits(path: RecordPath) -> Iterator[Visit]:
    """The record's visits, with those of its children and lookup results."""
    for part in path.parts:
        if isinstance(part, Visit):
            yield part
        elif part.rejoins:
            for each in part.paths:
                yield from each.visits()


def _record_due(trace: Trace, path: RecordPath) -> _RetriedRecord | None:
    """What a retry would send for this record's last failure, if all of its errors there are intermittent."""
    failed = [visit for visit in _own_visits(path) if visit.outcome == "failed"]
    verdicts = [visit.verdict for visit in failed if visit.verdict and visit.step is failed[-1].step]
    if {classification(error) for verdict in verdicts for error in verdict["errors"]} != {INTERMITTENT}:
        return None
    step, last = failed[-1].step.name, verdicts[-1]
    if "child" not in last:
        return _RetriedRecord(step, last["key"], last.get("record", ""))
    parts = trace.segment_index.parts_holding([visit.record_id for visit in _own_visits(path)])
    families = (family for part in parts for family in trace.segments[part].details("families"))
    return next((_RetriedRecord(step, key, text) for unit, key, text in families if unit == last["unit"]), None)


def _retried_paths(retry: Trace, attempt: int, followed: str, keys: set[str]) -> dict[_RetriedRecord, list[RecordPath]]:
    found: dict[_RetriedRecord, list[RecordPath]] = {}
    for key in keys:
        ids = ids_led_to(retry, key)
        # A child that is followed by its own key is shown without its siblings here too.
        ids = ids & ids_led_to(retry, followed) or ids
        for first, path in _paths_by_record(_visits_of(retry, ids, attempt)):
            found.setdefault(_RetriedRecord(first.step.name, key, (first.before or b"").decode()), []).append(path)
    return found
