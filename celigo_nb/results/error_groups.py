"""A run's errors, gathered by what they say."""

from collections.abc import Callable
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from celigo_nb.results.segment import message_hash
from celigo_nb.results.trace import Trace

_FIRST_KEYS = 5

_Failed = dict[int, list[tuple[dict[str, Any], dict[str, Any]]]]
"""Verdicts, each with its error, by `message_hash`."""


class ErrorGroup(NamedTuple):
    slot: int
    code: str
    message: str
    location: str | None
    records: int
    keys: list[str]


def error_groups(trace: Trace, most: int) -> tuple[list[ErrorGroup], int]:
    """The largest, and how many there are. Each record can have a message of its own, so the rest stay unread."""
    rows = trace.outline.messages()
    messages, firsts, which = np.unique(rows["message"], return_index=True, return_inverse=True)
    records = np.bincount(which, rows["count"]).astype(int)
    failed_in = lru_cache(_FIRST_KEYS)(lambda part: _failed_in(trace, part))
    groups = [
        _group(int(messages[at]), int(records[at]), rows["part"][which == at][:_FIRST_KEYS].tolist(), failed_in)
        for at in np.lexsort((firsts, -records))[:most]
    ]
    if failure := trace.source_failure:
        slot = trace.plan.steps[failure.step].intake.slot
        groups.insert(0, ErrorGroup(slot, "source_failed", failure.message, failure.location, 0, []))
    return groups[:most], len(messages) + bool(failure)


def _group(message: int, records: int, parts: list[int], failed_in: Callable[[int], _Failed]) -> ErrorGroup:
    first = list(islice((each for part in parts for each in failed_in(part)[message]), _FIRST_KEYS))
    (verdict, error), keys = first[0], [verdict["key"] for verdict, _ in first]
    return ErrorGroup(verdict["slot"], error["code"], error["message"], error.get("location"), records, keys)


def _failed_in(trace: Trace, part: int) -> _Failed:
    found: _Failed = {}
    for verdict in trace.segments[part].details("verdicts"):
        if verdict["outcome"] == "failed":
            for message, error in {each["message"]: each for each in verdict["errors"]}.items():
                found.setdefault(message_hash(verdict["slot"], message), []).append((verdict, error))
    return found
