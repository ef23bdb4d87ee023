"""What `Run.trace` returns."""

from collections.abc import Callable
from typing import Any, NamedTuple

import pandas as pd

from celigo_nb.results.key_search import ids_with_key
from celigo_nb.results.strands import way_from
from celigo_nb.results.tables import as_frame
from celigo_nb.results.trace import Trace
from celigo_nb.results.way import stops_of
from celigo_nb.views.blocks import View
from celigo_nb.views.way import way_view


class WayRow(NamedTuple):
    step: str
    stage: str
    outcome: str
    record: Any


class WayFrame(pd.DataFrame):
    """Displays as a timeline. What is derived from it is a plain DataFrame, and once reshaped it displays as one."""

    _timeline: Callable[[], View | None] | None = None

    @classmethod
    def of(cls, trace: Trace, key: str) -> "WayFrame":
        way = way_from(stops_of(trace, ids_with_key(trace, key)))
        rows = [WayRow(stop.step.name, stop.stage.name, stop.outcome, stop.record) for stop in way.stops()]
        frame = cls(as_frame(WayRow, rows))
        labels = [list(row[:-1]) for row in rows]

        def timeline() -> View | None:
            is_intact = tuple(frame.columns) == WayRow._fields and frame.iloc[:, :-1].to_numpy().tolist() == labels
            return way_view(trace, key, way) if is_intact else None

        frame._timeline = timeline
        return frame

    def __repr__(self) -> str:
        view = self._timeline() if self._timeline else None
        return view.text() if view else super().__repr__()

    def _repr_html_(self) -> str | None:
        view = self._timeline() if self._timeline else None
        return view.html() if view else super()._repr_html_()  # type: ignore[misc]
