"""Puts questions to the engine after a run, so that an explanation comes from the evaluator that decided."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import msgspec

from celigo_nb.plan.model import Plan, Read, Rehearse, Route, ScriptCall, Stage, Step, Survey
from celigo_nb.results.trace import Trace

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


def survey(
    prober: Prober, plan: Plan, step: Step, route: Route, rows: Sequence[bytes], time_limit: float | None = None
) -> list[Surveyed]:
    """Tries a router's branches on records. `step` supplies the settings, and `plan` the scripts."""
    stage = Survey(
        name="route",
        error_source=route.error_source,
        script=route.script,
        branches=route.branches,
        all_matching=route.all_matching,
    )
    return _probe(prober, plan, step, stage, rows, _SURVEY_PAGE, time_limit)


def rehearse(prober: Prober, plan: Plan, step: Step, script: ScriptCall, options: Sequence[bytes]) -> list[Surveyed]:
    """Calls a hook once with each set of its own options. Only `error` says anything."""
    return _probe(prober, plan, step, Rehearse(name="hook", error_source="hook", script=script), options, 1, None)


def _probe(
    prober: Prober, plan: Plan, step: Step, stage: Stage, rows: Sequence[bytes], page_size: int, limit: float | None
) -> list[Surveyed]:
    stage.slot = 1
    stages = [Read(name="read", error_source=None, slot=0, page_size=page_size), stage]
    alone = msgspec.structs.replace(step, kind="source", stages=stages, bound_lookups=[], mock_records=[])
    trace = prober(msgspec.structs.replace(plan, steps=[alone], notes=[], show_calls=False, retry=None), rows, limit)
    found = [Surveyed([], "It was not tried, because the script kept running out of time or memory.")] * len(rows)
    for number, verdicts in trace.details("answers"):
        found[number] = Surveyed(verdicts, None)
    for verdict in trace.verdicts("failed"):
        error = verdict["errors"][0]
        found[verdict["id"]] = Surveyed([], error["message"], error.get("location"))
    return found
