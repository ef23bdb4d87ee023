"""What the platform refuses in a flow's structure, whatever else the account holds."""

import re
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter

from celigo_nb.errors import DocumentError, Place, suggest
from celigo_nb.flows.documents.model import Flow, Processor, Router
from celigo_nb.flows.documents.schedules import stored_schedule

MAX_DESCRIPTION_LENGTH = 5120
_ROUTING_FIELDS = {
    "routeRecordsTo": ("first_matching_branch", "all_matching_branches"),
    "routeRecordsUsing": ("input_filters", "script"),
}


def _processors_of(flow: Flow, place: Place) -> Iterator[tuple[Processor, Place]]:
    """Every page processor of a flow, wherever it stands."""
    for number, processor in enumerate(flow.page_processors or []):
        yield processor, place.at("pageProcessors", number)
    for r, router in enumerate(flow.routers or []):
        for b, branch in enumerate(router.branches or []):
            for number, processor in enumerate(branch.page_processors or []):
                yield processor, place.at("routers", r, "branches", b, "pageProcessors", number)


def check_flow(flow: Flow, place: Place) -> None:
    for error in flow_refusals(flow, place):
        raise error


def flow_refusals(flow: Flow, place: Place) -> Iterator[DocumentError]:
    yield from _schedule_refusals(flow, place)
    yield from _shape_refusals(flow, place)
    routers = flow.routers or []
    for number, router in enumerate(routers):
        yield from _router_refusals(router, routers[:number], place.at("routers", number))
    yield from _chain_refusals(routers, place)
    included = set()
    for processor, where in _processors_of(flow, place):
        if processor.import_id and processor.import_id in included:
            yield DocumentError(
                f"Import {processor.import_id} is already included as a pageProcessor. To share a step "
                "between branches, point their nextRouterId at one pass-through router that holds it.",
                where,
                "invalid_flow",
            )
        included.add(processor.import_id)


def _schedule_refusals(flow: Flow, place: Place) -> Iterator[DocumentError]:
    own = [(entry.schedule, place.at("pageGenerators", n)) for n, entry in enumerate(flow.page_generators or [])]
    for schedule, where in [(flow.schedule, place), *own]:
        try:
            if schedule:
                stored_schedule(schedule, where.at("schedule"))
        except DocumentError as error:
            yield error


def _shape_refusals(flow: Flow, place: Place) -> Iterator[DocumentError]:
    if flow.routers and flow.page_processors:
        yield DocumentError(
            "Either routers or pageProcessors should be present in the flow configuration and not both.",
            place.at("pageProcessors"),
            "invalid_branched_flow_config",
        )
    if flow.is_abstract and (flow.page_processors or flow.abstract_flow_id):
        field = "pageProcessors" if flow.page_processors else "_abstractFlowId"
        advice = " Put its steps in one pass-through router." if flow.page_processors else ""
        yield DocumentError(
            f"An abstract flow cannot have {field}.{advice}", place.at(field), "abstract_flow_invalid_fields"
        )
    inherited = {
        "pageGenerators": flow.page_generators,
        "pageProcessors": flow.page_processors,
        "routers": flow.routers,
        "runPageGeneratorsInParallel": flow.run_page_generators_in_parallel,
    }
    for field, value in inherited.items():
        if flow.abstract_flow_id and value:
            yield DocumentError(
                f"An instance flow inherits {field} from its abstract flow, and cannot set it.",
                place.at(field),
                "flow_instance_invalid_fields",
            )
    for number, override in enumerate((flow.overrides and flow.overrides.exports) or []):
        if override.keys() == {"_abstractId"}:
            where = place.at("overrides", "exports", number)
            yield DocumentError("This override changes nothing. Give it the _id of the export to swap in.", where)
    if len(flow.description or "") > MAX_DESCRIPTION_LENGTH:
        yield DocumentError(
            f"A description holds {MAX_DESCRIPTION_LENGTH} characters at most.", place.at("description")
        )


def _router_refusals(router: Router, earlier: list[Router], place: Place) -> Iterator[DocumentError]:
    if not re.fullmatch(r"[A-Za-z0-9_-]{1,36}", router.id or ""):
        yield DocumentError(
            "Router id is missing or contains more than 36 characters or invalid characters. "
            "Please correct the router id. It can hold letters, digits, underscores and hyphens.",
            place.at("id"),
        )
    if any(other.id == router.id for other in earlier):
        yield DocumentError(f'Duplicate router id "{router.id}".', place.at("id"))
    if bool(router.route_records_to) != bool(router.route_records_using):
        yield DocumentError(
            "Either both the routeRecordsTo and routeRecordsUsing fields or none of them should be "
            "defined on the router.",
            place,
            "invalid_flow_router_config",
        )
    given = (router.route_records_to, router.route_records_using)
    for (field, choices), value in zip(_ROUTING_FIELDS.items(), given, strict=True):
        if value and value not in choices:
            reason = f'"{value}" is not a value of {field}. {suggest(value, choices)}'
            yield DocumentError(reason, place.at(field), "invalid_flow_router_config")
    if not router.route_records_to and len(router.branches or []) > 1:
        yield DocumentError(
            "A pass-through router has exactly one branch. To choose between branches, set both "
            "routeRecordsTo and routeRecordsUsing.",
            place.at("branches"),
            "invalid_flow_router_branch",
        )


def _chain_refusals(routers: list[Router], place: Place) -> Iterator[DocumentError]:
    ids = [str(router.id) for router in routers]
    graph: TopologicalSorter[str] = TopologicalSorter()
    for r, router in enumerate(routers):
        for b, branch in enumerate(router.branches or []):
            if not (target := branch.next_router_id):
                continue
            if target not in ids:
                yield DocumentError(
                    f'Invalid nextRouterId: the flow has no router "{target}". {suggest(target, ids)}',
                    place.at("routers", r, "branches", b, "nextRouterId"),
                )
            graph.add(target, ids[r])
    try:
        graph.prepare()
    except CycleError as error:
        cycle = error.args[1]
        where = place.at("routers", ids.index(cycle[0]))
        yield DocumentError(f"The routers form a cycle: {' -> '.join(cycle)}.", where)
