"""The static views of a run and of a flow, and a run as a page or as JSON for the command line."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache
from itertools import islice
from typing import Any

import pandas as pd

from celigo_nb.display.blocks import WITHHELD, Cell, Row, Tone, View, clipped, counted, redacted, render
from celigo_nb.display.culprits import add_culprits
from celigo_nb.display.frame_with_view import FrameWithView
from celigo_nb.display.notebook import LiveReport
from celigo_nb.display.pairs import add_pairs
from celigo_nb.display.protocol import Edge, Overview
from celigo_nb.display.records import add_records
from celigo_nb.display.summary import flow_overview, run_overview
from celigo_nb.flows.findings import Finding
from celigo_nb.flows.plan.model import Plan
from celigo_nb.flows.reasons import reason_text
from celigo_nb.redactor import redactor
from celigo_nb.trace import tables
from celigo_nb.trace.clauses import clauses_of
from celigo_nb.trace.error_groups import error_groups
from celigo_nb.trace.findings import findings_of
from celigo_nb.trace.probes import PlanRunner
from celigo_nb.trace.records import RecordSequence, Selection, sent_by
from celigo_nb.trace.trace import Trace

_STATUS_TONES: dict[str, Tone] = {"completed": "good", "failed": "error", "canceled": "warning"}
_MAX_GROUPS = 8
_MAX_LOG_LINES = 8
_MAX_ROWS_GROUPED = 20_000
_MAX_VERDICTS_READ = 50_000
_MAX_KEYS = 4
_MAX_KEY_CHARACTERS = 30
_MAX_PREVIEWS = 4
_MAX_PREVIEW_ROWS = 3
_MAX_MESSAGE = 300

_Group = tuple[tuple[str, ...], int, list[str]]
"""The texts of a table's row, how many records it stands for, and their first trace keys."""


def run_view(trace: Trace, run_plan: PlanRunner | None = None) -> View:
    """With `run_plan`, it also names the records that failed a page."""
    view, overview, private = View(), run_overview(trace), trace.private_stages
    status = Cell(trace.status, _STATUS_TONES[trace.status])
    view.line(Cell(overview.flow, "strong"), status, "· " + " · ".join(overview.totals))
    for remark in overview.remarks:
        view.line(remark)
    add_findings(view, _findings_in(overview))
    if call := overview.call:
        view.heading("options", "of the first call")
        view.code(call.options)
        view.heading("Returned")
        view.code(call.returned)
    if overview.pairs:
        add_pairs(view, overview.pairs)
    _add_stages(view, overview)
    _add_errors(view, trace)
    if run_plan:
        add_culprits(view, trace, run_plan)
    for outcome in ("dropped", "ignored"):
        _add_losses(view, trace, outcome, run_plan)
    _add_logs(view, trace, private)
    if not overview.pairs:
        _add_previews(view, trace)
    return view


def run_page(trace: Trace, run_plan: PlanRunner | None = None) -> str:
    return render("page.html", title=f"{trace.plan.flow}: {trace.status}", blocks=run_view(trace, run_plan).blocks)


def run_json(trace: Trace) -> dict[str, Any]:
    private = trace.private_stages
    withheld = dict.fromkeys(["source", "code", "trace_key", "retry_data", "stack"]) | {"message": WITHHELD}
    errors = [row._asdict() | (withheld if row[:2] in private else {}) for row in tables.error_rows(trace)]
    for error in errors:
        for name in tables.LINK_COLUMNS:
            if error[name] is None or (error["step"], error["stage"]) in private:
                del error[name]
    details = {"errors": errors, "findings": [each._asdict() for each in findings_of(trace)]}
    return {"flow": trace.plan.flow, "status": trace.status, "counts": trace.counts(), **redactor.value(details)}


class FlowOutline(LiveReport):
    """The steps of a flow that has just been defined. In a notebook it displays as the flow's diagram."""

    def __init__(self, plan: Plan) -> None:
        self._overview = flow_overview(plan)

    def _view(self) -> View:
        view = View()
        view.line("Flow", Cell(self._overview.flow, "strong"))
        add_findings(view, _findings_in(self._overview))
        rows: list[Row] = []
        for step in self._overview.steps:
            stages = " → ".join(stage.name for stage in step.stages)
            rows.append([Cell(step.name, "strong"), step.kind, stages, "; ".join(map(self._target, step.edges))])
        view.table(["Step", "Kind", "Stages", "Then"], rows)
        return view

    def _target(self, edge: Edge) -> str:
        name = "discarded" if edge.to is None else self._overview.steps[edge.to].name
        return name if edge.branch is None else f"{edge.branch}: {name}"

    def _live_view(self) -> Any:
        from celigo_nb.display.explorer.widget import Explorer

        return Explorer(self._overview, {})


def _findings_in(overview: Overview) -> list[Finding]:
    steps = overview.steps
    return [
        Finding(each.code, steps[each.step].name, each.records, each.message, each.fix) for each in overview.findings
    ]


def add_findings(view: View, findings: Iterable[Finding]) -> None:
    for finding in findings:
        where = f"at {finding.step}" + (f", {counted(finding.records, 'record')}" if finding.records else "")
        view.notice([Cell(finding.code, "warning"), where], finding.message, f"Fix: {finding.fix}")


