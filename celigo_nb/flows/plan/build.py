"""Plans a whole flow: its steps, and which leads to which."""

from collections import Counter
from collections.abc import Collection, Iterator

from celigo_nb.errors import DocumentError, Place
from celigo_nb.flows.documents import model
from celigo_nb.flows.documents.entries import Entry, sources_of, steps_in
from celigo_nb.flows.documents.instances import resolved
from celigo_nb.flows.documents.links import next_links
from celigo_nb.flows.documents.refusals import check_flow
from celigo_nb.flows.documents.store import Store, is_id, place_of
from celigo_nb.flows.plan.exports import choose_sources, plan_lookup, plan_source
from celigo_nb.flows.plan.imports import plan_import
from celigo_nb.flows.plan.model import Branch, Exit, Note, Plan, Route, Step
from celigo_nb.flows.plan.routers import plan_router, walking_order
from celigo_nb.flows.plan.run_options import DEFAULT_RUN_OPTIONS, RunOptions
from celigo_nb.flows.plan.scope import FlowScope, Inspector
from celigo_nb.flows.plan.starts import add_stand_ins, connect_stand_ins
from celigo_nb.flows.plan.templates import note_templates

ABSTRACT_NEXT = "An abstract flow cannot be run next."
_SOURCE_ALONE = "The flow is unfinished: a source alone runs here, but the platform needs pageProcessors or routers."

_Outlet = Exit | Branch
"""A step's exit or a router's branch, whose `next` is set once the step that follows has been added."""


def build_plan(
    document: model.Document,
    store: Store,
    inspector: Inspector,
    bound: Collection[str] = (),
    run_options: RunOptions = DEFAULT_RUN_OPTIONS,
) -> Plan:
    """Plans the flow, or raises its first refusal. `bound` holds the ids of the steps that the run binds."""
    document, store = resolved(document, store)
    place = place_of("flows", document)
    flow = model.typed(model.Flow, document, place)
    # A loaded flow has not been checked yet.
    check_flow(flow, place)
    flow.integration_id = store.integration_of(document)
    scope = FlowScope(flow, store, inspector, bound, run_options)
    _check_references(scope, place)
    if not sources_of(document):
        raise next(missing_parts(document))
    scope.note_fields(document, "flow")
    for entry in sources_of(document):
        scope.steps.append(_plan_step(scope, document, entry))
    outlets: list[_Outlet] = [step.exit for step in scope.steps]
    add_stand_ins(scope)
    if flow.routers:
        _add_routers(scope, document, outlets)
    else:
        _add_steps(scope, document, steps_in(document), outlets)

    _name_uniquely(scope.steps)
    (connect_stand_ins if run_options.starts else choose_sources)(scope)
    for number, step in enumerate(scope.steps):
        if step.kind != "import" and step.answer == "mock" and step.id in bound and not step.idle:
            scope.notes.append(Note(code="mock-replaced-data", step=number, details={}))
    return scope.plan(flow.name or flow.id)


def _check_references(scope: FlowScope, place: Place) -> None:
    flow, store = scope.flow, scope.store
    if abstract_id := (store.as_stored("flows", flow.id) or {}).get("_abstractFlowId"):
        scope.used.append(("flows", abstract_id))
    integration = flow.integration_id
    if integration and not store.get("integrations", integration) and not is_id(integration):
        raise DocumentError("Please provide a valid _integrationId.", place.at("_integrationId"), "invalid_ref")
    for link in next_links(flow, store):
        if (store.get("flows", link.flow_id) or {}).get("isAbstract"):
            raise DocumentError(ABSTRACT_NEXT, place.at(*link.path))


def missing_parts(flow: model.Document) -> Iterator[DocumentError]:
    """A refusal for a flow without a source, and one for a flow without steps, which runs only here."""
    place = place_of("flows", flow)
    if not sources_of(flow):
        yield DocumentError("The flow is unfinished: it needs a source under pageGenerators.", place)
    if not steps_in(flow) and not flow.get("routers"):
        yield DocumentError(_SOURCE_ALONE, place)


def step_document(scope: FlowScope, flow: model.Document, entry: Entry) -> model.Document:
    """The export or import that an entry of the flow names. Refuses an entry that cannot run."""
    where, fields = place_of("flows", flow).at(*entry.path), _own_fields(entry)
    if not entry.is_source and (kind := fields.get("type")) not in (None, "import", "export"):
        raise DocumentError(f'A step\'s type is "import" or "export", not "{kind}".', where.at("type"))
    if fields.get("setupInProgress") or not entry.step_id:
        what, lacking = ("source", "export") if entry.is_source else ("step", "import or lookup")
        raise DocumentError(f"This {what} is unfinished: it names no {lacking}.", where)
    if entry.is_source and any(each.step_id == entry.step_id and each.path < entry.path for each in sources_of(flow)):
        raise DocumentError("This export is already included as a pageGenerator.", where, "invalid_flow")
    return scope.resolve(entry.family, entry.step_id, where)


def _own_fields(entry: Entry) -> model.Document:
    """An old flow names its one source and import at its top level, where no other field is the entry's."""
    return entry.fields if entry.path else {}


def plan_entry(scope: FlowScope, entry: Entry, step: model.Document, where: Place) -> Step:
    """Plans the source, lookup or import `step`, with what the flow's entry at `where` adds to it."""
    scope.note_fields(_own_fields(entry), "generator" if entry.is_source else "processor")
    note_templates(scope, step, place_of(entry.family, step))
    note_templates(scope, entry.fields.get("responseMapping"), where.at("responseMapping"))
    if entry.is_source:
        return plan_source(scope, model.typed(model.Generator, _own_fields(entry), where), step, where)
    plan = plan_import if entry.family == "imports" else plan_lookup
    return plan(scope, model.typed(model.Processor, _own_fields(entry), where), step, where)


def _plan_step(scope: FlowScope, flow: model.Document, entry: Entry) -> Step:
    return plan_entry(scope, entry, step_document(scope, flow, entry), place_of("flows", flow).at(*entry.path))


def _add_steps(scope: FlowScope, flow: model.Document, entries: list[Entry], outlets: list[_Outlet]) -> list[_Outlet]:
    """Chains imports and lookups behind `outlets`, and gives where records leave the last of them."""
    for entry in entries:
        for outlet in outlets:
            outlet.next = len(scope.steps)
        scope.steps.append(step := _plan_step(scope, flow, entry))
        outlets = [step.exit]
    return outlets


def _add_routers(scope: FlowScope, flow: model.Document, sources: list[_Outlet]) -> None:
    routers = scope.flow.routers or []
    inlets: dict[str | None, list[_Outlet]] = {router.id: [] for router in routers}
    inlets[routers[0].id] += sources
    numbers: dict[str | None, int] = {}
    for number in walking_order(routers):
        router, where = routers[number], place_of("flows", flow).at("routers", number)
        numbers[router.id] = len(scope.steps)
        scope.steps.append(step := plan_router(scope, router, where))
        route = step.stages[0]
        assert isinstance(route, Route)
        for b, (branch, planned) in enumerate(zip(router.branches or [], route.branches, strict=True)):
            first = len(scope.steps)
            entries = steps_in(flow["routers"][number]["branches"][b], (*where.path, "branches", b))
            ends = _add_steps(scope, flow, entries, [planned])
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
