"""The `integrator-api` calls that a run's scripts made."""

import copy
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from celigo_nb.plan.model import Plan

if TYPE_CHECKING:
    from celigo_nb.results.run import Run


class Outcome(NamedTuple):
    result: Any = None
    error: str | None = None
    """What the call throws."""
    run: "Run | None" = None
    """The run that it started."""


class ApiCall(NamedTuple):
    slot: int
    call: str
    options: Any
    outcome: Outcome


Api = Callable[[Plan, int, str, Any], Outcome]
"""Takes the calling plan and stage, the call's name and its argument."""


class ApiCallRow(NamedTuple):
    step: str
    stage: str
    call: str
    options: Any
    result: Any
    error: str | None
    run: Any


def api_call_rows(plan: Plan, calls: list[ApiCall]) -> Iterator[ApiCallRow]:
    slots = plan.slots()
    for slot, call, options, (result, error, run) in calls:
        step, stage = slots[slot]
        yield ApiCallRow(step.name, stage.name, call, copy.deepcopy(options), copy.deepcopy(result), error, run)
