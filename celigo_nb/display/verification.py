"""What `Workspace.verify` returns."""

import re
from collections import Counter
from copy import deepcopy
from typing import Any, Literal, NamedTuple

import pandas as pd

from celigo_nb.display.blocks import Cell, Report, Row, Tone, View, clipped, clipped_json, counted
from celigo_nb.trace.tables import as_frame

OUTCOME = "(outcome)"
"""The field of a difference in what became of a record."""
FAILURES = "(failures)"
"""The field of a difference in whether any record of a page failed."""

_MAX_ROWS = 20
_MAX_CHARACTERS = 60
_HIDDEN = "(not shown)"
_TONES: dict[str, Tone] = {"agreed": "good", "differed": "error", "not compared": "warning"}
_KINDS = {str: "text", bool: "a boolean", int: "a number", float: "a number", list: "an array", dict: "an object"}


class StageRow(NamedTuple):
    step: str
    stage: str
    result: Literal["agreed", "differed", "not compared"]
    records: int
    reason: str | None


class DifferenceRow(NamedTuple):
    step: str
    stage: str
    trace_key: str | None
    field: str
    platform: Any
    here: Any


class Verification(Report):
    """How a flow here compares with a test run on the platform. Its display withholds the capture's records.

    Example:
        ws.verify("order_sync", "capture").stages
    """

    def __init__(self, flow: str, stages: list[StageRow], differences: list[DifferenceRow], own_text: str) -> None:
        """A field is named only if its name is in `own_text`, the flow's rules and scripts: others may be data."""
        self._flow, self._stages, self._differences = flow, stages, differences
        self._own_words = set(re.findall(r"\w+", own_text))
        self._results = {name: sum(each.result == name for each in stages) for name in _TONES}

    @property
    def matches(self) -> bool:
        """Whether some stage agreed and none differed, as in `ws.verify("order_sync", "capture").matches`."""
        return self._results["agreed"] > 0 and not self._results["differed"]

    @property
    def stages(self) -> pd.DataFrame:
        """Each stage's `result`, and why if not compared, as in `ws.verify("order_sync", "capture").stages`."""
        return as_frame(StageRow, self._stages)

    @property
    def df(self) -> pd.DataFrame:
        """Each difference, with `pd.NA` for an absent field, as in `ws.verify("order_sync", "capture").df`."""
        return as_frame(DifferenceRow, deepcopy(self._differences))

    def _view(self) -> View:
        view = View()
        verdict = Cell("matches", "good") if self.matches else Cell("does not match", "error")
        counts = ", ".join(f"{count:,} {name}" for name, count in self._results.items())
        view.line(Cell(self._flow, "strong"), verdict, f"the capture. Stages: {counts}.")
        rows: list[Row] = [
            [step, clipped(stage, _MAX_CHARACTERS), Cell(result, _TONES[result]), reason or counted(count, "record")]
            for step, stage, result, count, reason in self._stages
        ]
        view.table(["Step", "Stage", "Result", "Detail"], rows)
        if groups := Counter(self._described(each) for each in self._differences):
            largest = groups.most_common(_MAX_ROWS)
            view.heading("Differences", f"the largest {len(largest)} of {len(groups):,}" * (len(groups) > _MAX_ROWS))
            view.table(["Count", "Step", "Stage", "Field", "Platform", "Here"], [[n, *texts] for texts, n in largest])
            view.note("Values are not shown, because a capture may hold secrets. Ask for them with .df, or --values.")
        return view

    def _described(self, difference: DifferenceRow) -> tuple[str, ...]:
        """In words that hold nothing of a record."""
        step, stage, _, field, platform, here = difference
        if field in (OUTCOME, FAILURES):
            return step, stage, field, str(platform), str(here)
        general = re.sub(r"\[\d+]", "[]", field)
        is_own = self._own_words.issuperset(re.findall(r"\w+", general))
        name = clipped(general, _MAX_CHARACTERS) or "the record"
        kinds = _kind(platform), _kind(here)
        return step, stage, name if is_own else _HIDDEN, kinds[0], kinds[1] + ", not the same" * (len(set(kinds)) == 1)


def _kind(value: Any) -> str:
    return "absent" if value is pd.NA else _KINDS.get(type(value), "null")


def values_view(differences: pd.DataFrame) -> View:
    """A verification's `df` in full, for a terminal."""
    view = View()
    rows = [
        [step, stage, key or "", field, *(_value(field, each) for each in values)]
        for step, stage, key, field, *values in differences.itertuples(index=False)
    ]
    view.table(["Step", "Stage", "Trace key", "Field", "Platform", "Here"], rows)
    return view


def _value(field: str, value: Any) -> str:
    return "absent" if value is pd.NA else clipped_json(value, _MAX_CHARACTERS, field)
