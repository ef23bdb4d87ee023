"""Follows a failed record into the run's automatic retries, each of which has a trace of its own."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

from celigo_nb.trace.key_search import ids_led_to
from celigo_nb.trace.strands import Fork, Strand, strands_by_record, way_from
from celigo_nb.trace.trace import Trace
from celigo_nb.trace.way import Stop, stops_of

INTERMITTENT = "intermittent"
_INTERMITTENT_STATUSES = ("408", "502", "503", "504")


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
    return INTERMITTENT if str(status) in _INTERMITTENT_STATUSES else None


def way_with_retries(trace: Trace, key: str, ids: set[int]) -> Strand:
    """The way of the records that this key leads to. Each automatic retry follows the failure that caused it."""
    way = way_from(stops_of(trace, ids))
    # Each record's latest attempt, and the strand of its first, so that the attempts stand side by side.
    latest = [(strand, strand) for strand in _record_strands(way)]
    for attempt, (earlier, retry) in enumerate(pairwise([trace, *trace.retries]), 1):
        due = [(record, first) for strand, first in latest if (record := _record_due(earlier, strand))]
        retried = _retried_strands(retry, attempt, key, {record.key for record, _ in due})
        latest = []
        for record, first in due:
            if retried.get(record):
                again = retried[record].pop(0)
                first.parts.append(Fork("retry", [again]))
                latest += [(strand, first if strand is again else strand) for strand in _record_strands(again)]
    return way


def _record_strands(strand: Strand) -> Iterator[Strand]:
    """This strand and those in it that are whole records, and not children or lookup results."""
    yield strand
    for part in strand.parts:
        if isinstance(part, Fork) and not part.rejoins:
            for each in part.strands:
                yield from _record_strands(each)


def _own_stops(strand: Strand) -> Iterator[Stop]:
    """The record's stops, with those of its children and lookup results."""
    for part in strand.parts:
        if isinstance(part, Stop):
            yield part
        elif part.rejoins:
            for each in part.strands:
                yield from each.stops()


def _record_due(trace: Trace, strand: Strand) -> _RetriedRecord | None:
    """What a retry would send for this record's last failure, if all of its errors there are intermittent."""
    failed = [stop for stop in _own_stops(strand) if stop.outcome == "failed"]
    verdicts = [stop.verdict for stop in failed if stop.verdict and stop.step is failed[-1].step]
    if {classification(error) for verdict in verdicts for error in verdict["errors"]} != {INTERMITTENT}:
        return None
    step, last = failed[-1].step.name, verdicts[-1]
    if "child" not in last:
        return _RetriedRecord(step, last["key"], last.get("record", ""))
    parts = trace.outline.parts_holding([stop.record_id for stop in _own_stops(strand)])
    families = (family for part in parts for family in trace.segments[part].details("families"))
    return next((_RetriedRecord(step, key, text) for unit, key, text in families if unit == last["unit"]), None)


def _retried_strands(retry: Trace, attempt: int, followed: str, keys: set[str]) -> dict[_RetriedRecord, list[Strand]]:
    found: dict[_RetriedRecord, list[Strand]] = {}
    for key in keys:
        ids = ids_led_to(retry, key)
        # A child that is followed by its own key is shown without its siblings here too.
        ids = ids & ids_led_to(retry, followed) or ids
        for first, strand in strands_by_record(stops_of(retry, ids, attempt)):
            found.setdefault(_RetriedRecord(first.step.name, key, (first.before or b"").decode()), []).append(strand)
    return found
