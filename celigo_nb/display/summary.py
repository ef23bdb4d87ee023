"""Builds a run's `Overview`, which both its static view and the explorer show. It is saved, so it has no rows."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from msgspec.structs import replace

from celigo_nb.display.blocks import clipped, clipped_json, counted
from celigo_nb.display.pairs import pairs_of
from celigo_nb.display.protocol import Counts, Edge, FindingSummary, HookCall, Overview, StageSummary, StepSummary
from celigo_nb.flows.hook_points import HOOK_POINTS
from celigo_nb.flows.plan import model
from celigo_nb.flows.plan.model import ForeignScript, Plan, Route, Stage, Step, Submit, script_of
from celigo_nb.redactor import redactor
from celigo_nb.trace.files import Files
from celigo_nb.trace.findings import finding_conditions, noted, stage_findings
from celigo_nb.trace.record_path import ABSORBED
from celigo_nb.trace.stage_table import Tab
from celigo_nb.trace.trace import StageFinding, Trace

HOW_TO_KEEP_KEYS = "Return the objects it was given, keep an id field, or name one with key=."

_MAX_LOST_PAGES = 3
"""As in pipeline/scheduler.ts."""
_MAX_CALL_RECORDS = 3
_MAX_CALL_FIELDS = 60
_MAX_CALL_CHARACTERS = 1000
_OWN_OPTIONS = {name for point in HOOK_POINTS.values() for name in point.own_options}
_ANSWERS = {"binding": "bound", "mock": "saved mock", "placeholder": "placeholder"}
_FINDING_TABS: dict[str, Tab] = {
    "presavepage-returned-array": "dropped",
    "unrouted-records": "dropped",
    "bare-record-returned": "ignored",
    "data-and-errors": "errors",
    "error-after-write": "errors",
    "source-request-fails": "output",
    "duplicate-trace-keys": "output",
    "mock-used": "output",
    "snap-documents-unread": "dropped",
    "snap-plain-object": "output",
}


def run_overview(trace: Trace) -> Overview:
    steps = [_step_summary(trace, number, step) for number, step in enumerate(trace.plan.steps)]
    findings = _findings(trace.plan, stage_findings(trace), finding_conditions(trace))
    call, pairs = _first_call(trace), pairs_of(trace)
    return Overview(trace.plan.flow, trace.status, totals(trace), remarks(trace), steps, findings, call, pairs)


def flow_overview(plan: Plan) -> Overview:
    """The overview of a flow that has only been defined. Nothing is bound yet, so its steps name their hooks."""
    overview = run_overview(Trace(plan))
    for step, shown in zip(plan.steps, overview.steps, strict=True):
        if step.kind != "router":
            hooks = [stage.name for stage in step.stages if script_of(stage)]
            shown.remark = ", ".join([shown.remark] * (step.answer == "mock") + hooks)
    findings = _findings(plan, [noted(plan, note) for note in plan.notes if note.code != "lookup-unbound"], {})
    return replace(overview, status=None, totals=[], findings=findings)


def totals(trace: Trace) -> list[str]:
    """Such as "120 read" and "91 sent"."""
    steps = trace.plan.steps
    read = sum(trace.tallies[step.first_stage.slot]["input"] for step in steps if step.kind == "source")
    given = sum(total or 0 for total in trace.rows_given.values())
    by_step = [trace.step_totals(number) for number in range(len(steps))]
    intake = f"{read:,} of {given:,} read" if read < given else f"{read:,} read"
    return [
        f"{trace.plan.retry.records:,} retried" if trace.plan.retry else intake,
        f"{by_step[-1]['success']:,} written" if steps[-1].kind == "script" else _sent_total(trace),
        f"{sum(each['ignored'] for each in by_step):,} ignored",
        f"{sum(each['errors'] for each in by_step):,} failed",
        f"{trace.total('dropped'):,} dropped",
    ]


def _sent_total(trace: Trace) -> str:
    """A record counts as sent whatever the destination answered, so the total says if any were not accepted."""
    sent = sum(map(trace.sent_count, trace.plan.steps))
    accepted = sum(trace.tallies[stage.slot]["output"] for _, stage in trace.slots if isinstance(stage, Submit))
    return f"{sent:,} sent" + f" ({accepted:,} accepted, {sent - accepted:,} not)" * (accepted < sent)


def remarks(trace: Trace) -> list[str]:
    """Sentences about the run as a whole."""
    if isinstance(script := trace.plan.steps[-1].stages[0], ForeignScript):
        return list(script.remarks)
    return [*_reading_remarks(trace), *_ending_remarks(trace)]


def _reading_remarks(trace: Trace) -> Iterator[str]:
    plan = trace.plan
    if plan.test:
        yield "A test run: it read one page of one source, and no responder was called."
    if plan.starts and not plan.retry:
        names = " and ".join(f'"{step.name}"' for step in plan.starts)
        yield f"The data entered at {names}, and earlier steps did not run."
    if plan.only and not plan.retry:
        yield f"Only the records with {counted(len(plan.only), 'chosen trace key')} went on from the read."
    if plan.settings:
        given = [f"{scope}.{name}" for scope, values in plan.settings.items() for name in values]
        yield f"These settings were given for this run: {clipped(', '.join(given), _MAX_CALL_CHARACTERS)}."
    if plan.trial:
        yield "No responder was called, and the open errors stay as they were."
    if plan.now:
        yield f"The clock was fixed at {plan.now}."
    for number, step in enumerate(plan.steps):
        if step.idle:
            continue
        if step.delta:
            whole = "" if number in trace.live_sources else " Only a function gets it, so this data was not windowed."
            yield f'The window of "{step.name}" was {step.delta.start} to {step.delta.end}.{whole}'
        if number in trace.bound_rows and (marked := len(trace.bound_rows[number].marked)):
            yield f'"{step.name}" did not read {counted(marked, "record")} with {step.once_field} set.'
        if step.max_rows and not plan.test:
            yield f'"{step.name}" is a test export, which reads {counted(step.max_rows, "record")} at most.'


def _ending_remarks(trace: Trace) -> Iterator[str]:
    if trace.started:
        yield f"It started {', '.join(f'{name} ({status})' for name, status in trace.started)}: see run.next."
    if trace.state.get("halted") and trace.state["lostPages"]["count"] >= _MAX_LOST_PAGES:
        yield "The run ended early: three pages in a row ran out of time or memory."
    if files := Files(trace):
        yield f"It wrote {counted(len(files), 'file')}, which run.files holds."
    if trace.source_failure:
        yield f'The source "{trace.plan.steps[trace.source_failure.step].name}" failed: see the errors.'
    if unknown := trace.total("unknown"):
        yield f"{counted(unknown, 'record')} could not be followed through preSavePage. {HOW_TO_KEEP_KEYS}"
    if (retry := trace.plan.retry) and retry.attempt:
        yield f"This is automatic retry {retry.attempt} of a run's intermittent errors."
    if retry and retry.pulled:
        yield "These errors stay open, as they do in the account, so they can be retried again."
    elif retry and retry.without_data:
        yield f"Left open for want of retry data: {counted(retry.without_data, 'record')}."
    if trace.retries and (first := trace.retries[0].plan.retry):
        left = sum(counts["errors"] for counts in trace.retries[-1].counts().values())
        yield (
            f"Intermittent errors of {counted(first.records, 'record')} were retried automatically in "
            f"{counted(len(trace.retries), 'attempt')}, and {left:,} failed in the last: see run.retries."
        )


def _findings(
    plan: Plan, findings: Iterable[StageFinding], conditions: dict[StageFinding, str]
) -> list[FindingSummary]:
    numbers = {step.name: number for number, step in enumerate(plan.steps)}
    summaries = []
    for slot, found in findings:
        code, step, records, message, fix = found
        tab, where = _FINDING_TABS.get(code, "input"), conditions.get((slot, found), "")
        summaries.append(FindingSummary(code, numbers[step], slot, tab, records, message, fix, where))
    return summaries


def _step_summary(trace: Trace, number: int, step: Step) -> StepSummary:
    total = trace.step_totals(number)
    dropped = sum(trace.tallies[stage.slot]["dropped"] for stage in step.stages)
    counts = Counts(total["success"], total["ignored"], total["errors"], dropped)
    stages = [_stage_summary(trace, stage) for stage in trace.shown_stages(step)]
    if isinstance(route := step.stages[0], Route):
        edges = [Edge(each.next, each.name, trace.tallies[route.slot][at]) for at, each in enumerate(route.branches)]
    else:
        edges = [Edge(target, None, trace.tallies[step.exit.slot]["output"]) for target in step.successors]
    return StepSummary(step.name, step.kind, step.branch, _step_remark(step), counts, stages, edges)


def _step_remark(step: Step) -> str:
    """What answered the step, or how a router chooses."""
    if isinstance(script := step.stages[0], ForeignScript):
        return script.caption
    if step.idle:
        return "not read" if step.kind == "source" else "not run"
    if isinstance(route := step.stages[0], Route):
        if len(route.branches) == 1 and not route.script and not route.branches[0].rules:
            return "pass-through"
        return ("all matching" if route.all_matching else "first match") + ", by script" * bool(route.script)
    return _ANSWERS.get(step.answer or "", "unbound")


def _stage_summary(trace: Trace, stage: Stage) -> StageSummary:
    tally, logs = trace.tallies[stage.slot], trace.state.get("logged", {}).get(str(stage.slot), 0)
    counts = {name: tally[name] for name in ("input", "added", "output", "ignored", "dropped")}
    notes = _stage_notes(stage, tally)
    has_script = model.script_of(stage) is not None
    return StageSummary(
        stage.slot, stage.name, **counts, errors=tally["failed"], logs=logs, notes=notes, has_script=has_script
    )


def _stage_notes(stage: Stage, tally: Counter[str | int]) -> list[str]:
    """Such as "3 with no results" and "2 more results", which the stage's `added` gives only as a sum."""
    fewer = tally["unknown" if isinstance(stage, ForeignScript) else ABSORBED]
    more = tally["added"] + fewer
    lost, gained = "", f"{more:,} added"
    match stage:
        case model.FindResults():
            lost, gained = "with no results", counted(more, "more result")
        case model.FanOut():
            lost, gained = "with no children", f"{more:,} more {'child' if more == 1 else 'children'}"
        case model.Group():
            lost, gained = "grouped", counted(more, "group")
        case model.Request():
            lost = "with no statement of their own" if stage.once else "batched"
        case model.PreSaveResults():
            lost = "replaced"
        case ForeignScript():
            lost = "not followed"
        case Route():
            gained = f"{more:,} more {'copy' if more == 1 else 'copies'}"
        case model.PreMap() | model.PostMap():
            gained = f"{more:,} both passed and failed"
    return [note for count, note in [(fewer, f"{fewer:,} {lost}"), (more, gained)] if count]


