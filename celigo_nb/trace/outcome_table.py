"""`run.outcomes`: each source record's outcome, put back on the rows that were bound to its source."""

from typing import Any

import numpy as np
import pandas as pd

from celigo_nb.data.redacted_tables import RedactedFrame
from celigo_nb.data.sources import BoundRows
from celigo_nb.trace.outcomes import RunOutcomes
from celigo_nb.trace.trace import Trace

_COLUMNS = ("trace_key", "outcome", "step", "stage", "reason", "branch")


def outcome_table(trace: Trace) -> pd.DataFrame:
    """If several sources had data, the index starts with the source's name."""
    records = RunOutcomes(trace).by_source_record()
    slots = records["slot"].to_numpy(np.int64)
    records["step"] = pd.Series(np.array([step.name for step, _ in trace.slots], object)[slots], dtype=object)
    records["stage"] = pd.Series(np.array([stage.name for _, stage in trace.slots], object)[slots], dtype=object)
    if trace.plan.retry:
        return _table({name: records[name].to_numpy(object) for name in _COLUMNS}, pd.RangeIndex(len(records)))
    tables = {
        trace.plan.steps[number].name: _on_bound_rows(trace, number, rows, records[records["source"] == number])
        for number, rows in trace.bound_rows.items()
        if trace.plan.steps[number].answer
    }
    if len(tables) == 1:
        return tables.popitem()[1]
    if not tables:
        return _table({name: [] for name in _COLUMNS}, pd.RangeIndex(0))
    if len({table.index.nlevels for table in tables.values()}) > 1:
        tables = {name: table.set_axis(table.index.to_flat_index()) for name, table in tables.items()}
    return RedactedFrame(pd.concat(tables, names=["source"]))


def _table(columns: dict[str, Any], index: "pd.Index[Any]") -> pd.DataFrame:
    return RedactedFrame(pd.DataFrame(columns, dtype=object).set_axis(index))


def _on_bound_rows(trace: Trace, source: int, rows: BoundRows, records: pd.DataFrame) -> pd.DataFrame:
    """One source's table. It has the rows that were never read too, so that its index is the DataFrame's own."""
    step, labels, marked = trace.plan.steps[source], rows.labels(), np.array(rows.marked, np.int64)
    if source in trace.requests:
        # A row is a request, and each of its records has its label.
        sizes = trace.requests[source].record_counts()
        if labels is None:
            index: pd.Index[Any] = pd.RangeIndex(sum(sizes))
        else:
            index = labels.repeat(np.array(sizes + [1] * (len(labels) - len(sizes)), np.intp))
    elif labels is not None:
        index = labels
    else:
        index = pd.RangeIndex(max(trace.rows_given.get(source) or 0, len(records) + len(marked)))
    unread = {"outcome": "unread", "step": step.name, "stage": "read", "reason": _why_unread(trace, source)}
    columns = {name: np.full(len(index), unread.get(name), object) for name in _COLUMNS}
    columns["reason"][marked] = f"its {step.once_field} is set, so the export does not read it"
    read = np.delete(np.arange(len(index)), marked)[: len(records)]
    for name, column in columns.items():
        column[read] = records[name].to_numpy(object)
    return _table(columns, index)


def _why_unread(trace: Trace, source: int) -> str:
    if trace.status != "completed":
        return f"the run {'failed' if trace.status == 'failed' else 'was canceled'} before it was read"
    if trace.plan.test:
        return "a test run reads one page"
    return "a test export stops before it" if trace.plan.steps[source].max_rows else "reading had ended"
