"""A run's errors, grouped by stage, code, message and script line."""

from collections.abc import Callable
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from celigo_nb.errors import CeligoError
from celigo_nb.trace.storage.segment import error_hash
from celigo_nb.trace.trace import Trace

_FIRST_KEYS = 5

_Failed = dict[int, list[tuple[dict[str, Any], dict[str, Any]]]]
"""Verdicts, each with its error, by `error_hash`."""


class ErrorGroup(NamedTuple):
    slot: int
    code: str
    message: str
    location: str | None
    records: int
    keys: list[str]


def error_groups(trace: Trace, most: int) -> tuple[list[ErrorGroup], int]:
    """The largest, and how many there are. Each record can have a message of its own, so the rest stay unread."""
    rows, (hashes, records) = trace.segment_index.errors(), _largest_first(trace)
    failed_in = lru_cache(_FIRST_KEYS)(lambda part: _failed_in(trace, part))
    groups = [
        _group(each, count, rows["part"][rows["hash"] == each][:_FIRST_KEYS].tolist(), failed_in)
        for each, count in zip(hashes[:most].tolist(), records[:most].tolist(), strict=True)
    ]
    if failure := trace.source_failure:
        slot = trace.plan.steps[failure.step].intake.slot
        groups.insert(0, ErrorGroup(slot, "source_failed", failure.message, failure.location, 0, []))
    return groups[:most], len(hashes) + bool(failure)


def group_hash(trace: Trace, group: int) -> int | None:
    """The `error_hash` of the group at this position in `error_groups`. A source's failure has no records, so none."""
    hashes, first = _largest_first(trace)[0], int(trace.source_failure is not None)
    if group not in range(count := first + len(hashes)):
        raise CeligoError(f"There is no error group {group!r}: the run has {count:,}, numbered from 0.")
    return int(hashes[group - first]) if group >= first else None


def _largest_first(trace: Trace) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Each group's hash and number of records. Groups of one size come in the order that they arose."""
    rows = trace.segment_index.errors()
    hashes, firsts, which = np.unique(rows["hash"], return_index=True, return_inverse=True)
    records = np.bincount(which, rows["count"]).astype(np.int64)
    order = np.lexsort((firsts, -records))
    return hashes[order], records[order]


def _group(hashed: int, records: int, parts: list[int], failed_in: Callable[[int], _Failed]) -> ErrorGroup:
    first = list(islice((each for part in parts for each in failed_in(part)[hashed]), _FIRST_KEYS))
    (verdict, error), keys = first[0], [verdict["key"] for verdict, _ in first]
    return ErrorGroup(verdict["slot"], error["code"], error["message"], error.get("location"), records, keys)


def _failed_in(trace: Trace, part: int) -> _Failed:
    found: _Failed = {}
    for verdict in trace.segments[part].details("verdicts"):
        if verdict["outcome"] == "failed":
            for hashed, error in {error_hash(verdict["slot"], each): each for each in verdict["errors"]}.items():
                found.setdefault(hashed, []).append((verdict, error))
    return found
