"""What `Run.compare` returns."""

import re
from collections import defaultdict
from collections.abc import Iterable
from copy import deepcopy
from functools import cache
from typing import Any, NamedTuple

import pandas as pd

from celigo_nb.display.blocks import WITHHELD, Cell, Report, View, clipped, clipped_json, counted
from celigo_nb.display.summary import HOW_TO_KEEP_KEYS
from celigo_nb.flows.plan.model import Submit
from celigo_nb.trace.comparison import Difference, Identity, RunOutcomes, differences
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


class Comparison(Report):
    """The records whose branch, outcome or sent value differs between two runs.

    Attributes:
        removed_steps, added_steps: the names of the steps that only the first run has, and only the second.
        uncomparable: for each run, how many records lost their trace key in preSavePage.

    Example:
        run.compare(ws.run("order_sync", orders)).df
    """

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

    @property
    def df(self) -> pd.DataFrame:
        """Each difference, with `pd.NA` for an absent field and None for null, as in `run.compare(run).df`."""
        rows = (
            (record.key, step, what, field, deepcopy(before), deepcopy(after))
            for record, step, what, field, before, after in self._differences
        )
        return pd.DataFrame(as_frame(DifferenceRow, rows))

    def _view(self) -> View:
        view, found = View(), self._differences
        differing = len({each.record for each in found})
        verb = "differs" if differing == 1 else "differ"
        view.line(
            Cell(f"{differing:,} of {counted(self._record_count, 'record')} {verb}", "strong"),
            "in branch, outcome or sent value.",
        )
        self._add_caveats(view)
        for name in dict.fromkeys(step.name for trace in self._traces for step in trace.plan.starts):
            view.note(f'A run started at "{name}", so the steps that it skipped are not compared.')

        private = [trace.slots[slot] for trace in self._traces for slot in trace.private_slots]
        private_imports = {step.name for step, stage in private if isinstance(stage, Submit)}
        for what, title, place in [
            ("branch", "Moved between branches", "Router"),
            ("outcome", "Changed outcomes", "Step"),
        ]:
            moves = (((each.step, each.before, each.after), each.record) for each in found if each.what == what)
            _add_groups(view, title, [place, "Before", "After"], moves)
        general = cache(_without_positions)
        fields = (
            ((each.step, _HIDDEN if each.step in private_imports else general(each.field)), each.record)
            for each in found
            if each.field is not None
        )
        _add_groups(view, "Changed fields in what was sent", ["Step", "Field"], fields)

        if shown := found[:_MAX_ROWS]:
            view.heading(
                "Differences", ".df" + f", the first {len(shown)} of {len(found):,}" * (len(shown) < len(found))
            )
            hides_keys = any(step.kind == "source" for step, _ in private)
            rows = [_row(each, hides_keys, each.step in private_imports) for each in shown]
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


def _add_groups(view: View, title: str, columns: list[str], rows: Iterable[tuple[tuple[str, ...], Identity]]) -> None:
    groups: dict[tuple[str, ...], set[Identity]] = defaultdict(set)
    for texts, record in rows:
        groups[texts].add(record)
    if largest := sorted(groups.items(), key=lambda group: -len(group[1]))[:_MAX_GROUPS]:
        view.heading(title, f"the largest {len(largest)} of {len(groups):,}" * (len(largest) < len(groups)))
        view.table(["Records", *columns], [[len(records), *texts] for texts, records in largest])


def _row(difference: Difference, hides_key: bool, is_private: bool) -> list[Cell | str]:
    record, step, what, field, before, after = difference
    key = _HIDDEN if hides_key else clipped(record.key, _MAX_CHARACTERS) + record.qualifier
    if field is None:
        return [key, step, what, "", before, after]
    if is_private:
        return [key, step, what, _HIDDEN, "", ""]
    path = clipped(field, _MAX_CHARACTERS) or "the record"
    return [key, step, what, path, _value(field, before), _value(field, after)]


def _value(field: str, value: Any) -> Cell:
    return Cell("absent", "quiet") if value is pd.NA else Cell(clipped_json(value, _MAX_CHARACTERS, field))
