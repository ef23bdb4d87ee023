"""One record through a run: its timeline, which the static view and the explorer both show, and `run.why`."""

import json
from collections.abc import Collection, Iterator
from functools import cache
from typing import Any, NamedTuple

import pandas as pd

from celigo_nb.collector import collector_paused
from celigo_nb.display.blocks import WITHHELD, Cell, Report, Row, Tone, View, clipped, clipped_json, redacted
from celigo_nb.display.frame_with_view import FrameWithView
from celigo_nb.display.protocol import Change, TimelineLine, VisitSummary
from celigo_nb.flows.plan.model import FanOut, Read, Route, Submit, TraceKey
from celigo_nb.trace import changes
from celigo_nb.trace.key_search import ids_with_key
from celigo_nb.trace.record_path import RecordPath, Split, Visit, record_path
from celigo_nb.trace.tables import as_frame
from celigo_nb.trace.trace import Trace
from celigo_nb.trace.why import Explanation

_MAX_PATHS = 8
_MAX_MESSAGE = 300
_MAX_VALUE = 200
_MAX_STATIC_VISITS = 80
_MAX_STATIC_DETAILS = 8
_MAX_STATIC_VALUE = 64
_MAX_WHY_RECORDS = 20
_MAX_WHY_LINES = 60
_LAST_WHY_LINES = 5
_TROUBLES = ("failed", "dropped", "unknown", "ignored")
_PLURALS = {"record": "records", "group": "groups", "copy": "copies", "child": "children", "result": "results"}
_OUTCOME_TONES: dict[str, Tone] = {"passed": "quiet", "failed": "error", "dropped": "warning", "unknown": "warning"}


def timeline(path: RecordPath, most_visits: int, most_details: int) -> list[TimelineLine]:
    """The lines of a record's first visits, each with at most `most_details` messages and as many changes."""
    lines: list[TimelineLine] = []
    shown = 0
    for line in _lines(path, 0, most_details):
        if shown == most_visits:
            break
        lines.append(line)
        shown += line.visit is not None
    if shown < (total := sum(1 for _ in path.visits())):
        lines.append(TimelineLine(0, note=f"Showing {shown:,} of {total:,} stages; the DataFrame has them all."))
    return lines


def _lines(path: RecordPath, depth: int, most_details: int) -> Iterator[TimelineLine]:
    for part in path.parts:
        if isinstance(part, Visit):
            yield TimelineLine(depth, _visit_summary(part, most_details))
            continue
        numbers = _worth_showing(part)
        for number in numbers:
            yield TimelineLine(depth, title=_title(part, number))
            yield from _lines(part.paths[number], depth + 1, most_details)
        if len(numbers) < len(part.paths):
            count = f"{len(numbers)} of {len(part.paths):,} {_PLURALS[part.kind]}"
            yield TimelineLine(depth, note=f"Showing {count}, chosen by trouble, then by order.")


def _worth_showing(split: Split) -> list[int]:
    def troubles_first(number: int) -> list[bool]:
        outcomes = {visit.outcome for visit in split.paths[number].visits()}
        return [trouble not in outcomes for trouble in _TROUBLES]

    return sorted(sorted(range(len(split.paths)), key=troubles_first)[:_MAX_PATHS])


def _title(split: Split, number: int) -> str:
    count, first = len(split.paths), next(split.paths[number].visits(), None)
    title = split.kind.capitalize() + f" {number + 1:,} of {count:,}" * (count > 1)
    if first and split.kind == "retry":
        return f"Automatic retry {first.attempt}"
    if first and split.kind == "child" and first.previous is None:
        # A retry sends only the children that failed, so these are not their places in the record.
        return f"Retried {title.lower()}"
    if first and split.kind == "result" and first.stage.name == "preSavePage":
        return f"{title}, from preSavePage"
    return f"{title}: {branch}" if first and (branch := _branch_name(first)) else title


def _branch_name(visit: Visit) -> str | None:
    if isinstance(visit.stage, Route) and visit.branch is not None:
        return visit.stage.branches[visit.branch].name
    return None


def _visit_summary(visit: Visit, most_details: int) -> VisitSummary:
    verb, value, changed = _effect(visit)
    return VisitSummary(
        step=visit.step.name,
        stage=visit.stage.name,
        slot=visit.stage.slot,
        row=f"{visit.part}:{visit.position}",
        attempt=visit.attempt,
        outcome=visit.outcome,
        branch=_branch_name(visit),
        messages=[clipped(message, _MAX_MESSAGE) for message in visit.messages[:most_details]],
        message_count=len(visit.messages),
        value=(verb, clipped_json(value, _MAX_VALUE)) if verb else None,
        changes=[shown_change(each) for each in changed[:most_details]],
        change_count=len(changed),
    )


