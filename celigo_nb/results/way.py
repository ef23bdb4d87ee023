"""One record's way through a run."""

import json
from collections import defaultdict, deque
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from celigo_nb.errors import CeligoError, suggest
from celigo_nb.plan.model import Submit
from celigo_nb.results.trace import Trace

_KEYS_TO_SUGGEST_FROM = 20_000
_ABSORBED = -2
"""As in pipeline/visit.ts."""
_ABSORPTIONS = {
    "group": "grouped",
    "oneToMany": "no children",
    "read": "no results",
    "request": "batched",
    "preSavePage": "replaced",
}


class WayRow(NamedTuple):
    step: str
    stage: str
    outcome: str
    record: Any


def messages_of(verdict: dict[str, Any]) -> list[str]:
    errors = verdict.get("errors", [])
    return [": ".join(filter(None, [error["code"], error["message"]])) for error in errors] or [verdict["reason"]]


def outcome_at(trace: Trace, part: int, position: int) -> tuple[str, list[str]]:
    """What became of one event's record, and why."""
    events = trace.segments[part].events()
    slot, page, record_id, source, result, mark = events[position].tolist()
    if result >= 0:
        return "passed" if source >= 0 else "added", []
    if mark == _ABSORBED:
        return _ABSORPTIONS[trace.slots[slot][1].name], []
    # Children share their record's id, and their verdicts come in the order of their events.
    earlier = events[:position]
    stopped = (earlier["output"] < 0) & (earlier["mark"] != _ABSORBED)
    skipped = int(np.sum(stopped & (earlier["slot"] == slot) & (earlier["id"] == record_id)))
    verdicts = (
        verdict
        for segment in trace.segments[part:]
        if (tally := segment.tallies.get(slot)) and tally.ignored + tally.failed + tally.dropped + tally.unknown
        for verdict in segment.details("verdicts")
        if (verdict["slot"], verdict["page"], verdict["id"]) == (slot, page, record_id)
    )
    verdict = next(islice(verdicts, skipped, None), None)
    return (verdict["outcome"], messages_of(verdict)) if verdict else ("unknown", [])


def ids_with_key(trace: Trace, key: str) -> set[int]:
    ids = {record_id for segment in trace.segments for record_id in segment.ids_with_key(key)}
    if not ids:
        others = (each for segment in trace.segments for each in segment.keys().values())
        raise CeligoError(f'No record has the trace key "{key}". {suggest(key, islice(others, _KEYS_TO_SUGGEST_FROM))}')
    return ids


def way_rows(trace: Trace, key: str) -> Iterator[WayRow]:
    ids = ids_with_key(trace, key)
    segments = [segment for segment in trace.segments if segment.may_hold(min(ids), max(ids))]
    # A verdict is written when its record leaves the step, which can be segments after its event.
    outcomes: dict[tuple[int, int], deque[str]] = defaultdict(deque)
    for segment in segments:
        for verdict in segment.details("verdicts"):
            if verdict["id"] in ids:
                outcomes[verdict["slot"], verdict["id"]].append(verdict["outcome"])
    for segment in segments:
        events, records = segment.events(), segment.records()
        for slot, _, record_id, source, result, mark in events[np.isin(events["id"], list(ids))].tolist():
            step, stage = trace.slots[slot]
            if (result >= 0 and stage.error_source is None) or (mark, stage.name) == (_ABSORBED, "preSavePage"):
                continue
            verdicts = outcomes[slot, record_id]
            if mark == _ABSORBED:
                outcome = _ABSORPTIONS[stage.name]
            else:
                outcome = "passed" if result >= 0 else verdicts.popleft() if verdicts else "unknown"
            line = source if isinstance(stage, Submit) else result
            yield WayRow(step.name, stage.name, outcome, json.loads(records[line]) if line >= 0 else None)