def _first_call(trace: Trace) -> HookCall | None:
    if not trace.plan.show_calls or not (call := next(trace.details("calls"), None)):
        return None
    options = redactor.value(json.loads(call["options"]))
    own_first = dict(sorted(options.items(), key=lambda option: option[0] not in _OWN_OPTIONS))
    returned = call.get("returned", "Nothing: it threw.")
    is_json = returned[0] in "[{"
    shown = _readable(redactor.value(json.loads(returned))) if is_json else clipped(returned, _MAX_CALL_CHARACTERS)
    return HookCall(call["slot"], _readable(own_first), shown)


def _readable(value: Any, indent: str = "") -> str:
    """A line for each top-level field and each record, with long lists cut."""
    if isinstance(value, dict) and value and not indent:
        fields = list(value.items())[:_MAX_CALL_FIELDS]
        brackets, lines = "{}", [f"{name}: {_readable(each, '  ')}" for name, each in fields]
    elif isinstance(value, list) and any(isinstance(each, dict | list) for each in value):
        brackets, lines = "[]", [clipped_json(each, _MAX_CALL_CHARACTERS) for each in value[:_MAX_CALL_RECORDS]]
    else:
        return clipped_json(value, _MAX_CALL_CHARACTERS)
    lines += [f"… {len(value) - len(lines):,} more"] * (len(value) > len(lines))
    body = ",\n".join(f"{indent}  {line}" for line in lines)
    return f"{brackets[0]}\n{body}\n{indent}{brackets[1]}"
