"""Plans one step or one function by itself, outside the flows that use it."""

from collections.abc import Collection
from typing import Any

from celigo_nb.errors import DocumentError, Place
from celigo_nb.flows.documents import model
from celigo_nb.flows.documents.store import Store, place_of, stable_id
from celigo_nb.flows.hook_points import HOOK_POINTS
from celigo_nb.flows.plan.exports import plan_source
from celigo_nb.flows.plan.imports import plan_import
from celigo_nb.flows.plan.model import Handle, Plan, Respond, Step
from celigo_nb.flows.plan.run_options import DEFAULT_RUN_OPTIONS, RunOptions
from celigo_nb.flows.plan.scope import FlowScope, Inspector

CALLER = stable_id("caller")
"""The id of the source that stands for whoever hands over the records."""
NO_FLOW: model.Document = {"_id": stable_id("no flow"), "name": "no flow"}


def scope_of(
    flow: model.Document, store: Store, inspector: Inspector, bound: Collection[str], run_options: RunOptions
) -> FlowScope:
    typed = model.typed(model.Flow, flow, place_of("flows", flow))
    return FlowScope(typed, store, inspector, {*bound, CALLER}, run_options)


def _add_source(scope: FlowScope, export: model.Document) -> Step:
    scope.steps.append(plan_source(scope, model.Generator(), export, place_of("exports", export)))
    return scope.steps[-1]


def _plan(scope: FlowScope) -> Plan:
    plan = scope.plan(scope.steps[-1].name)
    plan.is_flow = False
    return plan


def export_plan(scope: FlowScope, export: model.Document) -> Plan:
    _add_source(scope, export)
    return _plan(scope)


def import_plan(scope: FlowScope, document: model.Document) -> Plan:
    """What leaves the import is each record's response, even for a record that failed."""
    _add_source(scope, {"_id": CALLER, "name": "imports.run"}).exit.next = 1
    step = plan_import(scope, model.Processor(proceed_on_failure=True), document, place_of("imports", document))
    step.stages.insert(-1, Respond(name="response", error_source="internal"))
    scope.steps.append(step)
    return _plan(scope)


def handler_plan(point: str, name: str, ref: Any, store: Store, inspector: Inspector, place: Place) -> Plan:
    """Each record is a request or a message, and leaves as what the function returned for it."""
    scope, wiring = (
        scope_of(NO_FLOW, store, inspector, (), DEFAULT_RUN_OPTIONS),
        model.typed(model.ScriptRef, ref, place),
    )
    if not wiring.wired:
        raise DocumentError(f"It names no script for {point}: give it a _scriptId and a function.", place)
    stage = Handle(
        name=point, error_source=HOOK_POINTS[point].error_source, script=scope.call(point, wiring, None, place)
    )
    _add_source(scope, {"_id": CALLER, "name": name}).stages.insert(-1, stage)
    return _plan(scope)
