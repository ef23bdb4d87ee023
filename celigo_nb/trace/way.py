"""What became of a record at each stage that it reached."""

import json
from collections import defaultdict, deque
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from celigo_nb.flows.plan.model import PostSubmit, Request, Route, Stage, Step, Submit
from celigo_nb.trace.trace import SENT, Trace

ABSORBED = -2
"""As in pipeline/visit.ts."""
_ABSORPTIONS = {
    "group": "grouped",
    "oneToMany": "no children",
    "read": "no results",
    "request": "batched",
    "preSavePage": "replaced",
}


class Stop(NamedTuple):
    """One record at one stage."""

    number: int
    """Among all the run's events."""
    previous: int | None
    part: int
    """Its segment's number, and below its place among that segment's events."""
    position: int
    attempt: int
    """0 in the run itself, else the number of the automatic retry whose trace has the event."""
    record_id: int
    key: str
    step: Step
    stage: Stage
    outcome: str
    messages: list[str]
    verdict: dict[str, Any] | None
    branch: int | None
    was_sent: bool
    before: bytes | None
    after: bytes | None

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
    errors = verdict.get("errors", [])
    return [": ".join(filter(None, [error["code"], error["message"]])) for error in errors] or [verdict["reason"]]


def outcome_at(trace: Trace, part: int, position: int) -> tuple[str, list[str]]:
    """What became of one event's record, and why."""
    events = trace.segments[part].events()
    slot, page, record_id, source, result, mark = events[position].tolist()
    if result >= 0:
        return "passed" if source >= 0 else "added", []
    if mark == ABSORBED:
        return _ABSORPTIONS[trace.slots[slot][1].name], []
    # Children share their record's id, and their verdicts come in the order of their events.
    earlier = events[:position]
    stopped = (earlier["output"] < 0) & (earlier["mark"] != ABSORBED)
    skipped = int(np.sum(stopped & (earlier["slot"] == slot) & (earlier["id"] == record_id)))
    verdicts = (
        verdict
        for later in trace.outline.parts_holding([record_id])
        if later >= part
        for verdict in trace.segments[later].details("verdicts")
        if (verdict["slot"], verdict["page"], verdict["id"]) == (slot, page, record_id)
    )
    verdict = next(islice(verdicts, skipped, None), None)
    return (verdict["outcome"], messages_of(verdict)) if verdict else ("unknown", [])


def stops_of(trace: Trace, ids: set[int], attempt: int = 0) -> list[Stop]:
    """Every event of these records, bookkeeping included, in the order that they happened."""
    wanted, starts = list(ids), trace.outline.extents()["first_event"]
    segments = [(part, trace.segments[part]) for part in trace.outline.parts_holding(wanted)]
    # A verdict is written when its record leaves the step, which can be segments after its event.
    verdicts: dict[tuple[int, int], deque[dict[str, Any]]] = defaultdict(deque)
    for _, segment in segments:
        for verdict in segment.details("verdicts"):
            if verdict["id"] in ids:
                verdicts[verdict["slot"], verdict["id"]].append(verdict)
    stops: dict[int, Stop] = {}
    for part, segment in segments:
        events, records, keys, distances = segment.events(), segment.records(), segment.keys(), segment.distances_back()
        for position in np.flatnonzero(np.isin(events["id"], wanted)).tolist():
            slot, _, record_id, source, result, mark = events[position].tolist()
            step, stage = trace.slots[slot]
            outcome, messages, verdict = "passed", [], None
            if mark == ABSORBED:
                outcome = _ABSORPTIONS[stage.name]
                if isinstance(stage, Request) and stage.once:
                    messages = ["The statement runs once, for the first page only."]
            elif result < 0:
                verdict = verdicts[slot, record_id].popleft() if verdicts[slot, record_id] else None
                outcome, messages = (verdict["outcome"], messages_of(verdict)) if verdict else ("unknown", [])
            number, back = int(starts[part]) + position, int(distances[position])
            stop = stops[number] = Stop(
                number=number,
                previous=number - back if back else None,
                part=part,
                position=position,
                attempt=attempt,
                record_id=record_id,
                key=keys.get(record_id, ""),
                step=step,
                stage=stage,
                outcome=outcome,
                messages=messages,
                verdict=verdict,
                branch=mark if isinstance(stage, Route) and mark >= 0 else None,
                was_sent=isinstance(stage, Submit) and mark == SENT,
                before=records[source] if source >= 0 else None,
                after=records[result] if result >= 0 else None,
            )
            if isinstance(stage, PostSubmit) and (earlier := stops.get(number - back)):
                _explain_review(earlier, stop)
    return list(stops.values())


def _explain_review(earlier: Stop, post_submit: Stop) -> None:
    """postSubmit works on a response, and can change the outcome of the stage before it. Both stops say so."""
    given = json.loads(post_submit.before or b"{}")
    if earlier.outcome in ("failed", "ignored") and post_submit.outcome == "passed":
        post_submit.messages.append(f"The response passed, and the record stays {earlier.outcome}.")
        if earlier.outcome == "failed" and post_submit.record.get("errors") != given.get("errors"):
            earlier.messages.append("That is the error as postSubmit reworded it.")
    elif earlier.was_sent and earlier.outcome == "passed" and given.get("errors"):
        earlier.messages.append(f"Refused with status {given.get('statusCode')}, which postSubmit overruled.")
    elif earlier.was_sent and earlier.outcome == "passed" and given.get("ignored") is True:
        earlier.messages.append("The response said ignored, which postSubmit overruled.")
