"""Plans each step of a flow apart, and goes on past a refusal, so that one does not hide the next."""

import copy
from collections.abc import Callable
from functools import partial
from typing import Any

from celigo_nb.errors import DocumentError, Place
from celigo_nb.flows.documents import model
from celigo_nb.flows.documents.entries import Entry, entries_of
from celigo_nb.flows.documents.model import Path
from celigo_nb.flows.documents.store import Store, place_of
from celigo_nb.flows.findings import finding
from celigo_nb.flows.plan import unrunnable
from celigo_nb.flows.plan.imports import plan_import
from celigo_nb.flows.plan.lookup_steps import plan_lookup
from celigo_nb.flows.plan.model import ScriptCall
from celigo_nb.flows.plan.routers import plan_router
from celigo_nb.flows.plan.scope import FlowScope, Inspector
from celigo_nb.flows.plan.sources import plan_source
from celigo_nb.flows.review.problems import Problem, refusal


def set_aside(document: model.Document, path: Path, depth: int) -> bool:
    """Takes out the field at fault, keeping the first `depth` keys and every position. False if there is none."""
    trail: list[tuple[Any, str | int]] = []
    holder: Any = document
    for key in path:
        if not (key in holder if isinstance(holder, dict) else isinstance(holder, list) and key in range(len(holder))):
            break
        trail.append((holder, key))
        holder = holder[key]
    rows = [n for n in range(depth + 1, len(trail)) if path[n - 1] in ("mappings", "fields")]
    for holder, key in (trail[n] for n in reversed(rows)):
        if isinstance(holder, list) and holder[int(key)] != {}:
            # A blank row is passed over, and keeps the others' numbers.
            holder[int(key)] = {}
            return True
    for holder, key in reversed(trail[depth:]):
        if isinstance(holder, dict) and key != "_id":
            del holder[key]
            return True
    return False


class _Scope(FlowScope):
    """A script that cannot be wired is listed, and planning goes on."""

    refused: list[Problem]

    def call(self, point: str, ref: model.ScriptRef, step: model.Step | None, place: Place) -> ScriptCall:
        try:
            return super().call(point, ref, step, place)
        except DocumentError as error:
            self.refused.append(refusal(error, place))
            return ScriptCall(script=0, function="", options={}, unset=[])


class Planner:
    def __init__(self, flow: model.Document, store: Store, inspector: Inspector) -> None:
        self._flow, self._place = copy.deepcopy(flow), place_of("flows", flow)
        self._scope = _Scope(model.typed(model.Flow, flow, self._place), store, inspector, ())
        self._found: list[Problem] = []
        self._scope.refused = self._found

    def problems(self) -> list[Problem]:
        entries = entries_of(self._flow)
        sources = [entry.step_id for entry in entries if entry.is_source]
        if not sources:
            self._refuse(unrunnable.no_source(self._place))
        if len(sources) == len(entries) and not self._flow.get("routers"):
            self._refuse(unrunnable.no_steps(self._place))
        for number, entry in enumerate(entries):
            if entry.is_source and entry.step_id and entry.step_id in sources[:number]:
                self._refuse(unrunnable.repeated_source(self._place.at(*entry.path)))
            self._step(entry)
        for number, router in enumerate(self._flow.get("routers") or []):
            where = self._place.at("routers", number)
            self._attempt(partial(self._plan_router, router, where), where, None)
        return self._found

    def _refuse(self, error: DocumentError) -> None:
        self._found.append(refusal(error, self._place))

    def _step(self, entry: Entry) -> None:
        where = self._place.at(*entry.path)
        if not entry.is_source and (kind := entry.fields.get("type")) not in (None, "import", "export"):
            self._refuse(unrunnable.wrong_type(kind, where))
        elif entry.fields.get("setupInProgress") or not entry.step_id:
            self._refuse(unrunnable.unfinished_source(where) if entry.is_source else unrunnable.unfinished_step(where))
        else:
            try:
                step = copy.deepcopy(self._scope.resolve(entry.family, entry.step_id, where))
            except DocumentError as error:
                self._refuse(error)
            else:
                self._attempt(partial(self._plan_step, entry, step, where), where, (entry.family, step))

    def _plan_step(self, entry: Entry, step: model.Document, where: Place) -> None:
        fields = entry.fields if entry.path else {}
        if entry.is_source:
            plan_source(self._scope, model.typed(model.Generator, fields, where), step, where)
        else:
            plan = plan_import if entry.family == "imports" else plan_lookup
            plan(self._scope, model.typed(model.Processor, fields, where), step, where)

    def _plan_router(self, router: model.Document, where: Place) -> None:
        plan_router(self._scope, model.typed(model.Router, router, where), where)

    def _attempt(self, plan: Callable[[], None], where: Place, step: tuple[str, model.Document] | None) -> None:
        own = place_of(*step) if step else where
        seen: set[Place | None] = set()
        while True:
            self._scope.notes.clear()
            try:
                plan()
                break
            except DocumentError as error:
                # A second refusal at or above a place already set aside is only the echo of that.
                at = error.place or own
                if not any(each and each[:2] == at[:2] and each.path[: len(at.path)] == at.path for each in seen):
                    self._found.append(refusal(error, own))
                seen.add(at)
                in_step = step is not None and at.label == own.label
                document, depth = (step[1], 0) if step and in_step else (self._flow, len(where.path))
                if not (in_step or at.label == where.label) or not set_aside(document, at.path, depth):
                    break
        self._take_notes(own, where, refused=bool(seen))

    def _take_notes(self, own: Place, where: Place, *, refused: bool) -> None:
        for note in self._scope.notes:
            # Nothing is bound before a run, and a mapping that was set aside is not a missing one.
            if note.code == "lookup-unbound" or (refused and note.code == "lookup-result-unused"):
                continue
            on_entry = note.code == "lookup-result-unused" or note.details.get("owner", "").startswith("page ")
            place = where if on_entry else own if note.branch is None else own.at("branches", note.branch)
            words = finding(note.code, "", 0, **note.details)
            problem = Problem("finding", note.code, str(place), words.message, words.fix)
            self._found.append(problem._replace(level="reminder") if note.code == "not-simulated" else problem)
