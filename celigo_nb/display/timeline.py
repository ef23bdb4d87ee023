"""The lines of a record's timeline, as both the static view and the explorer show them."""

import json
from collections.abc import Iterator
from typing import Any, NamedTuple

from celigo_nb.flows.plan.model import FanOut, Read, Route, Submit, TraceKey
from celigo_nb.trace.changes import Change, changes, reshapes
from celigo_nb.trace.record_path import RecordPath, Split, Visit

_MAX_STRANDS = 8
_TROUBLES = ("failed", "dropped", "unknown", "ignored")
_PLURALS = {"record": "records", "group": "groups", "copy": "copies", "child": "children", "result": "results"}


class Line(NamedTuple):
    depth: int
    """How many forks it is inside."""
    stop: Visit | None = None
    title: str = ""
    """Of the strand that starts here."""
    note: str = ""


class Effect(NamedTuple):
    """What a stage did: it changed fields or, where that says nothing, gave a whole value."""

    changes: list[Change]
    verb: str = ""
    value: Any = None


def timeline(way: RecordPath, most_stops: int) -> list[Line]:
    lines: list[Line] = []
    shown = 0
    for line in _lines(way, 0):
        if shown == most_stops:
            break
        lines.append(line)
        shown += line.stop is not None
    if shown < (total := sum(1 for _ in way.visits())):
        lines.append(Line(0, note=f"Showing {shown:,} of {total:,} stages; the DataFrame has them all."))
    return lines


def _lines(strand: RecordPath, depth: int) -> Iterator[Line]:
    for part in strand.parts:
        if isinstance(part, Visit):
            yield Line(depth, part)
            continue
        numbers = _worth_showing(part)
        for number in numbers:
            yield Line(depth, title=_title(part, number))
            yield from _lines(part.paths[number], depth + 1)
        if len(numbers) < len(part.paths):
            count = f"{len(numbers)} of {len(part.paths):,} {_PLURALS[part.kind]}"
            yield Line(depth, note=f"Showing {count}, chosen by trouble, then by order.")


def _worth_showing(fork: Split) -> list[int]:
    def calm(number: int) -> list[bool]:
        outcomes = {stop.outcome for stop in fork.paths[number].visits()}
        return [trouble not in outcomes for trouble in _TROUBLES]

    return sorted(sorted(range(len(fork.paths)), key=calm)[:_MAX_STRANDS])


def _title(fork: Split, number: int) -> str:
    count, first = len(fork.paths), next(fork.paths[number].visits(), None)
    title = fork.kind.capitalize() + f" {number + 1:,} of {count:,}" * (count > 1)
    if first and fork.kind == "retry":
        return f"Automatic retry {first.attempt}"
    if first and fork.kind == "child" and first.previous is None:
        # A retry sends only the children that failed, so these are not their places in the record.
        return f"Retried {title.lower()}"
    if first and fork.kind == "result" and first.stage.name == "preSavePage":
        return f"{title}, from preSavePage"
    return f"{title}: {branch}" if first and (branch := branch_of(first)) else title


def branch_of(stop: Visit) -> str | None:
    if isinstance(stop.stage, Route) and stop.branch is not None:
        return stop.stage.branches[stop.branch].name
    return None


def effect_of(stop: Visit) -> Effect:
    if isinstance(stop.stage, Submit):
        return Effect([], "sent", stop.record) if stop.was_sent else Effect([])
    if stop.after is None or isinstance(stop.stage, Route):
        return Effect([])
    if stop.before is None or isinstance(stop.stage, Read | FanOut) or not reshapes(stop.stage):
        return Effect([], "gave", stop.record)
    if stop.before == stop.after:
        return Effect([], "key", stop.key) if isinstance(stop.stage, TraceKey) else Effect([])
    # A mapping removes nearly every field, which would crowd out what it made.
    return Effect(sorted(changes(json.loads(stop.before), stop.record), key=lambda change: change.kind == "removed"))
