"""A run's errors in groups: those of one stage that show the same code, message and script line."""

from collections import Counter
from functools import cache, lru_cache
from itertools import islice
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from celigo_nb.errors import CeligoError
from celigo_nb.redactor import redactor
from celigo_nb.trace.storage.segment import error_hash
from celigo_nb.trace.storage.segment_index import Rows
from celigo_nb.trace.trace import Trace

MAX_GROUPS = 50
_MAX_KEYS = 5
_MAX_MESSAGES_COMPARED = 200_000
_MAX_RECORDS_READ = 20_000


class ErrorGroup(NamedTuple):
    slot: int
    code: str
    message: str
    location: str | None
    records: int
    keys: list[str]


class _Merges(NamedTuple):
    """Which errors read the same once their secrets are masked. A group goes by the `error_hash` of one of them."""

    group_of: dict[int, int]
    """For each hash but the group's own."""
    repeats: Counter[int]
    """By group: how often a record had more than one of its errors."""
    compared: int
    """How many groups were read. The smallest of very many are not, and so are never listed."""


_merges: WeakKeyDictionary[Trace, dict[frozenset[str], _Merges]] = WeakKeyDictionary()
"""Kept so that a group keeps its number when the redactor learns more. Only `not_secret` makes new groups."""


def error_groups(trace: Trace, most: int = MAX_GROUPS) -> tuple[list[ErrorGroup], int]:
    """The largest groups, and how many there are."""
    rows, merges = trace.segment_index.errors(), _merges_of(trace)
    row_groups, groups, counts = _largest_first(rows, merges)
    failed_in = lru_cache(_MAX_KEYS)(lambda part: _failed_in(trace, part))
    found = []
    for group, count in zip(groups[: min(most, merges.compared)].tolist(), counts, strict=False):
        own = rows[row_groups == group]
        hashes = set(own["hash"].tolist())
        failed = (each for part in dict.fromkeys(own["part"].tolist()) for each in failed_in(part))
        first = list(islice((each for each in failed if not hashes.isdisjoint(each[1])), _MAX_KEYS))
        (verdict, errors), keys = first[0], [verdict["key"] for verdict, _ in first]
        error = next(error for hashed, error in errors.items() if hashed in hashes)
        found.append(
            ErrorGroup(verdict["slot"], error["code"], error["message"], error.get("location"), int(count), keys)
        )
    if failure := trace.source_failure:
        slot = trace.plan.steps[failure.step].first_stage.slot
        found.insert(0, ErrorGroup(slot, "source_failed", failure.message, failure.location, 0, []))
    return found[:most], len(groups) + bool(failure)


def group_rows(trace: Trace, group: int) -> Rows:
    """The rows of the error index for the group at this position in `error_groups`. A source's failure has none."""
    rows, first = trace.segment_index.errors(), int(trace.source_failure is not None)
    row_groups, groups, _ = _largest_first(rows, _merges_of(trace))
    if group not in range(count := first + len(groups)):
        raise CeligoError(f"There is no error group {group!r}: the run has {count:,}, numbered from 0.")
    return rows[row_groups == groups[group - first]] if group >= first else rows[:0]


def _largest_first(rows: Rows, merges: _Merges) -> tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.int64]]:
    """The group of each row; then the groups and their records. Groups of one size come in the order they arose."""
    row_groups = rows["hash"]
    if merges.group_of:
        row_groups = np.array([merges.group_of.get(each, each) for each in row_groups.tolist()])
    groups, firsts, which = np.unique(row_groups, return_index=True, return_inverse=True)
    records = np.bincount(which, rows["count"]).astype(np.int64)
    for group, count in merges.repeats.items():
        records[groups.searchsorted(group)] -= count
    order = np.lexsort((firsts, -records))
    return row_groups, groups[order], records[order]


def _merges_of(trace: Trace) -> _Merges:
    known = _merges.setdefault(trace, {})
    if redactor.harmless_names not in known:
        known[redactor.harmless_names] = _compare_messages(trace)
    return known[redactor.harmless_names]


def _compare_messages(trace: Trace) -> _Merges:
    """Reads the segment in which each message first arose, commonest first."""
    rows, masked = trace.segment_index.errors(), cache(redactor.text)
    hashes, firsts = np.unique(rows["hash"], return_index=True)
    commonest = _largest_first(rows, _Merges({}, Counter(), 0))[1][:_MAX_MESSAGES_COMPARED]
    group_of: dict[int, int] = {}
    by_text: dict[tuple[Any, ...], int] = {}
    repeats: Counter[int] = Counter()
    records_read = 0
    for wanted in commonest.tolist():
        if wanted in group_of:
            continue
        # While there are few groups, reading on is what makes their counts exact.
        if records_read > _MAX_RECORDS_READ and len(by_text) > MAX_GROUPS:
            break
        for verdict, errors in _failed_in(trace, rows["part"][firsts[hashes.searchsorted(wanted)]]):
            records_read += 1
            for hashed, error in errors.items():
                text = verdict["slot"], masked(error["code"]), masked(error["message"]), error.get("location") or ""
                group_of[hashed] = by_text.setdefault(text, hashed)
            if len(errors) > 1:
                groups = [group_of[hashed] for hashed in errors]
                repeats += Counter(groups) - Counter(set(groups))
    return _Merges({each: group for each, group in group_of.items() if each != group}, repeats, len(by_text))


def _failed_in(trace: Trace, part: int) -> list[tuple[dict[str, Any], dict[int, dict[str, Any]]]]:
    """A segment's failed verdicts, each with its errors by `error_hash`."""
    failed = (each for each in trace.segments[part].details("verdicts") if each["outcome"] == "failed")
    return [(each, {error_hash(each["slot"], error): error for error in each["errors"]}) for each in failed]
