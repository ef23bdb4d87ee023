"""Resolves an instance flow to plain documents: its abstract flow's, with its overrides applied to copies."""

import copy
from collections.abc import Callable, Collection, Iterator
from typing import NoReturn

from celigo_nb.errors import DocumentError, Place, suggest
from celigo_nb.flows.documents.entries import Entry, entries_of
from celigo_nb.flows.documents.model import Document, Flow, typed
from celigo_nb.flows.documents.refusals import check_flow, flow_refusals
from celigo_nb.flows.documents.store import Store, name_of, place_of

_NOT_INHERITED = ("name", "disabled", "isAbstract", "overridesHelper", "_integrationId", "_flowGroupingId")
_NOT_KEPT = ("_abstractFlowId", "overrides", "isAbstract", "pageGenerators", "pageProcessors", "routers")
_ON_FLOW = ("name", "description", "settings", "schedule", "timezone", "_runNextFlowIds", "_runNextExportIds")
_KEEP_BEHIND = ("_keepDeltaBehindFlowId", "_keepDeltaBehindExportId")
_ON_ENTRY = ("proceedOnFailure", "responseMapping", "schedule", "skipRetries", *_KEEP_BEHIND)
_ON_STEPS = (
    "_connectionId proceedOnFailure responseMapping mappings pathToMany traceKeyTemplate dataURITemplate "
    "idLockTemplate hooks parsers settings "
)
_FIELDS = {
    "connections": "_id _borrowConcurrencyFromConnectionId",
    "exports": _ON_STEPS + "_id schedule skipRetries pageSize inputFilter filters transform groupByFields test delta "
    "once valueDelta webhook distributed formSchema preSaveSchema " + " ".join(_KEEP_BEHIND),
    "imports": _ON_STEPS + "filter mapping lookups responseTransform blobKeyPath settingsForm preSave",
    "routers": "name script branches",
    "branches": "name description inputFilter",
}

Refuse = Callable[[DocumentError], None]


def _raise(error: DocumentError) -> NoReturn:
    raise error


def resolved(flow: Document, store: Store, refuse: Refuse = _raise) -> tuple[Document, Store]:
    """The flow and the store to run it from. Any flow but an instance comes back as it is.

    If `refuse` returns, the override at fault is left out. An instance with nothing to inherit always raises.
    """
    if not flow.get("_abstractFlowId"):
        return flow, store
    place = place_of("flows", flow)
    for error in flow_refusals(typed(Flow, flow, place), place):
        refuse(error)
    inherited = {key: value for key, value in _abstract_of(flow, store, place).items() if key not in _NOT_INHERITED}
    own = {key: value for key, value in flow.items() if key not in _NOT_KEPT and value not in (None, "", [], {})}
    instance = _Instance(copy.deepcopy(inherited | own), store, refuse)
    instance.apply(copy.deepcopy(flow.get("overrides") or {}), place.at("overrides"))
    return instance.flow, store.overlaid({"flows": {flow["_id"]: instance.flow}, **instance.steps})


def _abstract_of(flow: Document, store: Store, place: Place) -> Document:
    place = place.at("_abstractFlowId")
    abstract = store.referred_to("flows", flow["_abstractFlowId"], place)
    if not abstract.get("isAbstract"):
        reason = f'"{name_of(abstract)}" is not abstract. A flow keeps isAbstract: true while it has instances.'
        raise DocumentError(reason, place, "invalid_ref")
    where = place_of("flows", abstract)
    check_flow(typed(Flow, abstract, where), where)
    return abstract


class _Instance:
    def __init__(self, flow: Document, store: Store, refuse: Refuse) -> None:
        self.flow, self._store, self._refuse = flow, store, refuse
        self.steps: dict[str, dict[str, Document]] = {"exports": {}, "imports": {}}

    def apply(self, overrides: Document, place: Place) -> None:
        allowed = self._allowed(
            overrides, (*_ON_FLOW, "connections", "exports", "imports", "routers", "__listenerIdsToIndex"), place
        )
        # The instance's own name is the one that it is run by.
        self.flow |= {key: allowed[key] for key in _ON_FLOW if key in allowed} | {"name": name_of(self.flow)}
        entries = [(entry, entry.step_id) for entry in entries_of(self.flow)]
        changes: dict[tuple[str, str], Document] = {}
        for family in self.steps:
            ids = [step_id for entry, step_id in entries if entry.family == family]
            changes |= {(family, key): fields for key, fields, _ in self._matched(allowed, family, ids, place)}
        used = [self._step(entry).get("_connectionId") for entry, _ in entries]
        swaps = {key: fields.get("_id") for key, fields, _ in self._matched(allowed, "connections", used, place)}
        for entry, step_id in entries:
            self._override_step(entry, changes.get((entry.family, step_id), {}), swaps)
        routers = {router.get("id"): router for router in self.flow.get("routers") or []}
        for router_id, fields, where in self._matched(allowed, "routers", routers, place):
            branches = {each.get("branchId"): each for each in routers[router_id].get("branches") or []}
            for branch_id, changed, _ in self._matched(fields, "branches", branches, where):
                branches[branch_id] |= changed
            routers[router_id] |= {key: value for key, value in fields.items() if key != "branches"}

    def _step(self, entry: Entry) -> Document:
        return self._store.as_stored(entry.family, entry.step_id) or {}

    def _override_step(self, entry: Entry, fields: Document, swaps: Document) -> None:
        if fields.get("_id"):
            entry.fields["_exportId"] = fields["_id"]
        if not (step := dict(self._step(entry))):
            return
        if swap := swaps.get(str(step.get("_connectionId"))):
            step["_connectionId"] = swap
        for key, value in fields.items():
            if key == "hooks" and isinstance(value, dict):
                for name, ref in value.items():
                    owner = entry.fields if name == "postResponseMap" else step
                    owner["hooks"] = {**(owner["hooks"] if isinstance(owner.get("hooks"), dict) else {}), name: ref}
            elif key in _ON_ENTRY:
                entry.fields[key] = value
            elif key != "_id":
                step["filter" if key == "filters" else key] = value
        if fields.get("mapping") and "mappings" not in fields:
            # Inherited Mapper 2.0 rows would win over it.
            step.pop("mappings", None)
        self.steps[entry.family][step["_id"]] = step

    def _matched(
        self, holder: Document, kind: str, ids: Collection[object], place: Place
    ) -> Iterator[tuple[str, Document, Place]]:
        """Each override of a kind: the id that it is for, its fields and its place."""
        listed, known = holder.get(kind) or [], [each for each in ids if isinstance(each, str)]
        if not isinstance(listed, list) or not all(isinstance(each, dict) for each in listed):
            self._refuse(DocumentError("Expected an array of objects, each with an _abstractId.", place.at(kind)))
            return
        for number, override in enumerate(listed):
            where, target = place.at(kind, number), override.pop("_abstractId", None)
            if target in known:
                yield target, self._allowed(override, _FIELDS[kind].split(), where), where
            else:
                reason = f"None of the abstract flow's {kind} has the id {target}. {suggest(str(target), known)}"
                self._refuse(DocumentError(reason, where.at("_abstractId"), "invalid_ref"))

    def _allowed(self, override: Document, known: Collection[str], place: Place) -> Document:
        for key in override:
            if key not in known:
                advice = "Only an export can be swapped." if key == "_id" else suggest(key, known)
                self._refuse(DocumentError(f"An instance cannot override {key} here. {advice}", place.at(key)))
        return {key: value for key, value in override.items() if key in known and value is not None}
