"""Puts questions to the engine after a run, so that an explanation comes from the evaluator that decided."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, Protocol

import msgspec

from celigo_nb.flows.plan.model import Evaluate, Plan, Read, Rehearse, Route, ScriptCall, Stage, Step, Survey
from celigo_nb.flows.plan.reads import reads_of
from celigo_nb.trace.missing_fields import first_unknown_path
from celigo_nb.trace.trace import Trace

_SURVEY_PAGE = 2000


class Prober(Protocol):
    def __call__(self, plan: Plan, rows: Sequence[bytes], time_limit: float | None) -> Trace:
        """Runs a plan of one source on rows of JSON text."""


class Surveyed(NamedTuple):
    """What a router makes of one record."""

    verdicts: list[bool | str]
    """By branch, whatever the routing mode: whether it matches, or the error of its rule."""
    error: str | None
    """Why the script failed the record, which then has no verdicts."""
    location: str | None = None


class Evaluated(NamedTuple):
    """What the engine makes of one part of a rule, on one record."""

    kind: Literal["value", "missing", "unmatchable", "not a number", "error"]
    """`unmatchable` satisfies no comparison at all: an absent date, or a setting of a scope that has none."""
    value: Any = None
    """For an error, its message."""


def evaluate(
    prober: Prober, plan: Plan, step: Step, expressions: list[Any], rows: Sequence[bytes]
) -> list[list[Evaluated]]:
    """By row, the value of each part of a rule. A row on which the engine ran out of time has none."""
    stage = Evaluate(name="filter", error_source="filter", expressions=expressions)
    answers = dict(_probe(prober, plan, step, stage, rows, _SURVEY_PAGE, None).details("answers"))
    return [[Evaluated(*each) for each in answers.get(number, [])] for number in range(len(rows))]


class SurveyResult(NamedTuple):
    records: list[Surveyed]
    remark: str | None
    """On the first path of the rules that no record has."""


def survey(
    prober: Prober, plan: Plan, step: Step, route: Route, rows: Sequence[bytes], time_limit: float | None = None
) -> SurveyResult:
    """Tries a router's branches on records. `step` supplies the settings, and `plan` the scripts."""
    stage = Survey(
        name="route",
        error_source=route.error_source,
        script=route.script,
        branches=route.branches,
        all_matching=route.all_matching,
    )
    stage.reads = list(reads_of(stage))
    trace = _probe(prober, plan, step, stage, rows, _SURVEY_PAGE, time_limit)
    return SurveyResult(_surveyed(trace, len(rows)), first_unknown_path(trace, stage))


def rehearse(prober: Prober, plan: Plan, step: Step, script: ScriptCall, options: Sequence[bytes]) -> list[Surveyed]:
    """Calls a hook once with each set of its own options. Only `error` says anything."""
    stage = Rehearse(name="hook", error_source="hook", script=script)
    return _surveyed(_probe(prober, plan, step, stage, options, 1, None), len(options))


def _probe(
    prober: Prober, plan: Plan, step: Step, stage: Stage, rows: Sequence[bytes], page_size: int, limit: float | None
) -> Trace:
    stage.slot = 1
    stages = [Read(name="read", error_source=None, slot=0, page_size=page_size), stage]
    alone = msgspec.structs.replace(step, kind="source", stages=stages, bound_lookups=[], mock_records=[])
    return prober(msgspec.structs.replace(plan, steps=[alone], notes=[], show_calls=False, retry=None), rows, limit)


def _surveyed(trace: Trace, count: int) -> list[Surveyed]:
    found = [Surveyed([], "It was not tried, because the script kept running out of time or memory.")] * count
    for number, verdicts in trace.details("answers"):
        # The other answers list the paths that the records have.
        if isinstance(verdicts, list):
            found[number] = Surveyed(verdicts, None)
    for verdict in trace.verdicts("failed"):
        error = verdict["errors"][0]
        found[verdict["id"]] = Surveyed([], error["message"], error.get("location"))
    return found
