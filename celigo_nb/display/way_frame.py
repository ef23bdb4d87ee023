"""What `Run.trace` returns."""

from typing import Any, NamedTuple

import pandas as pd

from celigo_nb.display.shown_frame import ShownFrame
from celigo_nb.display.way import way_view
from celigo_nb.trace.key_search import ids_with_key
from celigo_nb.trace.record_path import record_path
from celigo_nb.trace.tables import as_frame
from celigo_nb.trace.trace import Trace


class WayRow(NamedTuple):
    step: str
    stage: str
    outcome: str
    record: Any


def way_frame(trace: Trace, key: str) -> pd.DataFrame:
    """Displays as a timeline."""
    way = record_path(trace, key, ids_with_key(trace, key))
    rows = [WayRow(stop.step.name, stop.stage.name, stop.outcome, stop.record) for stop in way.visits()]
    return ShownFrame.of(as_frame(WayRow, rows), lambda: way_view(trace, key, way), labels=3)
