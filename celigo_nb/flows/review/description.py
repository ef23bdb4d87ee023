"""A flow in plain words: when it runs, where its records go, and what is skipped."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from celigo_nb.errors import DocumentError
from celigo_nb.flows.cells.condition_text import condition_text
from celigo_nb.flows.documents import model
from celigo_nb.flows.documents.entries import Entry, entries_of, routers_from, sources_of, steps_in
from celigo_nb.flows.documents.instances import resolved
from celigo_nb.flows.documents.links import delta_leader, next_links
from celigo_nb.flows.documents.model import Logic, ScriptRef
from celigo_nb.flows.documents.operations import operation_of
from celigo_nb.flows.documents.schedules import schedule_words
from celigo_nb.flows.documents.starts import starts_of
from celigo_nb.flows.documents.store import Store, name_of, place_of
from celigo_nb.flows.plan.routers import walking_order
from celigo_nb.flows.plan.stages import is_set

_NO_ZONE = "the account owner's time zone, or UTC if there is none"
_READS = {
    "delta": "It reads what has changed since the last successful run.",
    "once": "It reads the records not yet marked as exported.",
    "test": "It reads only a test's worth of records.",
}
_DONE = {"create": "is created", "update": "is updated", "delete": "is deleted", "skip": "is ignored", "fail": "fails"}
_UNCOUNTED = "with no error and no count"


def describe(store: Store, name: str) -> tuple[str, dict[str, list[str]]]:
    """The flow's name, and the sentences under each heading."""
    stored = store.find("flows", name)
    words = _Description(*resolved(stored, store))
    sections = {
        "When it runs": [*_status(stored, store), *words.starts(store), *words.next_flows(store)],
        "Where records go": list(words.routes()),
        "What is skipped": list(words.skips()) or ["No filter or router skips a record."],
    }
    return name_of(stored), sections


def _status(flow: model.Document, store: Store) -> Iterator[str]:
    if abstract := store.get("flows", flow.get("_abstractFlowId")):
        yield f'It is an instance of "{name_of(abstract)}", described with its overrides.'
    if flow.get("isAbstract"):
        instances = [f'"{name_of(each)}"' for each in store.all("flows") if each.get("_abstractFlowId") == flow["_id"]]
        yield f"It is abstract, and never runs itself. Its instances: {', '.join(instances) or 'none yet'}."
    elif flow.get("disabled"):
        yield "It is disabled, so nothing below starts it until it is enabled. It can be run by hand."


