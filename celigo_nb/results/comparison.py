"""What `Run.compare` returns."""

from copy import deepcopy
from typing import Any, NamedTuple

import pandas as pd

from celigo_nb.results.differences import differences
from celigo_nb.results.fates import Fates
from celigo_nb.results.tables import as_frame
from celigo_nb.results.trace import Trace
from celigo_nb.views.blocks import View


class DifferenceRow(NamedTuple):
    trace_key: str
    step: str
    what: str
    field: str | None
    before: Any
    after: Any


class Comparison:
    """The records whose branch, outcome or sent value differs between two runs."""

    def __init__(self, before: Trace, after: Trace) -> None:
        old, new = Fates(before), Fates(after)
        steps = before.plan.steps + after.plan.steps
        routers, sources = ({step.name for step in steps if step.kind == kind} for kind in ("router", "source"))
        self._traces = before, after
        self._differences = differences(old, new, routers, sources)
        self._record_count = len(old.ids.keys() | new.ids.keys())
        self.removed_steps = [name for name in old.steps if name not in new.steps]
        self.added_steps = [name for name in new.steps if name not in old.steps]
        self.uncomparable = max(old.unknown, len(old.lost)), max(new.unknown, len(new.lost))
        """How many records of each run lost their trace key in preSavePage."""

    @property
    def df(self) -> pd.DataFrame:
        """A row for each difference. A field that one side lacks is `pd.NA` there, and a null is None."""
        rows = (
            (record.key, step, what, field, _own(before), _own(after))
            for record, step, what, field, before, after, _ in self._differences
        )
        return as_frame(DifferenceRow, rows)

    def __repr__(self) -> str:
        return self._view().text()

    def _repr_html_(self) -> str:
        return self._view().html()

    def _view(self) -> View:
        from celigo_nb.views.comparison import comparison_view

        return comparison_view(self, self._traces, self._differences, self._record_count)


def _own(value: Any) -> Any:
    return deepcopy(value) if isinstance(value, dict | list) else value
