"""What both the static view and the explorer say of a run as a whole."""

from collections.abc import Iterator

from celigo_nb.display.blocks import counted
from celigo_nb.flows.plan.model import ForeignScript, Route, Step
from celigo_nb.trace.files import Files
from celigo_nb.trace.trace import Trace

HOW_TO_KEEP_KEYS = "Return the objects it was given, keep an id field, or name one with key=."

_MAX_LOST_PAGES = 3
"""As in pipeline/scheduler.ts."""
_ANSWERS = {"binding": "bound", "mock": "saved mock", "placeholder": "placeholder"}


def totals(trace: Trace) -> list[str]:
    steps = trace.plan.steps
    read = sum(trace.tallies[step.first_stage.slot]["input"] for step in steps if step.kind == "source")
    given = sum(total or 0 for total in trace.rows_given.values())
    by_step = [trace.step_totals(number) for number in range(len(steps))]
    intake = f"{read:,} of {given:,} read" if read < given else f"{read:,} read"
    sent = f"{sum(trace.sent_count(step) for step in steps):,} sent"
    return [
        f"{trace.plan.retry.records:,} retried" if trace.plan.retry else intake,
        f"{by_step[-1]['success']:,} written" if steps[-1].kind == "script" else sent,
        f"{sum(each['ignored'] for each in by_step):,} ignored",
        f"{sum(each['errors'] for each in by_step):,} failed",
        f"{trace.total('dropped'):,} dropped",
    ]


def remarks(trace: Trace) -> list[str]:
    if isinstance(script := trace.plan.steps[-1].stages[0], ForeignScript):
        return list(script.remarks)
    said = list(_occasion_remarks(trace))
    if trace.state.get("halted") and trace.state["lostPages"]["count"] >= _MAX_LOST_PAGES:
        said.append("The run ended early: three pages in a row ran out of time or memory.")
    if files := Files(trace):
        said.append(f"It wrote {counted(len(files), 'file')}, which run.files holds.")
    if trace.source_failure:
        said.append(f'The source "{trace.plan.steps[trace.source_failure.step].name}" failed: see the errors.')
    if unknown := trace.total("unknown"):
        said.append(f"{counted(unknown, 'record')} could not be followed through preSavePage. {HOW_TO_KEEP_KEYS}")
    return said + _retry_remarks(trace)


def _retry_remarks(trace: Trace) -> list[str]:
    said = []
    if (retry := trace.plan.retry) and retry.attempt:
        said.append(f"This is automatic retry {retry.attempt} of a run's intermittent errors.")
    if retry and retry.without_data:
        said.append(f"Left open for want of retry data: {counted(retry.without_data, 'record')}.")
    if trace.retries and (first := trace.retries[0].plan.retry):
        last = trace.retries[-1]
        left = sum(last.step_totals(number)["errors"] for number in range(len(last.plan.steps)))
        said.append(
            f"Intermittent errors of {counted(first.records, 'record')} were retried automatically in "
            f"{counted(len(trace.retries), 'attempt')}, and {left:,} failed in the last: see run.retries."
        )
    return said


def step_remark(step: Step) -> str:
    """What answered the step, or how a router chooses."""
    if isinstance(script := step.stages[0], ForeignScript):
        return script.caption
    if isinstance(route := step.stages[0], Route):
        if len(route.branches) == 1 and not route.script and not route.branches[0].rules:
            return "pass-through"
        return ("all matching" if route.all_matching else "first match") + ", by script" * bool(route.script)
    return "not read" if step.idle else _ANSWERS.get(step.answer or "", "unbound")


def _occasion_remarks(trace: Trace) -> Iterator[str]:
    """How much was read, by which clock, and what ran next."""
    plan = trace.plan
    if plan.test:
        yield "A test run: it read one page of one source, and no responder was called."
    if plan.now:
        yield f"The clock was fixed at {plan.now}."
    for number, step in enumerate(plan.steps):
        if step.idle:
            continue
        if step.delta:
            whole = "" if number in trace.live_sources else " Only a function gets it, so this data was not windowed."
            yield f'The window of "{step.name}" was {step.delta.start} to {step.delta.end}.{whole}'
        if marked := trace.passed_over.get(number):
            yield f'"{step.name}" did not read {counted(marked, "record")} with {step.once_field} set.'
        if step.max_rows and not plan.test:
            yield f'"{step.name}" is a test export, which reads {counted(step.max_rows, "record")} at most.'
    if trace.started:
        yield f"It started {', '.join(f'{name} ({status})' for name, status in trace.started)}: see run.next."
