"""The static view of a record's way."""

from collections.abc import Iterator

from celigo_nb.display.blocks import Cell, Tone, View, clipped, clipped_json
from celigo_nb.display.records import WITHHELD
from celigo_nb.display.timeline import branch_of, effect_of, timeline
from celigo_nb.trace.changes import Change
from celigo_nb.trace.record_path import RecordPath, Visit
from celigo_nb.trace.trace import Trace

_MAX_STOPS = 80
_MAX_CHANGES = 8
_MAX_VALUE = 64
_MAX_MESSAGE = 300
_OUTCOME_TONES: dict[str, Tone] = {"passed": "quiet", "failed": "error", "dropped": "warning", "unknown": "warning"}


def way_view(trace: Trace, key: str, way: RecordPath) -> View:
    lines = timeline(way, _MAX_STOPS)
    view = View()
    view.line("The way of", Cell(key, "strong"), "through", Cell(trace.plan.flow, "strong"))
    for depth, stop, title, note in lines:
        if stop is None:
            view.rail(depth, [Cell(title, "strong") if title else Cell(note, "quiet")])
            continue
        outcome = [Cell(stop.outcome, _OUTCOME_TONES.get(stop.outcome, "strong"))]
        if branch := branch_of(stop):
            outcome += [Cell("→", "quiet"), Cell(branch, "strong")]
        details = list(_details(stop))
        if details and stop.stage.slot in trace.private_slots:
            details = [[Cell(WITHHELD, "quiet")]]
        view.rail(depth, [Cell(f"{stop.step.name} ·", "quiet"), Cell(stop.stage.name)], outcome, *details)
    return view


def _details(stop: Visit) -> Iterator[list[Cell]]:
    for message in stop.messages[:_MAX_CHANGES]:
        yield [Cell(clipped(message, _MAX_MESSAGE))]
    effect = effect_of(stop)
    if effect.verb:
        yield [Cell(effect.verb, "quiet"), Cell(clipped_json(effect.value, _MAX_VALUE))]
    for change in effect.changes[:_MAX_CHANGES]:
        yield _change_cells(change)
    for count, noun in [(len(stop.messages), "errors"), (len(effect.changes), "changes")]:
        if count > _MAX_CHANGES:
            yield [Cell(f"Showing {_MAX_CHANGES} of {count:,} {noun}.", "quiet")]


def _change_cells(change: Change) -> list[Cell]:
    values = [change.before] * (change.kind != "added") + [change.after] * (change.kind != "removed")
    shown = " → ".join(clipped_json(value, _MAX_VALUE, change.field) for value in values)
    field = clipped(change.field, _MAX_VALUE) or "the record"
    return [Cell(change.kind, "quiet"), Cell(field, "strong"), Cell(shown)]
