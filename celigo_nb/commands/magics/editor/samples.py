"""Finds the records whose fields a flow cell is offered: those of the flow's last run, or else the notebook's."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from celigo_nb.data.frames import frame_records
from celigo_nb.errors import CeligoError
from celigo_nb.trace.records import RecordSequence, Selection
from celigo_nb.trace.trace import Trace

MAX_RECORDS = 100
_MAX_DEPTH = 8
_MAX_ELEMENTS = 20

_STAGES = {
    "source": "group traceKey transform filter preSavePage output",
    "lookup": "oneToMany inputFilter mapping request read group transform filter preSavePage collect",
    "import": "oneToMany filter preMap mapping postMap request submit",
    "router": "route",
}
"""In order. A stage that is only now being written would get what the next one got."""


class Sample(NamedTuple):
    origin: str
    """Completes "Text, in ..."."""
    records: list[Any]


def from_run(trace: Trace, places: Iterable[tuple[str, str]]) -> Sample | None:
    """What entered the first of these places that any record reached. Each is a step's name or id, and a stage."""
    for step, selection in selections_at(trace, places):
        if records := RecordSequence(trace, selection)[:MAX_RECORDS]:
            return Sample(f"the last run, at {step}", _plain(records, MAX_RECORDS))
    return None


def selections_at(trace: Trace, places: Iterable[tuple[str, str]]) -> Iterator[tuple[str, Selection]]:
    """For each place that the run had, its step's name and the records that entered it, unless they are private."""
    for name, wanted in places:
        for step in (each for each in trace.plan.steps if name in (each.name, each.id)):
            order = _STAGES.get(step.kind, "").split()
            later = order[order.index(wanted) :] if wanted in order else [wanted]
            stage = next((each for each in step.stages if each.name in later), None)
            if stage is None:
                continue
            # The collecting of a lookup's results keeps no records of its own.
            selection = (
                Selection(stage.slot - 1, "output") if stage.name == "collect" else Selection(stage.slot, "input")
            )
            if selection.slot not in trace.private_slots:
                yield step.name, selection


def from_notebook(variables: Mapping[str, Any]) -> Iterator[Sample]:
    """Goes by exact types, since a subclass, a proxy or a generator would run the user's code when it is read."""
    for name, value in list(variables.items()):
        if name.startswith("_"):
            continue
        if type(value) is pd.DataFrame:
            try:
                yield Sample(name, _plain(list(frame_records(value.head(MAX_RECORDS), name)), MAX_RECORDS))
            except CeligoError:
                # No run would take it either.
                continue
        elif type(value) is list and value and type(value[0]) is dict:
            yield Sample(name, _plain(value, MAX_RECORDS))


def _plain(value: Any, elements: int = _MAX_ELEMENTS, depth: int = 0) -> Any:
    """A small JSON copy, with null for whatever is of another type."""
    kind = type(value)
    if kind is dict and depth < _MAX_DEPTH:
        return {key: _plain(each, depth=depth + 1) for key, each in value.items() if type(key) is str}
    if (kind in (list, tuple) or (kind is np.ndarray and value.ndim)) and depth < _MAX_DEPTH:
        return [_plain(each, depth=depth + 1) for each in value[:elements]]
    if kind in (pd.Timestamp, datetime):
        return value.isoformat()
    if kind in (np.int64, np.float64, np.bool_, np.str_):
        return value.item()
    return value if kind in (str, int, float, bool) else None
