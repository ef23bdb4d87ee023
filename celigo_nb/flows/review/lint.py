"""Gathers every refusal, and every finding that needs no data."""

import copy
import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, get_args

from celigo_nb.errors import DocumentError, Place
from celigo_nb.flows.documents.entries import entries_of
from celigo_nb.flows.documents.instances import resolved
from celigo_nb.flows.documents.model import Document, Flow, Path, Router, ScriptRef, Step, typed
from celigo_nb.flows.documents.refusals import flow_refusals
from celigo_nb.flows.documents.store import Store, name_of, place_of
from celigo_nb.flows.findings import finding
from celigo_nb.flows.plan.build import build_plan, missing_parts, plan_entry, step_document
from celigo_nb.flows.plan.model import ScriptCall
from celigo_nb.flows.plan.model import Step as PlannedStep
from celigo_nb.flows.plan.routers import plan_router
from celigo_nb.flows.plan.scope import FlowScope, Inspector
from celigo_nb.flows.review.checklist import checklist
from celigo_nb.flows.review.needs import script_problem
from celigo_nb.flows.review.problems import Level, Problem, item, refusal
from celigo_nb.flows.review.rule_checks import EvaluatorFor, filter_checks, router_checks
from celigo_nb.flows.review.script_checks import script_checks
from celigo_nb.flows.review.setting_checks import setting_checks

_RUNS_A_STEP = re.compile(r"(?<!flows)\.run(?:Virtual)?(?:WithPaging)?\s*\(")

_REMINDERS = ("not-simulated", "field-not-read")
"""These tell of what a run here leaves out, and of no fault in the flow."""


def lint(
    store: Store, inspector: Inspector, name: str | None, evaluator_for: EvaluatorFor
) -> tuple[dict[str, list[Problem]], list[Problem]]:
    """Checks one flow or, with no name, every flow and script. Gives the problems by flow, and those of scripts."""
    flows = store.all("flows") if name is None else [store.find("flows", name)]
    checked: set[str] = set()
    found = {
        store.label("flows", flow): _ordered(_problems(flow, store, inspector, checked, evaluator_for))
        for flow in flows
    }
    said = {problem.message for problems in found.values() for problem in problems}
    scripts: list[Problem] = []
    for script in store.all("scripts") if name is None else []:
        if reason := script_problem(script, store, inspector):
            if reason not in said:
                scripts.append(Problem("refusal", "", str(place_of("scripts", script)), reason, ""))
        elif script["_id"] not in checked:
            scripts += script_checks(name_of(script), store.source_of(script), inspector)
    return found, scripts


def _ordered(problems: Iterator[Problem]) -> list[Problem]:
    return sorted(dict.fromkeys(problems), key=lambda problem: get_args(Level).index(problem.level))


def _problems(
    flow: Document, store: Store, inspector: Inspector, checked: set[str], evaluator_for: EvaluatorFor
) -> Iterator[Problem]:
    """Adds to `checked` the ids of the scripts whose code it has checked."""
    place = place_of("flows", flow)
    errors: list[DocumentError] = []
    try:
        flow, store = resolved(_readable(flow, errors), store, errors.append)
        flow = _readable(flow, errors)
    except DocumentError as error:
        yield from (refusal(each, place) for each in (*errors, error))
        return
    errors += flow_refusals(typed(Flow, flow, place), place)
    yield from (refusal(error, place) for error in errors)
    yield from checklist(flow, store)
    planned: list[Problem] = []
    try:
        yield from (planned := _StepChecker(flow, store, inspector, evaluator_for).problems(checked))
        # Whatever else would stop a run is reported too.
        yield from setting_checks(build_plan(flow, store, inspector), store)
    except DocumentError as error:
        last = refusal(error, place)
        if not any(each.message == last.message for each in planned):
            yield last


def _readable(flow: Document, errors: list[DocumentError]) -> Document:
    """A copy without the fields of the wrong kind, which are added to `errors`."""
    flow, place = copy.deepcopy(flow), place_of("flows", flow)
    while True:
        try:
            typed(Flow, flow, place)
        except DocumentError as error:
            if not error.place or not _remove_field(flow, error.place.path, 0):
                raise
            errors.append(error)
        else:
            return flow


