"""Lets lint put rules to the engine, with no run."""

from functools import partial
from typing import Any, NoReturn

from celigo_nb.engine.driver import probe
from celigo_nb.errors import CeligoError
from celigo_nb.flows.plan.model import Plan, Step
from celigo_nb.flows.proving.space import Evaluate
from celigo_nb.trace.probes import evaluate
from celigo_nb.workspace.state import WorkspaceState


def evaluator_for(workspace: WorkspaceState, step: Step) -> Evaluate:
    plan = Plan(flow=step.name, steps=[], scripts=[], notes=[], timezone=None, used=[])
    return partial(evaluate, partial(probe, workspace.pool, workspace.limits, api=_no_api), plan, step)


def _no_api(*_: Any) -> NoReturn:
    raise CeligoError("Rules cannot call integrator-api.")
