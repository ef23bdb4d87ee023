"""One record's way through a run."""

import json
from collections import defaultdict, deque
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from celigo_nb.errors import CeligoError, suggest
from celigo_nb.plan.model import Submit
from celigo_nb.results.trace import Trace

_KEYS_TO_SUGGEST_FROM = 20_000
_ABSORBED = -2
"""As in pipeline/visit.ts."""
_ABSORPTIONS = {"group": "grouped", "oneToMany": "no children", "read": "no results", "request": "batched"}


class WayRow(NamedTuple):
    step: str
    stage: str
    outcome: str
    record: Any


def ids_with_key(trace: Trace, key: str) -> list[int]:
    ids: list[int] = []
    others: list[str] = []
    for segment in trace.segments:
        for record_id, each in segment.keys():  # noqa: SIM118 - a list of pairs
            if each == key:
                ids.append(record_id)
            elif len(others) < _KEYS_TO_SUGGEST_FROM:
                others.append(each)
    if not ids:
        raise CeligoError(f'No record has the trace key "{key}". {suggest(key, others)}')
    return ids


def way_rows(trace: Trace, key: str) -> Iterator[WayRow]:
    ids = ids_with_key(trace, key)
    visited = [
        (segment, events)
        for segment in trace.segments
        if len(events := (every := segment.events())[np.isin(every["id"], ids)])
    ]
    # A verdict is written when its record leaves the step, which can be segments after its event.
    outcomes: dict[tuple[int, int], deque[str]] = defaultdict(deque)
    for outcome in ("ignored", "failed", "dropped", "unknown"):
        for verdict in trace.verdicts(outcome):
            if verdict["id"] in ids:
                outcomes[verdict["slot"], verdict["id"]].append(outcome)
    for segment, events in visited:
        records = segment.records()
        for slot, _, record_id, source, result, mark in events.tolist():
            step, stage = trace.slots[slot]
            if result >= 0 and stage.error_source is None:
                continue
            verdicts = outcomes[slot, record_id]
            if mark == _ABSORBED:
                if stage.name == "preSavePage":
                    continue
                outcome = _ABSORPTIONS[stage.name]
            else:
                outcome = "passed" if result >= 0 else verdicts.popleft() if verdicts else "unknown"
            line = source if isinstance(stage, Submit) else result
            yield WayRow(step.name, stage.name, outcome, json.loads(records[line]) if line >= 0 else None)
