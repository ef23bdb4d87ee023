"""A trace's contents as rows, and rows as DataFrames."""

import json
from collections.abc import Iterable, Iterator
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from celigo_nb.collector import collector_paused
from celigo_nb.data.encode import parse_each
from celigo_nb.data.redacted_tables import RedactedFrame, withholding
from celigo_nb.errors import CeligoError
from celigo_nb.flows.plan.model import Route, Step, script_of
from celigo_nb.flows.reasons import reason_text
from celigo_nb.redactor import redactor
from celigo_nb.trace.calls import unpacked
from celigo_nb.trace.clauses import clauses_of
from celigo_nb.trace.probes import PlanRunner
from celigo_nb.trace.trace import TOTALS, Trace

MAX_LOG_LINES = 1000
"""Per hook and run, as in pipeline/scripts/console.ts."""

NO_RECORD_DATA = {"step", "stage", "source", "location", "page", "level", "status", "call", "reason", "clause"}
"""The columns that can be shown of private records."""

LINK_COLUMNS = ("export_data_uri", "import_data_uri")

Columns = dict[str, list[Any]]
"""Some rows of a table, by column."""


class ErrorRow(NamedTuple):
    step: str
    stage: str
    source: str
    code: str
    message: str
    trace_key: str | None
    retry_data: Any
    location: str | None
    page: int | None = None
    stack: str | None = None
    export_data_uri: str | None = None
    import_data_uri: str | None = None


class LossRow(NamedTuple):
    step: str
    stage: str
    reason: str
    trace_key: str
    record: Any


class IgnoredRow(NamedTuple):
    step: str
    stage: str
    reason: str
    trace_key: str
    record: Any
    clause: str | None


class ResponseRow(NamedTuple):
    trace_key: str
    status: int
    id: Any
    errors: Any
    body: Any


class RouteRow(NamedTuple):
    router: str
    branch: str
    records: int


class LogRow(NamedTuple):
    step: str
    stage: str
    level: str
    message: str
    page: int | None = None
    location: str | None = None
    trace_key: str | None = None


class StageRow(NamedTuple):
    step: str
    stage: str
    input: int
    added: int
    output: int
    ignored: int
    errors: int
    dropped: int


def as_frame(row_type: Any, rows: Iterable[tuple[Any, ...]]) -> pd.DataFrame:
    """Rows of a NamedTuple type as a DataFrame."""
    listed = list(rows)
    return joined_frame(row_type, [{name: [row[at] for row in listed] for at, name in enumerate(row_type._fields)}])


def joined_frame(row_type: Any, batches: Iterable[Columns]) -> pd.DataFrame:
    """The columns of a NamedTuple type as a DataFrame. Text and records stay objects, so that a missing one is None."""
    columns: Columns = {name: [] for name in row_type._fields}
    for batch in batches:
        for name, column in columns.items():
            column += batch[name]
    series = {}
    for name in row_type._fields:
        values, dtype = columns.pop(name), np.int64 if row_type.__annotations__[name] is int else object
        series[name] = pd.Series(np.fromiter(values, dtype, len(values)), dtype=dtype, copy=False)
    return RedactedFrame(series, copy=False)


def trace_frame(trace: Trace, row_type: Any, rows: Iterable[tuple[Any, ...]]) -> pd.DataFrame:
    """As `as_frame`, for rows about records. A notebook saves its display, so that leaves out what was pulled."""
    return _without_pulled(trace, as_frame(row_type, rows))


def _without_pulled(trace: Trace, table: pd.DataFrame) -> pd.DataFrame:
    return withholding(table, set(table.columns) - NO_RECORD_DATA) if trace.is_pulled else table


def names_at(trace: Trace, slot: int) -> tuple[str, str]:
    step, stage = trace.slots[slot]
    return step.name, stage.name


def record_of(verdict: dict[str, Any]) -> Any:
    return json.loads(verdict.get("record", "null"))


def skips_retries(trace: Trace, verdict: dict[str, Any]) -> bool:
    return verdict.get("from") in trace.skipping_retries


def retry_data_of(trace: Trace, verdict: dict[str, Any]) -> Any:
    return None if skips_retries(trace, verdict) else record_of(verdict)


def without_unused_links(errors: pd.DataFrame) -> pd.DataFrame:
    """Few flows have a `dataURITemplate`, so a table of errors has a column of links only if it holds some."""
    for name in LINK_COLUMNS:
        if errors[name].tolist().count(None) == len(errors):
            del errors[name]
    return errors


@collector_paused()
def errors_frame(trace: Trace) -> pd.DataFrame:
    return _without_pulled(trace, without_unused_links(joined_frame(ErrorRow, _error_columns(trace))))


