"""Finds the records that made a page hook throw, by calling it again on each record of the page alone."""

import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from celigo_nb.trace.error_groups import error_groups, group_rows
from celigo_nb.trace.probes import NOT_TRIED, PlanRunner, call_alone
from celigo_nb.trace.storage.segment import error_hash
from celigo_nb.trace.tables import names_at
from celigo_nb.trace.trace import StageFinding, Trace, finding_at

_MAX_KEYS_NAMED = 10
_MAX_GROUPS_UNASKED = 8
_MAX_RECORDS_UNASKED = 100
_MAX_PAGE_UNASKED = 2000
_SECONDS_UNASKED = 1.0
_MAX_TRIED_FOR_PATTERNS = 10_000

_Page = list[dict[str, Any]]
"""The verdicts of the records that one throw failed."""


class CulpritRow(NamedTuple):
    step: str
    stage: str
    page: int
    trace_key: str
    message: str
    location: str | None
    held_back: int


class FirstCulprits(NamedTuple):
    """The culprits on the first pages of an error group."""

    slot: int
    rows: list[CulpritRow]
    is_complete: bool
    """Whether the group has no other pages."""


_first: WeakKeyDictionary[Trace, dict[frozenset[int], FirstCulprits]] = WeakKeyDictionary()
"""By the error hashes of the group, so that showing a run again calls no hook."""


def culprit_rows(trace: Trace, run_plan: PlanRunner) -> Iterator[CulpritRow]:
    for _, rows in _by_stage(trace, run_plan):
        yield from rows


def culprit_findings(trace: Trace, run_plan: PlanRunner) -> Iterator[StageFinding]:
    for slot, rows in _by_stage(trace, run_plan):
        if rows:
            yield finding_at(trace, slot, "page-failed-by-one-record", held_back(rows), keys=quoted_keys(rows))


def throw_alone(
    trace: Trace, run_plan: PlanRunner, failures: list[dict[str, Any]]
) -> list[tuple[dict[str, Any], bool | None]]:
    """Each failure, and whether it is the record's own doing and not its page's. None if it was not tried."""
    found: list[tuple[dict[str, Any], bool | None]] = [(each, True) for each in failures if "alone" not in each]
    by_slot: dict[int, _Page] = defaultdict(list)
    for each in failures:
        if "alone" in each:
            by_slot[each["slot"]].append(each)
    for slot, verdicts in by_slot.items():
        tried, rest = verdicts[:_MAX_TRIED_FOR_PATTERNS], verdicts[_MAX_TRIED_FOR_PATTERNS:]
        errors = (each.error for each in call_alone(trace, run_plan, slot, tried, _SECONDS_UNASKED))
        found += zip(tried, (None if error == NOT_TRIED else error is not None for error in errors), strict=True)
        found += [(each, None) for each in rest]
    return found


def held_back(rows: list[CulpritRow]) -> int:
    """How many sound records these culprits of one stage took down."""
    return sum({row.page: row.held_back for row in rows}.values())


def quoted_keys(rows: list[CulpritRow]) -> str:
    more = f" and {len(rows) - _MAX_KEYS_NAMED:,} more" if len(rows) > _MAX_KEYS_NAMED else ""
    return ", ".join(f'"{row.trace_key}"' for row in rows[:_MAX_KEYS_NAMED]) + more


def first_culprits(trace: Trace, run_plan: PlanRunner) -> dict[int, FirstCulprits]:
    """By error group, what a short search finds. Nobody has asked for it, so it does not grow with the run."""
    known, found = _first.setdefault(trace, {}), {}
    deadline = time.monotonic() + _SECONDS_UNASKED
    for number, group in enumerate(error_groups(trace, _MAX_GROUPS_UNASKED)[0]):
        # A page that ran out of time or memory has no location, and would do so again.
        if group.code != "script_error" or not group.location:
            continue
        index = group_rows(trace, number)
        hashes = frozenset(index["hash"].tolist())
        if hashes not in known and time.monotonic() < deadline:
            pages = _first_pages(trace, int(index["part"][0]), hashes)
            rows = _culprits(trace, run_plan, group.slot, pages, _SECONDS_UNASKED) if pages else []
            known[hashes] = FirstCulprits(group.slot, rows, sum(map(len, pages)) >= group.records)
        if hashes in known and known[hashes].rows:
            found[number] = known[hashes]
    return found


def _first_pages(trace: Trace, part: int, hashes: frozenset[int]) -> list[_Page]:
    thrown = (each for each in trace.segments[part].details("verdicts") if "alone" in each)
    own = (
        each for each in thrown if any(error_hash(each["slot"], error) in hashes for error in each.get("errors", []))
    )
    chosen: list[_Page] = []
    for page in _pages(own):
        if sum(map(len, chosen)) + len(page) > (_MAX_RECORDS_UNASKED if chosen else _MAX_PAGE_UNASKED):
            break
        chosen.append(page)
    return chosen


def _pages(verdicts: Iterable[dict[str, Any]]) -> list[_Page]:
    pages: dict[tuple[int, int], _Page] = defaultdict(list)
    for verdict in verdicts:
        pages[verdict["slot"], verdict["page"]].append(verdict)
    return list(pages.values())


def _by_stage(trace: Trace, run_plan: PlanRunner) -> Iterator[tuple[int, list[CulpritRow]]]:
    by_slot: dict[int, list[_Page]] = defaultdict(list)
    for page in _pages(each for each in trace.verdicts("failed") if "alone" in each):
        by_slot[page[0]["slot"]].append(page)
    for slot, pages in by_slot.items():
        yield slot, _culprits(trace, run_plan, slot, pages)


def _culprits(
    trace: Trace, run_plan: PlanRunner, slot: int, pages: list[_Page], time_limit: float | None = None
) -> list[CulpritRow]:
    results = iter(call_alone(trace, run_plan, slot, [verdict for page in pages for verdict in page], time_limit))
    rows = []
    for page in pages:
        tried = [(verdict, next(results)) for verdict in page]
        sound = sum(result.error is None for _, result in tried)
        for verdict, (_, error, location) in tried:
            # Running out of a shorter time than the run had proves nothing.
            inconclusive = error == NOT_TRIED or (time_limit is not None and location is None)
            # Where every record throws alone, no record is the cause.
            if error is not None and sound and not inconclusive:
                rows.append(CulpritRow(*names_at(trace, slot), verdict["page"], verdict["key"], error, location, sound))
    return rows