class _Description:
    def __init__(self, flow: model.Document, store: Store) -> None:
        self._flow, self._store = flow, store
        self._starts = starts_of(flow, store)
        self._typed = model.typed(model.Flow, flow, place_of("flows", flow))
        self._routers = self._typed.routers or []
        self._reached = routers_from(flow, self._routers[0].id) if self._routers else []

    def _name(self, family: str, document_id: str) -> str:
        if document := self._store.get(family, document_id):
            return f'"{name_of(document)}"'
        return f"{document_id} (not in the workspace)" if document_id else "(unfinished)"

    def starts(self, store: Store) -> Iterator[str]:
        zone = self._flow.get("timezone") or _NO_ZONE
        for start, entry in zip(self._starts, sources_of(self._flow), strict=True):
            if start.listens:
                when = "is a listener, and runs whenever a sender posts to it"
            elif start.schedule:
                whose = "its own" if start.is_own else "the flow's"
                when = (
                    f'runs {schedule_words(start.schedule)}, in {zone} ({whose} schedule, stored as "{start.schedule}")'
                )
            else:
                when = "has no schedule"
            kind = str((self._store.get("exports", entry.step_id) or {}).get("type"))
            yield f'"{start.source}" {when}. {_READS.get(kind, "")}'.rstrip()
            generator = model.typed(model.Generator, entry.fields, place_of("flows", self._flow).at(*entry.path))
            if kind == "delta" and (leader := delta_leader(self._typed, generator)):
                yield f'"{start.source}" reads no further than the checkpoint of the {leader.words(store)}.'
        yield from (chained := list(self._upstream(store)))
        if not chained and not any(start.listens or start.schedule for start in self._starts):
            yield "No other flow in the workspace starts it, so it runs only on demand."

    def _upstream(self, store: Store) -> Iterator[str]:
        for stored in store.all("flows"):
            # A flow that is refused never completes.
            with suppress(DocumentError):
                other = model.typed(model.Flow, resolved(stored, store)[0], place_of("flows", stored))
                for link in [] if other.is_abstract else next_links(other, store):
                    if link.flow_id == self._flow["_id"] and not link.fault(store):
                        what = self._name("exports", link.export_id) if link.export_id else "It"
                        yield f'{what} starts when a run of "{name_of(stored)}" completes.'

    def next_flows(self, store: Store) -> Iterator[str]:
        for link in next_links(self._typed, store):
            target = f"the {link.words(store)}"
            if (store.get("flows", link.flow_id) or {}).get("disabled"):
                yield f"It names {target} to run next, but that is disabled and does not start."
            elif store.get("flows", link.flow_id) and (fault := link.fault(store)):
                yield f"It names {target} to run next. {fault}"
            else:
                yield f"A completed run, even one with record errors, starts {target}. No records are passed on."

    def _router(self, router_id: str | None) -> str:
        return next(f'the router "{each.name or each.id}"' for each in self._routers if each.id == router_id)

    def _chain(self, entries: list[Entry], next_router: str | None) -> str:
        steps = [
            f"the {'import' if entry.family == 'imports' else 'lookup'} {self._name(entry.family, entry.step_id)}"
            + (" (a record that fails there goes on)" if entry.fields.get("proceedOnFailure") else "")
            for entry in entries
        ]
        return ", then ".join([*steps, *([self._router(next_router)] if next_router else [])])

    def routes(self) -> Iterator[str]:
        sources = " and ".join(self._name("exports", entry.step_id) for entry in sources_of(self._flow))
        chain = self._chain(steps_in(self._flow), self._routers[0].id if self._routers else None)
        yield f"Records from {sources or 'no source yet'} go to {chain or 'no step yet'}."
        for entry in entries_of(self._flow):
            yield from _operation_words(self._store.get(entry.family, entry.step_id) or {})
        for number in walking_order(self._routers) if self._routers else []:
            router = self._routers[number]
            at = self._router(router.id)
            if number not in self._reached:
                yield f"No record reaches {at}."
                continue
            if script := router.script if router.route_records_using == "script" else None:
                many = "several, each with a copy" if _all_matching(router) else "only one, or the record fails"
                yield f"At {at}, {_function_words(script, self._store)} picks a record's branches: {many}."
            elif _all_matching(router):
                yield f"At {at}, a record takes every branch that it matches, each as its own copy."
            elif router.route_records_to:
                yield f"At {at}, a record takes only the first branch that it matches, even if it matches several."
            yield from self._branches(router, self._flow["routers"][number].get("branches") or [])

    def _branches(self, router: model.Router, documents: list[model.Document]) -> Iterator[str]:
        shadowed = False
        for number, (branch, document) in enumerate(zip(router.branches or [], documents, strict=True)):
            chain = self._chain(steps_in(document), branch.next_router_id)
            way = f"to {chain}" if chain else "discarded"
            if not router.route_records_to:
                yield f"At {self._router(router.id)}, every record is {'passed ' * bool(chain)}{way}."
                continue
            if router.route_records_using == "script":
                takes = f"index {number}"
            elif shadowed:
                takes = "no record, as an earlier branch takes them all"
            elif rules := branch.rules:
                takes = f"where {_rule_words(rules)}"
            else:
                takes, shadowed = (
                    "every record" if _all_matching(router) or not number else "all the rest",
                    not _all_matching(router),
                )
            yield f'• "{model.branch_name(branch.name, number)}", {takes}: {way}.'

    def skips(self) -> Iterator[str]:
        for entry in entries_of(self._flow):
            if document := self._store.get(entry.family, entry.step_id):
                yield from self._step_skips(entry, document)
        for router in (self._routers[number] for number in sorted(self._reached)):
            branches, at = router.branches or [], self._router(router.id)
            if router.route_records_using == "script" or (
                router.route_records_to and all(each.rules for each in branches)
            ):
                yield f"At {at}, a record that no branch takes leaves {_UNCOUNTED}."
            for number, branch in enumerate(branches):
                if not branch.page_processors and not branch.next_router_id:
                    name = model.branch_name(branch.name, number)
                    yield f'At {at}, "{name}" has no steps, so its records leave {_UNCOUNTED}.'

    def _step_skips(self, entry: Entry, document: model.Document) -> Iterator[str]:
        name, place = f'"{name_of(document)}"', place_of(entry.family, document)
        step = model.typed(model.Step, document, place)
        is_lookup = entry.family == "exports" and not entry.is_source
        if is_lookup and (words := _filter_words(step.input_filter, self._store)):
            yield f"{name} looks up only records where {words}. The others count as ignored there, and go on."
        if words := _filter_words(step.filter, self._store):
            if is_lookup:
                yield f"{name} keeps only results where {words}."
            elif entry.is_source:
                yield f"{name} keeps only records where {words}. The others count as ignored, and go no further."
            else:
                yield f"{name} sends only records where {words}. The others count as ignored there."
        for key, which in (("ignoreExisting", "already holds"), ("ignoreMissing", "does not hold")):
            if document.get(key) and _can_skip(document, key):
                yield f"{name} ignores records that the destination {which}."
        for hook in ("preSavePage",) if entry.family == "exports" else ("preMap", "postMap"):
            ref = model.typed(model.ScriptRef, (step.hooks or {}).get(hook) or {}, place.at("hooks", hook))
            if ref.wired:
                yield f"The {hook} hook of {name}, {_function_words(ref, self._store)}, can leave records out."


def _operation_words(step: model.Document) -> Iterator[str]:
    if (operation := operation_of(step)) and operation.searches:
        application = operation.application
        records = f"{application.name}'s {operation.settings.get(application.type_field) or 'records'}"
        found, missing = _DONE[operation.if_found], _DONE[operation.if_missing]
        yield f'"{name_of(step)}" searches {records} first. A record that is found {found}, and any other {missing}.'


def _can_skip(step: model.Document, flag: str) -> bool:
    if not (operation := operation_of(step)) or not (operation.has_search or operation.name == "upsert"):
        return True
    return (operation.if_found if flag == "ignoreExisting" else operation.if_missing) == "skip"


def _all_matching(router: model.Router) -> bool:
    return router.route_records_to == "all_matching_branches"


def _function_words(ref: ScriptRef, store: Store) -> str:
    owner = store.get("scripts", ref.script_id) or store.get("stacks", ref.stack_id)
    return f"{name_of(owner) if owner else ref.script_id or ref.stack_id}.{ref.function}"


def _filter_words(logic: Logic | list[Any] | None, store: Store) -> str | None:
    """What holds for the records that pass. None if every record does."""
    if not isinstance(logic, Logic) or not is_set(logic):
        return None
    if ref := logic.wired_script:
        return f"{_function_words(ref, store)} returns true"
    return _rule_words(logic.stored.rules or [])


def _rule_words(rules: list[Any]) -> str:
    return condition_text(rules) or json.dumps(rules, ensure_ascii=False)
