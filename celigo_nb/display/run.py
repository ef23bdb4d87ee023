"""The static view of a `Run`."""

import json
from collections.abc import Iterable
from functools import cache
from itertools import islice
from typing import Any

from celigo_nb.display.blocks import Cell, Tone, View, clipped
from celigo_nb.display.calls import add_calls
from celigo_nb.display.findings import add_findings
from celigo_nb.display.records import WITHHELD, add_records
from celigo_nb.display.summary import remarks, step_remark, totals
from celigo_nb.flows.plan.model import Route, Step
from celigo_nb.redactor import redactor
from celigo_nb.trace import tables
from celigo_nb.trace.findings import findings_of
from celigo_nb.trace.records import RecordSequence, Selection, sent_by
from celigo_nb.trace.trace import Trace

_STATUS_TONES: dict[str, Tone] = {"completed": "good", "failed": "error", "canceled": "warning"}
_MAX_GROUPS = 8
_MAX_ROWS_GROUPED = 20_000
_MAX_VERDICTS_READ = 50_000
_MAX_KEYS = 4
_MAX_PREVIEWS = 4
_PREVIEW_ROWS = 3
_MAX_MESSAGE = 300


def run_view(trace: Trace) -> View:
    view = View()
    _add_summary(view, trace)
    add_findings(view, findings_of(trace))
    add_calls(view, trace)
    _add_stages(view, trace)
    private = trace.private_stages
    _add_errors(view, trace, private)
    for outcome in ("dropped", "ignored"):
        _add_losses(view, trace, outcome, private)
    _add_logs(view, trace, private)
    _add_previews(view, trace)
    return view


def _add_summary(view: View, trace: Trace) -> None:
    status = Cell(trace.status, _STATUS_TONES[trace.status])
    view.line(Cell(trace.plan.flow, "strong"), status, "· " + " · ".join(totals(trace)))
    for remark in remarks(trace):
        view.line(remark)


def _describe_step(step: Step) -> str:
    return ", ".join(filter(None, [step.kind, step.branch and f"in {step.branch}", step_remark(step)]))


def _count(count: int, tone: Tone = "plain") -> Cell:
    return Cell(count, tone if count else "quiet")


def _add_stages(view: View, trace: Trace) -> None:
    view.heading("Stages", "run.stages")
    rows: list[list[Cell | str | int]] = []
    previous = None
    for row in tables.stage_rows(trace):
        step = trace.step(row.step)
        lead = ["", ""] if step is previous else [Cell(step.name, "strong"), Cell(_describe_step(step), "quiet")]
        previous = step
        counts = [_count(row.input), _count(row.added), _count(row.output), _count(row.ignored)]
        rows.append([*lead, row.stage, *counts, _count(row.errors, "error"), _count(row.dropped, "warning")])
        if isinstance(route := step.stages[0], Route) and len(route.branches) > 1:
            for number, branch in enumerate(route.branches):
                taken = _count(trace.tallies[route.slot][number])
                out, dropped = ("", taken) if branch.next is None else (taken, "")
                rows.append(["", "", Cell(f"→ {branch.name}", "quiet"), "", "", out, "", "", dropped])
    view.table(["Step", "", "Stage", "In", "Added", "Out", "Ignored", "Errors", "Dropped"], rows)


def _most_grouped(trace: Trace, outcome: str) -> int | None:
    """None for all. Fewer where they lie among many other verdicts, which have to be read too."""
    most = min(_MAX_ROWS_GROUPED, trace.count_within(outcome, _MAX_VERDICTS_READ))
    return most if most < trace.total(outcome) else None


def _add_groups(
    view: View, columns: list[str], rows: Iterable[tuple[tuple[str, ...], str | None]], most: int | None
) -> None:
    """Rows that say the same, with how many there are and their first trace keys."""
    groups: dict[tuple[str, ...], list[str]] = {}
    # Rows that differ only in a secret say the same.
    redacted = cache(redactor.text)
    for fields, key in islice(rows, most):
        groups.setdefault(tuple(map(redacted, fields)), []).append(key or "")
    largest = sorted(groups.items(), key=lambda group: -len(group[1]))[:_MAX_GROUPS]
    body: list[list[str | int]] = [
        [len(keys), *(clipped(text, _MAX_MESSAGE) for text in fields), _first_keys(keys)] for fields, keys in largest
    ]
    view.table(["Records", *columns, "Trace keys"], body)
    if most:
        view.line(Cell(f"Grouped from the first {most:,}.", "quiet"))
    if len(groups) > len(largest):
        view.line(Cell(f"Showing {len(largest)} of {len(groups):,} kinds.", "quiet"))


def _first_keys(keys: list[str]) -> str:
    shown = [clipped(key, 30) for key in keys[:_MAX_KEYS] if key]
    return ", ".join(shown + ["…"] * bool(shown and len(keys) > len(shown)))


def _no_record(_: dict[str, Any]) -> None:
    """A group shows no record, so none is parsed."""


def _add_errors(view: View, trace: Trace, private: set[tuple[str, str]]) -> None:
    if not trace.total("failed") and not trace.source_failure:
        return
    view.heading("Errors", "run.errors")
    rows = (
        ((row.step, row.stage, "", WITHHELD, row.location or ""), None)
        if (row.step, row.stage) in private
        else ((row.step, row.stage, row.code, row.message, row.location or ""), row.trace_key)
        for row in tables.error_rows(trace, _no_record)
    )
    _add_groups(view, ["Step", "Stage", "Code", "Message", "Line"], rows, _most_grouped(trace, "failed"))


def _add_losses(view: View, trace: Trace, outcome: str, private: set[tuple[str, str]]) -> None:
    if not trace.total(outcome):
        return
    view.heading(outcome.capitalize(), f"run.{outcome}")
    rows = (
        ((row.step, row.stage, WITHHELD), None)
        if (row.step, row.stage) in private
        else ((row.step, row.stage, row.reason), row.trace_key)
        for row in tables.loss_rows(trace, outcome, _no_record)
    )
    _add_groups(view, ["Step", "Stage", "Reason"], rows, _most_grouped(trace, outcome))


def _add_logs(view: View, trace: Trace, private: set[tuple[str, str]]) -> None:
    if not (total := sum(trace.state.get("logged", {}).values())):
        return
    lines = list(islice(tables.log_rows(trace), _MAX_GROUPS))
    view.heading("Logs", "run.logs" + (f", the first {len(lines)} of {total:,}" if total > len(lines) else ""))
    rows = [[*line[:3], WITHHELD if line[:2] in private else clipped(line.message, _MAX_MESSAGE)] for line in lines]
    view.table(["Step", "Stage", "Level", "Message"], rows)


def _add_previews(view: View, trace: Trace) -> None:
    sent = [(step, RecordSequence(trace, sent_by(step))) for step in trace.plan.steps if step.kind == "import"]
    for step, records in [pair for pair in sent if pair[1]][:_MAX_PREVIEWS]:
        view.heading(f"Sent by {step.name}", f"run.sent({json.dumps(step.name, ensure_ascii=False)})")
        add_records(view, records, _PREVIEW_ROWS)
    if (last := trace.plan.steps[-1]).kind == "script":
        view.heading("Output", "run.output()")
        add_records(view, RecordSequence(trace, Selection(last.exit.slot, "output")), _PREVIEW_ROWS)
