"""Plans a whole flow: its steps, and which leads to which."""

from collections import Counter
from collections.abc import Collection

from celigo_nb.errors import DocumentError, Place
from celigo_nb.flows.documents import model
from celigo_nb.flows.documents.instances import resolved
from celigo_nb.flows.documents.refusals import check_flow
from celigo_nb.flows.documents.store import Store, is_id, place_of
from celigo_nb.flows.plan import unrunnable
from celigo_nb.flows.plan.export_types import choose_sources
from celigo_nb.flows.plan.imports import plan_import
from celigo_nb.flows.plan.lookup_steps import plan_lookup
from celigo_nb.flows.plan.model import Branch, Exit, Note, Plan, Route, Step
from celigo_nb.flows.plan.routers import plan_router, walking_order
from celigo_nb.flows.plan.run_options import DEFAULT_RUN_OPTIONS, RunOptions
from celigo_nb.flows.plan.scope import FlowScope, Inspector
from celigo_nb.flows.plan.sources import plan_source

_Outlet = Exit | Branch
"""Somewhere that records leave from, still to be told where they go."""


def build_plan(
    document: model.Document,
    store: Store,
    inspector: Inspector,
    bound: Collection[str] = (),
    run_options: RunOptions = DEFAULT_RUN_OPTIONS,
) -> Plan:
    """`bound` holds the ids of the steps that the run gives data or a responder."""
    document, store = resolved(document, store)
    place = place_of("flows", document)
    flow = model.typed(model.Flow, document, place)
    # A loaded flow has not been checked yet.
    check_flow(flow, place)
    flow.integration_id = store.integration_of(document)
    scope = FlowScope(flow, store, inspector, bound, run_options)
    _check_references(scope, place)
    outlets = _add_sources(scope, place)
    if flow.routers:
        _add_routers(scope, flow.routers, outlets, place)
    else:
        legacy = [model.Processor(import_id=flow.import_id)] if flow.import_id else []
        if not (processors := flow.page_processors or legacy):
            raise unrunnable.no_steps(place)
        _add_processors(scope, processors, outlets, place)

    _name_uniquely(scope.steps)
    choose_sources(scope)
    for number, step in enumerate(scope.steps):
        if step.kind != "import" and step.answer == "mock" and step.id in bound:
            scope.notes.append(Note(code="mock-replaced-data", step=number, details={}))
    plan = scope.plan(flow.name or flow.id)
    plan.next_flows = list(dict.fromkeys(flow.run_next_flow_ids or []))
    plan.next_exports = list(dict.fromkeys(flow.run_next_export_ids or []))
    return plan


def _check_references(scope: FlowScope, place: Place) -> None:
    flow, store = scope.flow, scope.store
    if abstract_id := (store.as_stored("flows", flow.id) or {}).get("_abstractFlowId"):
        scope.used.append(("flows", abstract_id))
    integration = flow.integration_id
    if integration and not store.get("integrations", integration) and not is_id(integration):
        raise DocumentError("Please provide a valid _integrationId.", place.at("_integrationId"), "invalid_ref")
    for number, flow_id in enumerate(flow.run_next_flow_ids or []):
        if (store.get("flows", flow_id) or {}).get("isAbstract"):
            raise unrunnable.abstract_next(place.at("_runNextFlowIds", number))


def _append(scope: FlowScope, step: Step, outlets: list[_Outlet]) -> None:
    for outlet in outlets:
        outlet.next = len(scope.steps)
    scope.steps.append(step)


def _add_sources(scope: FlowScope, place: Place) -> list[_Outlet]:
    flow = scope.flow
    generators = flow.page_generators or ([model.Generator(export_id=flow.export_id)] if flow.export_id else [])
    if not generators:
        raise unrunnable.no_source(place)
    for number, entry in enumerate(generators):
        where = place.at("pageGenerators", number)
        if entry.setup_in_progress or not entry.export_id:
            raise unrunnable.unfinished_source(where)
        if any(step.id == entry.export_id for step in scope.steps):
            raise unrunnable.repeated_source(where)
        _append(scope, plan_source(scope, entry, scope.resolve("exports", entry.export_id, where), where), [])
    return [step.exit for step in scope.steps]


def _add_processors(
    scope: FlowScope, processors: list[model.Processor], outlets: list[_Outlet], place: Place
) -> list[_Outlet]:
    for number, entry in enumerate(processors):
        where = place.at("pageProcessors", number)
        if entry.type not in (None, "import", "export"):
            raise unrunnable.wrong_type(entry.type, where)
        is_lookup = entry.type == "export" or (entry.type is None and not entry.import_id)
        step_id = entry.export_id if is_lookup else entry.import_id
        if entry.setup_in_progress or not step_id:
            raise unrunnable.unfinished_step(where)
        plan_step, family = (plan_lookup, "exports") if is_lookup else (plan_import, "imports")
        step = plan_step(scope, entry, scope.resolve(family, step_id, where), where)
        _append(scope, step, outlets)
        outlets = [step.exit]
    return outlets


def _add_routers(scope: FlowScope, routers: list[model.Router], sources: list[_Outlet], place: Place) -> None:
    inlets: dict[str | None, list[_Outlet]] = {router.id: [] for router in routers}
    inlets[routers[0].id] += sources
    numbers: dict[str | None, int] = {}
    for number in walking_order(routers):
        router, where = routers[number], place.at("routers", number)
        numbers[router.id] = len(scope.steps)
        _append(scope, step := plan_router(scope, router, where), [])
        route = step.stages[0]
        assert isinstance(route, Route)
        for b, (branch, planned) in enumerate(zip(router.branches or [], route.branches, strict=True)):
            first = len(scope.steps)
            ends = _add_processors(scope, branch.page_processors or [], [planned], where.at("branches", b))
            for member in scope.steps[first:]:
                member.branch = planned.name if router.route_records_to else None
            if branch.next_router_id:
                inlets[branch.next_router_id] += ends
    for router_id, outlets in inlets.items():
        for outlet in outlets:
            outlet.next = numbers[router_id]


def _name_uniquely(steps: list[Step]) -> None:
    """Steps that share a name show as `name (id)`. A router gives way to a step."""
    named = Counter(step.name for step in steps if step.kind != "router")
    routers = Counter(step.name for step in steps if step.kind == "router")
    seen: Counter[str] = Counter()
    for step in steps:
        if named[step.name] + (routers[step.name] if step.kind == "router" else 0) > 1:
            step.name = f"{step.name} ({'router' if step.name == step.id else step.id})"
        seen[step.name] += 1
        if seen[step.name] > 1:
            step.name = f"{step.name} #{seen[step.name]}"
