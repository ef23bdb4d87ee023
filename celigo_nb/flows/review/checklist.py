"""What to check before a flow goes to the platform. None of it changes a run here."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from celigo_nb.errors import DocumentError, Place
from celigo_nb.flows.documents.entries import Entry, branches_of, entries_of, routers_from, sources_of, steps_in
from celigo_nb.flows.documents.field_keys import keys_of
from celigo_nb.flows.documents.links import delta_leader, next_links
from celigo_nb.flows.documents.model import MOCKS, Document, Flow, Generator, Logic, typed
from celigo_nb.flows.documents.references import references
from celigo_nb.flows.documents.schedules import stored_schedule, zone_named
from celigo_nb.flows.documents.sharing import flows_using
from celigo_nb.flows.documents.step_kinds import needs_connection
from celigo_nb.flows.documents.store import Store, place_of
from celigo_nb.flows.plan.build import ABSTRACT_NEXT
from celigo_nb.flows.plan.stages import is_set
from celigo_nb.flows.review.problems import Problem, item, refusal

_WHOLE_RECORD = re.compile(r'"\$(?:\.?\.\*)?"|\{\{[^}]*\b(?:record|data|rows|this)\s*[)}\s]')
_NO_READERS = (*MOCKS, "name", "description", "aiDescription")


def checklist(flow: Document, store: Store) -> Iterator[Problem]:
    place = place_of("flows", flow)
    for check in (_flow, _links, _schedules, _routers, _steps, _unread_mappings):
        yield from check(flow, store, place)


def _flow(flow: Document, store: Store, place: Place) -> Iterator[Problem]:
    if not (integration := store.integration_of(flow)):
        yield item("no-integration", place)
    elif not store.get("integrations", integration):
        yield item("integration-missing", place.at("_integrationId"), id=integration)
    following = flow.get("_runNextFlowIds") or []
    earlier = store.loaded.get("flows", {}).get(flow["_id"], {}).get("_runNextFlowIds")
    for flow_id in earlier if isinstance(earlier, list) else []:
        if isinstance(flow_id, str) and flow_id not in following:
            name = store.name_or_id("flows", flow_id)
            yield item("next-flow-dropped", place.at("_runNextFlowIds"), id=f'"{name}"')
    if flow.get("runPageGeneratorsInParallel") and len(sources_of(flow)) > 1:
        yield item("parallel-sources", place.at("runPageGeneratorsInParallel"))
    if flow.get("_connectorId"):
        yield item("integration-app", place.at("_connectorId"))


def _links(document: Document, store: Store, place: Place) -> Iterator[Problem]:
    flow = typed(Flow, document, place)
    for link in next_links(flow, store):
        where = place.at(*link.path)
        if fault := link.fault(store):
            yield item("next-flow-missing", where, what=link.words(store), reason=fault)
        elif (store.get("flows", link.flow_id) or {}).get("isAbstract"):
            yield refusal(DocumentError(ABSTRACT_NEXT, where), where)
    for number, each in enumerate(flow.run_next_export_ids or []):
        if isinstance(each, str) or not (each.flow_id and each.export_id):
            yield item("next-export-incomplete", place.at("_runNextExportIds", number))
    for entry in sources_of(document):
        leader = delta_leader(flow, typed(Generator, entry.fields, place.at(*entry.path)), entry.path)
        if leader and (fault := leader.fault(store)):
            yield item("delta-leader-missing", place.at(*leader.path), what=leader.words(store), reason=fault)


def _schedules(flow: Document, store: Store, place: Place) -> Iterator[Problem]:
    try:
        zone_named(flow.get("timezone"), place.at("timezone"))
    except DocumentError as error:
        yield refusal(error, place)
    holders = [(flow, place), *((entry.fields, place.at(*entry.path)) for entry in sources_of(flow) if entry.path)]
    schedules = [(holder["schedule"], where.at("schedule")) for holder, where in holders if holder.get("schedule")]
    if schedules and not flow.get("timezone"):
        yield item("schedule-without-timezone", place.at("timezone"))
    if schedules and not (flow.get("disabled") or flow.get("isAbstract") or store.was_loaded("flows", flow)):
        yield item("created-enabled", place.at("disabled"))
    for given, where in schedules:
        if flow.get("schedule") and where.path != ("schedule",):
            yield item("schedule-overridden", where)
        # A refused schedule is listed among the refusals.
        with suppress(DocumentError):
            stored = stored_schedule(given, where)
            if stored.split() != given.split():
                yield item("schedule-shifted", where, stored=stored)
            if not stored.startswith("?"):
                yield item("schedule-seconds", where)
            if stored.endswith(" 2-6"):
                yield item("schedule-weekdays", where)


def _routers(flow: Document, _: Store, place: Place) -> Iterator[Problem]:
    routers = flow.get("routers") or []
    reached = [0, *routers_from(flow, routers[0].get("id"))] if routers else []
    for number, router in enumerate(routers):
        if number not in reached:
            yield item("router-unreached", place.at("routers", number))
        branches = router.get("branches") or [] if router.get("routeRecordsUsing") == "input_filters" else []
        unfiltered = [
            b for b, each in enumerate(branches) if not is_set(typed(Logic, each.get("inputFilter") or {}, place))
        ]
        for b in unfiltered:
            where = place.at("routers", number, "branches", b)
            if router.get("routeRecordsTo") == "all_matching_branches" and len(unfiltered) < len(branches):
                yield item("catch-all-gets-copies", where)


def _steps(flow: Document, store: Store, _: Place) -> Iterator[Problem]:
    for entry in entries_of(flow):
        if not (step := store.get(entry.family, entry.step_id)):
            continue
        place, connection = place_of(entry.family, step), step.get("_connectionId")
        if connection and not store.get("connections", str(connection)):
            yield item("connection-missing", place.at("_connectionId"), id=str(connection))
        elif not connection and needs_connection(step):
            yield item("no-connection", place)
        if entry.is_source and step.get("type") != "delta":
            for key in ("http", "rest", "rdbms", "jdbc"):
                if "lastExportDateTime" in json.dumps(step.get(key)):
                    yield item("window-without-delta", place.at(key))
        loaded = store.loaded.get(entry.family, {}).get(entry.step_id)
        edited = loaded not in (None, store.as_stored(entry.family, entry.step_id))
        if edited and (others := flows_using(store, entry.family, entry.step_id, but=flow["_id"])):
            yield item("shared-step-edited", place, flows=", ".join(f'"{name}"' for name in others))


def _unread_mappings(flow: Document, store: Store, place: Place) -> Iterator[Problem]:
    """Response mappings that nothing reads. Where a later step might read the whole record, it keeps quiet."""
    for holder, path in [(flow, ()), *branches_of(flow)]:
        routers = [flow["routers"][number] for number in routers_from(flow, holder.get("nextRouterId"))]
        branches = [branch for router in routers for branch in router.get("branches") or []]
        own = steps_in(holder, path)
        for number, entry in enumerate(own):
            later = [*own[number + 1 :], *(each for branch in branches for each in steps_in(branch))]
            steps = [store.get(each.family, each.step_id) for each in later]
            if any(step is None or _sends_as_is(each, step) for each, step in zip(later, steps, strict=True)):
                continue
            readers: list[Any] = (
                [{"hooks": each.fields.get("hooks")} for each in (entry, *later)]
                + [router.get("script") for router in routers]
                + [branch.get("inputFilter") for branch in branches]
            )
            readers += [{key: value for key, value in (step or {}).items() if key not in _NO_READERS} for step in steps]
            text = json.dumps(readers, ensure_ascii=False)
            scripted = any(family in ("scripts", "stacks") for family, _ in references({"readers": readers}))
            unread = [name for name in _written(entry) if not re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text)]
            if unread and not scripted and not _WHOLE_RECORD.search(text):
                where = place.at(*entry.path, "responseMapping")
                yield item("response-mapping-unread", where, fields=", ".join(f'"{name}"' for name in unread))


def _rows(mapping: Any) -> list[Any]:
    parts = [mapping.get("fields"), mapping.get("lists")] if isinstance(mapping, dict) else []
    return [row for part in parts if isinstance(part, list) for row in part]


def _sends_as_is(entry: Entry, step: Document) -> bool:
    return entry.family == "imports" and not step.get("mappings") and not _rows(step.get("mapping"))


def _written(entry: Entry) -> list[str]:
    """The top-level fields."""
    targets = (row.get("generate") for row in _rows(entry.fields.get("responseMapping")) if isinstance(row, dict))
    paths = (keys_of(target.removeprefix("*.")) for target in targets if isinstance(target, str))
    return list(dict.fromkeys(path[0] for path in paths if path))