def findings_frame(findings: list[Finding]) -> pd.DataFrame:
    """A table that displays each finding in full."""
    view = View()
    add_findings(view, findings)
    if not findings:
        view.line("No findings.")
    return FrameWithView.of(tables.as_frame(Finding, findings), lambda: view, labels=len(Finding._fields))


def _count(count: int, tone: Tone = "plain") -> Cell:
    return Cell(count, tone if count else "quiet")


def _add_stages(view: View, overview: Overview) -> None:
    view.heading("Stages", "run.stages")
    rows: list[Row] = []
    for step in overview.steps:
        about = ", ".join(filter(None, [step.kind, step.branch and f"in {step.branch}", step.remark]))
        for stage in step.stages:
            lead: Row = [Cell(step.name, "strong"), Cell(about, "quiet")] if stage is step.stages[0] else ["", ""]
            counts = map(_count, [stage.input, stage.added, stage.output, stage.ignored])
            rows.append([*lead, stage.name, *counts, _count(stage.errors, "error"), _count(stage.dropped, "warning")])
        for edge in step.edges if len(step.edges) > 1 else []:
            out, dropped = ("", _count(edge.records)) if edge.to is None else (_count(edge.records), "")
            rows.append(["", "", Cell(f"→ {edge.branch}", "quiet"), "", "", out, "", "", dropped])
    view.table(["Step", "", "Stage", "In", "Added", "Out", "Ignored", "Errors", "Dropped"], rows)


def _add_errors(view: View, trace: Trace) -> None:
    largest, count = error_groups(trace)
    groups: list[_Group] = []
    for slot, code, message, location, records, keys in largest:
        if slot in trace.private_slots:
            code, message, keys = "", WITHHELD, []
        groups.append(((*tables.names_at(trace, slot), code, message, location or ""), records, keys))
    if groups:
        view.heading("Errors", "run.errors")
        _add_groups(view, ["Step", "Stage", "Code", "Message", "Line"], groups, unlisted=count - len(groups))


def _add_losses(view: View, trace: Trace, outcome: str, run_plan: PlanRunner | None) -> None:
    if not (total := trace.total(outcome)):
        return
    view.heading(outcome.capitalize(), f"run.{outcome}")
    # Fewer are grouped where they lie among many other verdicts, which have to be read too.
    most = min(_MAX_ROWS_GROUPED, trace.count_within(outcome, _MAX_VERDICTS_READ))
    # Reasons that differ only in a secret are one reason.
    masked = cache(redacted)
    groups: list[_Group] = []
    verdicts = list(islice(trace.verdicts(outcome), most))
    clauses = clauses_of(trace, run_plan, verdicts)
    columns = ["Step", "Stage", "Reason", *["Clause"] * any(clauses)]
    for verdict, clause in zip(verdicts, clauses, strict=True):
        is_private = verdict["slot"] in trace.private_slots
        shown, keys = ((WITHHELD, ""), []) if is_private else ((reason_text(verdict), clause or ""), [verdict["key"]])
        groups.append(((*tables.names_at(trace, verdict["slot"]), *map(masked, shown))[: len(columns)], 1, keys))
    _add_groups(view, columns, groups)
    if most < total:
        view.note(f"Grouped from the first {most:,}.")


def _add_groups(view: View, columns: list[str], groups: list[_Group], unlisted: int = 0) -> None:
    """A table of the largest groups. Those with the same texts share a row."""
    records: Counter[tuple[str, ...]] = Counter()
    keys: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for texts, count, first_keys in groups:
        records[texts] += count
        keys[texts] += first_keys
    rows: list[Row] = []
    for texts, count in records.most_common(_MAX_GROUPS):
        shown = [clipped(key, _MAX_KEY_CHARACTERS) for key in keys[texts][:_MAX_KEYS] if key]
        shown += ["…"] * (0 < len(shown) < count)
        rows.append([count, *(clipped(text, _MAX_MESSAGE) for text in texts), ", ".join(shown)])
    view.table(["Records", *columns, "Trace keys"], rows)
    if (kinds := len(records) + unlisted) > len(rows):
        view.note(f"Showing {len(rows)} of {kinds:,} kinds.")


def _add_logs(view: View, trace: Trace, private: set[tuple[str, str]]) -> None:
    if not (total := sum(trace.state.get("logged", {}).values())):
        return
    lines = list(islice(tables.log_rows(trace), _MAX_LOG_LINES))
    view.heading("Logs", "run.logs" + (f", the first {len(lines)} of {total:,}" if total > len(lines) else ""))
    rows = [[*line[:3], WITHHELD if line[:2] in private else clipped(line.message, _MAX_MESSAGE)] for line in lines]
    view.table(["Step", "Stage", "Level", "Message"], rows)


def _add_previews(view: View, trace: Trace) -> None:
    sent = [(step, RecordSequence(trace, sent_by(step))) for step in trace.plan.steps if step.kind == "import"]
    for step, records in [pair for pair in sent if pair[1]][:_MAX_PREVIEWS]:
        view.heading(f"Sent by {step.name}", f"run.sent({json.dumps(step.name, ensure_ascii=False)})")
        add_records(view, records, _MAX_PREVIEW_ROWS)
    if (last := trace.plan.steps[-1]).kind == "script":
        view.heading("Output", "run.output()")
        add_records(view, RecordSequence(trace, Selection(last.exit.slot, "output")), _MAX_PREVIEW_ROWS)