def _effect(visit: Visit) -> tuple[str, Any, list[changes.Change]]:
    """What a stage did: a verb and the whole value that it gave, or else the fields that it changed."""
    stage = visit.stage
    if isinstance(stage, Submit) and visit.was_sent:
        return "sent", visit.record, []
    if visit.after is None or isinstance(stage, Submit | Route):
        return "", None, []
    if visit.before is None or isinstance(stage, Read | FanOut) or not changes.reshapes(stage):
        return "gave", visit.record, []
    if visit.before == visit.after:
        return "key" if isinstance(stage, TraceKey) else "", visit.key, []
    # A mapping removes nearly every field, which would crowd out what it made.
    changed = changes.changes(json.loads(visit.before), visit.record)
    return "", None, sorted(changed, key=lambda change: change.kind == "removed")


def shown_change(change: changes.Change) -> Change:
    before = None if change.kind == "added" else clipped_json(change.before, _MAX_VALUE, change.field)
    after = None if change.kind == "removed" else clipped_json(change.after, _MAX_VALUE, change.field)
    return Change(change.kind, change.field, before, after)


class VisitRow(NamedTuple):
    step: str
    stage: str
    outcome: str
    record: Any


@collector_paused()
def path_frame(trace: Trace, key: str) -> pd.DataFrame:
    """What `Run.trace` returns: a row for each visit, displayed as a timeline."""
    path = record_path(trace, key, ids_with_key(trace, key))
    rows = [VisitRow(visit.step.name, visit.stage.name, visit.outcome, visit.record) for visit in path.visits()]
    return FrameWithView.of(as_frame(VisitRow, rows), lambda: _timeline_view(trace, key, path), labels=3)


def _timeline_view(trace: Trace, key: str, path: RecordPath) -> View:
    view = View()
    view.line("The path of", Cell(key, "strong"), "through", Cell(trace.plan.flow, "strong"))
    for line in timeline(path, _MAX_STATIC_VISITS, _MAX_STATIC_DETAILS):
        if not (visit := line.visit):
            view.timeline_row(line.depth, [Cell(line.title, "strong") if line.title else Cell(line.note, "quiet")])
            continue
        outcome = [Cell(visit.outcome, _OUTCOME_TONES.get(visit.outcome, "strong"))]
        if visit.branch:
            outcome += [Cell("→", "quiet"), Cell(visit.branch, "strong")]
        details = list(_details(visit))
        if details and visit.slot in trace.private_slots:
            details = [[Cell(WITHHELD, "quiet")]]
        view.timeline_row(line.depth, [Cell(f"{visit.step} ·", "quiet"), visit.stage], outcome, *details)
    return view


def _details(visit: VisitSummary) -> Iterator[Row]:
    yield from ([message] for message in visit.messages)
    if visit.value:
        yield [Cell(visit.value[0], "quiet"), clipped(visit.value[1], _MAX_STATIC_VALUE)]
    for change in visit.changes:
        values = " → ".join(clipped(value, _MAX_STATIC_VALUE) for value in (change.before, change.after) if value)
        field = clipped(change.field, _MAX_STATIC_VALUE) or "the record"
        yield [Cell(change.kind, "quiet"), Cell(field, "strong"), values]
    for count, noun in [(visit.message_count, "errors"), (visit.change_count, "changes")]:
        if count > _MAX_STATIC_DETAILS:
            yield [Cell(f"Showing {_MAX_STATIC_DETAILS} of {count:,} {noun}.", "quiet")]


class Why(Report):
    """What decided the fate of a record, in plain words. A display shortens it, and leaves out saved mocks.

    Example:
        print(run.why(1003))  # all of it
    """

    def __init__(self, explanations: list[Explanation], private_slots: Collection[int]) -> None:
        self._explanations, self._private_slots = explanations, private_slots

    def __str__(self) -> str:
        lines = []
        for each in self._explanations:
            lines += [each.title, *("  " * (1 + line.is_detail) + line.text for line in each.lines)]
        return "\n".join(map(cache(redacted), lines))

    def _view(self) -> View:
        view = View()
        for each in self._explanations[:_MAX_WHY_RECORDS]:
            shown = [line for line in each.lines if line.slot not in self._private_slots]
            view.heading(each.title if shown else "Record")
            # A long explanation loses its middle, since its end says what became of the record.
            left_out = range(_MAX_WHY_LINES - _LAST_WHY_LINES, len(shown) - _LAST_WHY_LINES)
            for number, line in enumerate(shown):
                if number not in left_out:
                    view.line(*([Cell("·", "quiet")] * line.is_detail), line.text)
                elif number == left_out.start:
                    view.note("…")
            if len(shown) < len(each.lines):
                view.note(f"{WITHHELD} print() shows it all.")
            elif len(shown) > _MAX_WHY_LINES:
                view.note(f"Showing {_MAX_WHY_LINES} of {len(shown):,} lines; print() shows them all.")
        if (count := len(self._explanations)) > _MAX_WHY_RECORDS:
            view.note(f"Showing {_MAX_WHY_RECORDS} of {count:,} records; print() shows them all.")
        return view
