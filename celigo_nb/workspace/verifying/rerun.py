"""Runs one stage by itself, on what a capture says that it was given. No binding exists for it to call."""

import json
from collections.abc import Iterable
from typing import Any

from msgspec.structs import replace

from celigo_nb.flows.plan import model
from celigo_nb.flows.plan.model import Plan, ScriptCall, Stage, Step
from celigo_nb.flows.plan.stages import exit_stage
from celigo_nb.trace.probes import PlanRunner
from celigo_nb.trace.records import RecordSequence, Selection
from celigo_nb.trace.trace import Trace
from celigo_nb.workspace.verifying.capture import Item

_SLOT = 2
"""That of the stage, in the plan that runs it."""


class NotComparableError(Exception):
    """Says why, in words that quote nothing of the capture."""


def with_call(stage: Stage, **fields: Any) -> Stage:
    """The stage, with other fields in the call of its script."""
    call: ScriptCall | None = model.script_of(stage)
    return replace(stage, script=replace(call, **fields)) if call else stage


def rerun(run_plan: PlanRunner, plan: Plan, step: Step, stage: Stage, records: list[Any]) -> Trace:
    """Gives the stage the records as one page, as a test run has them."""
    stages = [
        model.Read(name="read", error_source=None, page_size=len(records)),
        # It gives each record a response, without which the hooks after a request cannot fail one.
        model.Resume(name="resume", error_source=None, proceed_on_failure=False),
        _on_records(stage),
        exit_stage(),
    ]
    alone = replace(step, kind="source", stages=stages, idle=False, delta=None, webhook=None, bound_lookups=[])
    single = replace(plan, steps=[alone], notes=[], show_calls=True)
    single.number_stages()
    trace = run_plan(single, [json.dumps(record).encode() for record in records], None)
    if name := trace.state.get("examples", {}).get("withheld"):
        raise NotComparableError(f"Its function reads options.{name}, which the capture does not hold.")
    if call := next(iter(trace.api_calls), None):
        raise NotComparableError(f"Its function calls {call.call}(), and the capture lacks the account's answer.")
    if trace.status != "completed" or trace.restarts:
        raise NotComparableError("It ran out of time or memory here.")
    return trace


def _on_records(stage: Stage) -> Stage:
    """A copy of the stage. One that works on responses becomes its like for records, since those are its rows."""
    common: dict[str, Any] = {"name": stage.name, "error_source": stage.error_source}
    if isinstance(stage, model.ResponseTransform):
        return model.Transform(**common, script=stage.script, mapper=stage.mapper)
    if isinstance(stage, model.PostSubmit):
        return model.PostResponseMap(**common, script=stage.script)
    return replace(stage, reads=[])


def results_by_row(trace: Trace, count: int) -> list[Item]:
    """What became of each row, at a stage that gives one result for each."""
    results = [Item("ignored")] * count
    passed = Selection(_SLOT, "output")
    for segment in trace.segments:
        for row, text in zip(passed.events(segment)["id"].tolist(), passed.texts(segment), strict=True):
            results[row] = Item("passed", json.loads(text))
    for verdict in trace.verdicts("failed"):
        results[verdict["id"]] = Item("failed")
    return results


def passed_records(trace: Trace) -> Iterable[Any]:
    return RecordSequence(trace, Selection(_SLOT, "output"))
