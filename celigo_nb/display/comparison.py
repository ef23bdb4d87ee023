"""What `Run.compare` returns."""

import re
from collections import Counter, defaultdict
from functools import cache, cached_property
from itertools import groupby, islice, repeat
from typing import Any, NamedTuple

import pandas as pd

from celigo_nb.collector import collector_paused
from celigo_nb.display.blocks import WITHHELD, Cell, Report, View, clipped, clipped_json, counted
from celigo_nb.display.summary import HOW_TO_KEEP_KEYS
from celigo_nb.flows.plan.model import Submit
from celigo_nb.trace.comparison import RunOutcomes, StepDifference, differences
from celigo_nb.trace.tables import as_frame
from celigo_nb.trace.trace import Trace

_MAX_GROUPS = 8
_MAX_ROWS = 15
_MAX_CHARACTERS = 60
_HIDDEN = "(not shown)"


class DifferenceRow(NamedTuple):
    trace_key: str
    step: str
    what: str
    field: str | None
    before: Any
    after: Any


class _Totals:
    def __init__(self) -> None:
        self.records = self.differences = 0
        self.groups: dict[str, Counter[tuple[str, ...]]] = defaultdict(Counter)
        """By what differs: the records in each row of its table."""


class Comparison(Report):
    """The records whose branch, outcome or sent value differs between two runs.

    Attributes:
        removed_steps, added_steps: the names of the steps that only the first run has, and only the second.
        uncomparable: for each run, how many records lost their trace key in preSavePage.

    Example:
        run.compare(ws.run("order_sync", orders)).df
    """

    @collector_paused()
    def __init__(self, before: Trace, after: Trace) -> None:
        old, new = RunOutcomes(before), RunOutcomes(after)
        steps = before.plan.steps + after.plan.steps
        routers, sources = ({step.name for step in steps if step.kind == kind} for kind in ("router", "source"))
        self._traces = before, after
        self._differences = differences(old, new, routers, sources)
        self._record_count = len(old.ids.keys() | new.ids.keys())
        self.removed_steps = [name for name in old.steps if name not in new.steps.keys() | old.skipped]
        self.added_steps = [name for name in new.steps if name not in old.steps.keys() | new.skipped]
        self.uncomparable = max(old.unknown, len(old.lost)), max(new.unknown, len(new.lost))
        private = [trace.slots[slot] for trace in self._traces for slot in trace.private_slots]
        self._private_imports = {step.name for step, stage in private if isinstance(stage, Submit)}
        self._hides_keys = any(step.kind == "source" for step, _ in private)

    @property
    def df(self) -> pd.DataFrame:
        """Each difference, with `pd.NA` for an absent field and None for null, as in `run.compare(run).df`."""
        rows = ((each.record.key, each.step, *row) for each in self._differences for row in each.rows())
        with collector_paused():
            return pd.DataFrame(as_frame(DifferenceRow, rows))

    @cached_property
    def _totals(self) -> _Totals:
        totals, general = _Totals(), cache(_without_positions)
        for _, own in groupby(self._differences, lambda each: each.record):
            earlier = totals.differences
            for each in own:
                fields = [change.field for change in each.changed_fields()]
                totals.differences += len(each.moves) + len(fields)
                for what, before, after in each.moves:
                    totals.groups[what][each.step, before, after] += 1
                names = [_HIDDEN] if fields and each.step in self._private_imports else map(general, fields)
                totals.groups["sent"].update(zip(repeat(each.step), dict.fromkeys(names)))
            totals.records += totals.differences > earlier
        return totals

    def _view(self) -> View:
        view, totals = View(), self._totals
        differing = totals.records
        verb = "differs" if differing == 1 else "differ"
        view.line(
            Cell(f"{differing:,} of {counted(self._record_count, 'record')} {verb}", "strong"),
            "in branch, outcome or sent value.",
        )
        self._add_caveats(view)
        for name in dict.fromkeys(step.name for trace in self._traces for step in trace.plan.starts):
            view.note(f'A run started at "{name}", so the steps that it skipped are not compared.')

        _add_groups(view, "Moved between branches", ["Router", "Before", "After"], totals.groups["branch"])
        _add_groups(view, "Changed outcomes", ["Step", "Before", "After"], totals.groups["outcome"])
        _add_groups(view, "Changed fields in what was sent", ["Step", "Field"], totals.groups["sent"])

        if shown := list(islice(((each, row) for each in self._differences for row in each.rows()), _MAX_ROWS)):
            part = f", the first {len(shown)} of {totals.differences:,}" * (len(shown) < totals.differences)
            view.heading("Differences", f".df{part}")
            rows = [_row(each, row, self._hides_keys, each.step in self._private_imports) for each, row in shown]
            view.table(["Trace key", "Step", "What", "Field", "Before", "After"], rows)
            if any(_HIDDEN in row for row in rows):
                view.note(f"{WITHHELD} Ask for them with .df.")
        return view

    def _add_caveats(self, view: View) -> None:
        only_here = self.removed_steps, self.added_steps
        sides = zip(("before", "after"), self._traces, only_here, self.uncomparable, strict=True)
        for side, trace, own_steps, uncomparable in sides:
            if own_steps:
                view.line(f"Steps only in the run {side}: {', '.join(own_steps)}.")
            if trace.status != "completed":
                view.line(f"The run {side} has the status", Cell(trace.status, "warning"), "and may lack records.")
            if uncomparable:
                view.notice(
                    [Cell(f"{counted(uncomparable, 'record')} of the run {side} cannot be compared", "warning")],
                    "After preSavePage the trace key is unknown.",
                    f"Fix: {HOW_TO_KEEP_KEYS}",
                )


def _without_positions(field: str) -> str:
    general = re.sub(r"\[\d+]", "[]", re.sub(r"^\[\d+]\.?", "", field))
    return clipped(general, _MAX_CHARACTERS) or "the record"


def _add_groups(view: View, title: str, columns: list[str], groups: Counter[tuple[str, ...]]) -> None:
    if largest := groups.most_common(_MAX_GROUPS):
        view.heading(title, f"the largest {len(largest)} of {len(groups):,}" * (len(largest) < len(groups)))
        view.table(["Records", *columns], [[records, *texts] for texts, records in largest])


def _row(difference: StepDifference, row: tuple[Any, ...], hides_key: bool, is_private: bool) -> list[Cell | str]:
    record, step, (what, field, before, after) = difference.record, difference.step, row
    key = _HIDDEN if hides_key else clipped(record.key, _MAX_CHARACTERS) + record.qualifier
    if field is None:
        return [key, step, what, "", before, after]
    if is_private:
        return [key, step, what, _HIDDEN, "", ""]
    path = clipped(field, _MAX_CHARACTERS) or "the record"
    return [key, step, what, path, _value(field, before), _value(field, after)]


def _value(field: str, value: Any) -> Cell:
    return Cell("absent", "quiet") if value is pd.NA else Cell(clipped_json(value, _MAX_CHARACTERS, field))