def error_rows(trace: Trace) -> Iterator[ErrorRow]:
    """A row for each error."""
    for columns in _error_columns(trace):
        yield from map(ErrorRow, *itemgetter(*ErrorRow._fields)(columns))


def _error_columns(trace: Trace) -> Iterator[Columns]:
    steps, stages = [step.name for step, _ in trace.slots], [stage.name for _, stage in trace.slots]
    for part in trace.parts_with_outcome("failed"):
        failures, skipping = trace.segments[part].opened_details().failures, trace.skipping_retries
        verdicts = [each for each in failures for _ in each.errors]
        errors = [error for each in failures for error in each.errors]
        yield {
            "step": [steps[each.slot] for each in verdicts],
            "stage": [stages[each.slot] for each in verdicts],
            "source": shared([error["source"] for error in errors]),
            "code": shared([error["code"] for error in errors]),
            "message": shared([error["message"] for error in errors]),
            "trace_key": [each.key for each in verdicts],
            "retry_data": parse_each([None if each.source in skipping else each.record for each in verdicts]),
            "location": [error.get("location") for error in errors],
            "page": [each.page for each in verdicts],
            "stack": [error.get("stack") for error in errors],
            "export_data_uri": [each.export_link for each in verdicts],
            "import_data_uri": [each.import_link for each in verdicts],
        }
    if failure := trace.source_failure:
        step = trace.plan.steps[failure.step].name
        row = ErrorRow(step, "read", "application", "source_failed", failure.message, None, None, failure.location)
        yield {name: [value] for name, value in row._asdict().items()}


def shared(texts: list[str]) -> list[str]:
    """With one object for those that are equal, which keeps a large table small."""
    first: dict[str, str] = {}
    return list(map(first.setdefault, texts, texts))


def loss_rows(trace: Trace, outcome: str) -> Iterator[LossRow]:
    for verdict in trace.verdicts(outcome):
        yield LossRow(*names_at(trace, verdict["slot"]), reason_text(verdict), verdict["key"], record_of(verdict))


def ignored_rows(trace: Trace, run_plan: PlanRunner) -> Iterator[IgnoredRow]:
    verdicts = list(trace.verdicts("ignored"))
    for each, clause in zip(verdicts, clauses_of(trace, run_plan, verdicts), strict=True):
        yield IgnoredRow(*names_at(trace, each["slot"]), reason_text(each), each["key"], record_of(each), clause)


def response_rows(trace: Trace, step: Step) -> Iterator[ResponseRow]:
    if step.kind != "import" or step.answer != "binding":
        raise CeligoError(
            f'No responder answered "{step.name}", so it has no responses of its own. Bind one to an import.'
        )
    for _, question, answer in unpacked(trace.answer_packs, trace.plan):
        if question.step is step and question.lookup is None:
            response = answer["response"]
            yield ResponseRow(
                question.key, response["statusCode"], response.get("id"), response["errors"], response["_json"]
            )


def route_rows(trace: Trace) -> Iterator[RouteRow]:
    for step, stage in trace.slots:
        if isinstance(stage, Route):
            for number, branch in enumerate(stage.branches):
                yield RouteRow(step.name, branch.name, trace.tallies[stage.slot][number])


def log_rows(trace: Trace) -> Iterator[LogRow]:
    logged = trace.state.get("logged", {})
    for line in trace.details("logs"):
        if "cells" in line:
            redactor.learn(line["cells"])
        place = line.get("page"), line.get("location"), line.get("key")
        yield LogRow(*names_at(trace, line["slot"]), line["level"], line["message"], *place)
    for slot, count in logged.items():
        if count > MAX_LOG_LINES:
            message = f"{count - MAX_LOG_LINES:,} more lines were logged; a hook's first {MAX_LOG_LINES:,} are kept."
            if script_of(trace.slots[int(slot)][1]):
                message += " run.debug(key) shows the lines of any one record."
            yield LogRow(*names_at(trace, int(slot)), "WARN", message)


def stage_rows(trace: Trace) -> Iterator[StageRow]:
    for step in trace.plan.steps:
        for stage in trace.shown_stages(step):
            tally = trace.tallies[stage.slot]
            counts = (tally[name] for name in ("input", "added", "output", "ignored", "failed", "dropped"))
            yield StageRow(step.name, stage.name, *counts)


def counts_frame(trace: Trace) -> pd.DataFrame:
    counts = trace.counts()
    numbers = np.array([[each[name] for name in TOTALS] for each in counts.values()], np.int64)
    return pd.DataFrame(numbers.reshape(-1, len(TOTALS)), pd.Index(list(counts), name="step"), list(TOTALS))