def _remove_field(document: Document, path: Path, depth: int) -> bool:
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
    wired: dict[str, list[ScriptCall]]
    """By the id of their script. A stack runs on a server of its own, with other globals, and is left out."""

    def call(self, point: str, ref: ScriptRef, step: Step | None, place: Place) -> ScriptCall:
        try:
            call = super().call(point, ref, step, place)
        except DocumentError as error:
            self.refused.append(refusal(error, place))
            return ScriptCall(script=0, function="", options={}, unset=[])
        if ref.script_id:
            self.wired.setdefault(ref.script_id, []).append(call)
        return call


class _StepChecker:
    """Plans each step of a flow apart, and goes on past a refusal, so that one does not hide the next."""

    def __init__(self, flow: Document, store: Store, inspector: Inspector, evaluator_for: EvaluatorFor) -> None:
        self._evaluator_for = evaluator_for
        self._flow, self._place = copy.deepcopy(flow), place_of("flows", flow)
        self._scope = _Scope(typed(Flow, flow, self._place), store, inspector, ())
        self._found: list[Problem] = []
        self._scope.refused, self._scope.wired = self._found, {}

    def problems(self, checked: set[str]) -> list[Problem]:
        self._found += (refusal(error, self._place) for error in missing_parts(self._flow))
        self._attempt(partial(self._scope.note_fields, self._flow, "flow"), self._place, None)
        for entry in entries_of(self._flow):
            where = self._place.at(*entry.path)
            try:
                step = copy.deepcopy(step_document(self._scope, self._flow, entry))
            except DocumentError as error:
                self._found.append(refusal(error, self._place))
            else:
                self._attempt(partial(plan_entry, self._scope, entry, step, where), where, (entry.family, step))
        for number, router in enumerate(self._flow.get("routers") or []):
            where = self._place.at("routers", number)
            self._attempt(partial(self._plan_router, router, where), where, None)
        if not self._scope.store.integration_of(self._flow):
            for script in self._scope.scripts:
                if script.calls_api and _RUNS_A_STEP.search(script.code):
                    self._found.append(item("standalone-script-call", self._place, script=script.name))
        for script_id, calls in self._scope.wired.items():
            script = self._scope.scripts[calls[0].script]
            wired = {script.functions.get(call.function, "") for call in calls} & set(script.async_functions)
            self._found += script_checks(script.name, script.source, self._scope.inspector, wired)
            checked.add(script_id)
        return self._found

    def _plan_router(self, router: Document, where: Place) -> PlannedStep:
        return plan_router(self._scope, typed(Router, router, where), where)

    def _attempt(self, plan: Callable[[], PlannedStep | None], where: Place, step: tuple[str, Document] | None) -> None:
        """Plans again and again, each time without the field that was refused. `step` has its family first."""
        own = place_of(*step) if step else where
        seen: set[Place | None] = set()
        planned = None
        while True:
            self._scope.notes.clear()
            try:
                planned = plan()
                break
            except DocumentError as error:
                # A second refusal at or above a place already removed is only the echo of that.
                at = error.place or own
                if not any(each and each[:2] == at[:2] and each.path[: len(at.path)] == at.path for each in seen):
                    self._found.append(refusal(error, own))
                seen.add(at)
                in_step = step is not None and at.label == own.label
                document, depth = (step[1], 0) if step and in_step else (self._flow, len(where.path))
                if not (in_step or at.label == where.label) or not _remove_field(document, at.path, depth):
                    break
        self._take_notes(own, where, refused=bool(seen))
        # A branch whose filter was refused, or is not read, would seem to take every record.
        is_as_meant = not seen and not any(note.code.startswith("branch-filter-") for note in self._scope.notes)
        if planned and (step or is_as_meant):
            self._found += (filter_checks if step else router_checks)(planned, own, self._evaluator_for)

    def _take_notes(self, own: Place, where: Place, *, refused: bool) -> None:
        for note in self._scope.notes:
            # Nothing is bound before a run, and a mapping that was removed is not a missing one.
            if note.code == "lookup-unbound" or (refused and note.code == "lookup-result-unused"):
                continue
            on_entry = note.code == "lookup-result-unused" or note.details.get("owner", "").startswith("page ")
            place = where if on_entry else own if note.branch is None else own.at("branches", note.branch)
            words = finding(note.code, "", 0, **note.details)
            place = note.place or place
            problem = Problem("finding", note.code, str(place), words.message, words.fix, place)
            self._found.append(problem._replace(level="reminder") if note.code in _REMINDERS else problem)
