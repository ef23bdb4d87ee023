"""A trace's contents as rows, and rows as DataFrames."""

import json
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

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
    """Rows of a NamedTuple type as a DataFrame. Text and records stay objects, so that a missing one is None."""
    listed = list(rows)
    kinds = row_type.__annotations__
    return RedactedFrame(
        {
            name: pd.Series([row[at] for row in listed], dtype="int64" if kinds[name] is int else object)
            for at, name in enumerate(row_type._fields)
        }
    )


def trace_frame(trace: Trace, row_type: Any, rows: Iterable[tuple[Any, ...]]) -> pd.DataFrame:
    """As `as_frame`, for rows about records. A notebook saves its display, so that leaves out what was pulled."""
    table = as_frame(row_type, rows)
    return withholding(table, set(table.columns) - NO_RECORD_DATA) if trace.is_pulled else table


def names_at(trace: Trace, slot: int) -> tuple[str, str]:
    step, stage = trace.slots[slot]
    return step.name, stage.name


def record_of(verdict: dict[str, Any]) -> Any:
    return json.loads(verdict.get("record", "null"))


def skips_retries(trace: Trace, verdict: dict[str, Any]) -> bool:
    """Whether this is the failure of a record from a source with `skipRetries`. A retry reads no source."""
    source = verdict.get("from", -1)
    return source >= 0 and not trace.plan.retry and trace.plan.steps[source].skip_retries


def retry_data_of(trace: Trace, verdict: dict[str, Any]) -> Any:
    return None if skips_retries(trace, verdict) else record_of(verdict)


def links_of(verdict: dict[str, Any]) -> tuple[str | None, str | None]:
    """What the `dataURITemplate` of a failed record's source, and of its import, gave for it."""
    return verdict.get("exportDataURI"), verdict.get("importDataURI")


def without_unused_links(errors: pd.DataFrame) -> pd.DataFrame:
    """Few flows have a `dataURITemplate`, so a table of errors has a column of links only if it holds some."""
    return errors.drop(columns=[name for name in LINK_COLUMNS if errors[name].isna().all()])


def error_rows(trace: Trace, read: Callable[[dict[str, Any]], Any] | None = None) -> Iterator[ErrorRow]:
    """A row for each error. `read` gives something else for a verdict in place of its retry data."""
    read = read or partial(retry_data_of, trace)
    for verdict in trace.verdicts("failed"):
        step, stage = names_at(trace, verdict["slot"])
        for error in verdict["errors"]:
            source, code, message = error["source"], error["code"], error["message"]
            rest = verdict["key"], read(verdict), error.get("location"), verdict["page"], error.get("stack")
            yield ErrorRow(step, stage, source, code, message, *rest, *links_of(verdict))
    if failure := trace.source_failure:
        step = trace.plan.steps[failure.step].name
        yield ErrorRow(step, "read", "application", "source_failed", failure.message, None, None, failure.location)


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
    for question, answer in unpacked(trace.answer_packs, trace.plan):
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
