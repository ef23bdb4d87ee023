"""Puts questions to the engine after a run, so that an explanation comes from the evaluator that decided."""

import json
from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple

import msgspec

from celigo_nb.errors import CeligoError
from celigo_nb.flows.plan.model import (
    CallHook,
    Evaluate,
    FieldRead,
    HookStage,
    MatchBranches,
    Plan,
    Read,
    Route,
    Rules,
    ScriptCall,
    Stage,
    Step,
    TryFilter,
)
from celigo_nb.flows.plan.reads import reads_of
from celigo_nb.trace.findings import boolean_remark
from celigo_nb.trace.missing_fields import first_unknown_path, unknown_paths
from celigo_nb.trace.trace import Trace

PlanRunner = Callable[[Plan, Sequence[bytes], float | None], Trace]
"""Runs a plan of one source on rows of JSON text, within so many seconds if they are given."""

NOT_TRIED = "It was not tried, because the script kept running out of time or memory."

_PAGE_SIZE = 2000
_PAGE_OPTIONS = ("data", "files", "preMapData", "postMapData", "responseData", "postResponseMapData")


class BranchMatches(NamedTuple):
    """What a router makes of one record."""

    verdicts: list[bool | str]
    """By branch, whatever the routing mode: whether it matches, or the error of its rule."""
    error: str | None
    """Why the script failed the record, which then has no verdicts."""
    location: str | None = None


class RuleValue(NamedTuple):
    """What the engine makes of one part of a rule, on one record."""

    kind: Literal["value", "missing", "unmatchable", "not a number", "error"]
    """`unmatchable` satisfies no comparison at all: an absent date, or a setting of a scope that has none."""
    value: Any = None
    """For an error, its message."""


def evaluate(
    run_plan: PlanRunner, plan: Plan, step: Step, expressions: list[Any], rows: Sequence[bytes]
) -> list[list[RuleValue]]:
    """By row, the value of each part of a rule. A row on which the engine ran out of time has none."""
    stage = Evaluate(name="filter", error_source="filter", expressions=expressions)
    answers = dict(_probe(run_plan, plan, step, stage, rows).details("answers"))
    return [[RuleValue(*each) for each in answers.get(number, [])] for number in range(len(rows))]


def try_filter(
    run_plan: PlanRunner, plan: Plan, step: Step, rules: list[Any], rows: Sequence[bytes]
) -> tuple[str, str | None]:
    """For the `records` in all the rows: a letter each (y kept, n ignored, ! failed), and why the first one failed."""
    stage = TryFilter(name="filter", error_source="filter", rules=Rules(rules=rules))
    answers = dict(_probe(run_plan, plan, step, stage, rows).details("answers")) if rows else {}
    if len(answers) < len(rows):
        raise CeligoError("The engine ran out of time or memory on this condition.")
    found = [answers[number] for number in range(len(rows))]
    return "".join(letters for letters, _ in found), next((error for _, error in found if error), None)


class BranchTrial(NamedTuple):
    records: list[BranchMatches]
    remark: str | None
    """On the first path of the rules that no record has."""


def try_branches(
    run_plan: PlanRunner, plan: Plan, step: Step, route: Route, rows: Sequence[bytes], time_limit: float | None = None
) -> BranchTrial:
    """Tries a router's branches on records. `step` supplies the settings, and `plan` the scripts."""
    stage = MatchBranches(
        name="route",
        error_source=route.error_source,
        script=route.script,
        branches=route.branches,
        all_matching=route.all_matching,
    )
    stage.reads = list(reads_of(stage))
    trace = _probe(run_plan, plan, step, stage, rows, time_limit)
    return BranchTrial(_matches(trace, len(rows)), first_unknown_path(trace, stage) or boolean_remark(trace))


def try_reads(
    run_plan: PlanRunner, plan: Plan, step: Step, reads: list[FieldRead], rows: Sequence[bytes]
) -> list[tuple[FieldRead, str]]:
    """The paths that find nothing in any of these records, each with its fix."""
    stage = MatchBranches(name="route", error_source=None, script=None, branches=[], all_matching=False, reads=reads)
    return list(unknown_paths(_probe(run_plan, plan, step, stage, rows), stage))


def _probe(
    run_plan: PlanRunner, plan: Plan, step: Step, stage: Stage, rows: Sequence[bytes], limit: float | None = None
) -> Trace:
    """Runs the rows through this one stage, with the step's settings and the plan's scripts."""
    stage.slot = 1
    page_size = 1 if isinstance(stage, CallHook) else _PAGE_SIZE
    stages = [Read(name="read", error_source=None, slot=0, page_size=page_size), stage]
    alone = msgspec.structs.replace(step, kind="source", stages=stages, bound_lookups=[], mock_records=[])
    return run_plan(msgspec.structs.replace(plan, steps=[alone], notes=[], show_calls=False, retry=None), rows, limit)


def _matches(trace: Trace, count: int) -> list[BranchMatches]:
    found = [BranchMatches([], NOT_TRIED)] * count
    for number, verdicts in trace.details("answers"):
        # The other answers list the paths that the records have.
        if isinstance(verdicts, list):
            found[number] = BranchMatches(verdicts, None)
    for verdict in trace.verdicts("failed"):
        error = verdict["errors"][0]
        found[verdict["id"]] = BranchMatches([], error["message"], error.get("location"))
    return found


def _options_alone(call: ScriptCall, verdict: dict[str, Any]) -> bytes:
    """The options that put one record to a page hook. If the page's were given, they are cut from those."""
    if call.from_stage is None:
        return str(verdict["alone"]).encode()
    at = verdict["id"]
    pages = {name: call.options.get(name) for name in _PAGE_OPTIONS}
    return json.dumps({name: page[at : at + 1] for name, page in pages.items() if isinstance(page, list)}).encode()


def call_alone(
    trace: Trace, run_plan: PlanRunner, slot: int, verdicts: list[dict[str, Any]], time_limit: float | None
) -> list[BranchMatches]:
    """Calls a page hook again on each of the records that it failed, alone. One that throws has an `error`."""
    step, stage = trace.slots[slot]
    assert isinstance(stage, HookStage)
    call = CallHook(name="hook", error_source="hook", script=msgspec.structs.replace(stage.script, from_stage=None))
    options = [_options_alone(stage.script, verdict) for verdict in verdicts]
    return _matches(_probe(run_plan, trace.plan, step, call, options, time_limit), len(options))
