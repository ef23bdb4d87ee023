"""Gathers every refusal, and every finding that needs no data."""

import copy
from collections.abc import Iterator
from typing import get_args

from celigo_nb.errors import DocumentError
from celigo_nb.flows.documents.instances import resolved
from celigo_nb.flows.documents.model import Document, Flow, typed
from celigo_nb.flows.documents.refusals import flow_refusals
from celigo_nb.flows.documents.store import Store, place_of
from celigo_nb.flows.plan.build import build_plan
from celigo_nb.flows.plan.scope import Inspector
from celigo_nb.flows.review.checklist import checklist
from celigo_nb.flows.review.needs import script_problem
from celigo_nb.flows.review.planning import Planner, set_aside
from celigo_nb.flows.review.problems import Level, Problem, refusal
from celigo_nb.flows.review.unread import unread_mappings


def lint(store: Store, inspector: Inspector, name: str | None) -> tuple[dict[str, list[Problem]], list[Problem]]:
    """One flow or, with no name, every flow and script. Gives the problems by flow, and those of scripts."""
    flows = store.all("flows") if name is None else [store.find("flows", name)]
    found = {store.label("flows", flow): _ordered(flow, store, inspector) for flow in flows}
    said = {problem.message for problems in found.values() for problem in problems}
    scripts = [
        Problem("refusal", "", str(place_of("scripts", script)), reason, "")
        for script in (store.all("scripts") if name is None else [])
        if (reason := script_problem(script, store, inspector)) and reason not in said
    ]
    return found, scripts


def _ordered(flow: Document, store: Store, inspector: Inspector) -> list[Problem]:
    return sorted(
        dict.fromkeys(_problems(flow, store, inspector)), key=lambda problem: get_args(Level).index(problem.level)
    )


def _problems(flow: Document, store: Store, inspector: Inspector) -> Iterator[Problem]:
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
    yield from unread_mappings(flow, store)
    planned: list[Problem] = []
    try:
        yield from (planned := Planner(flow, store, inspector).problems())
        # Whatever else would stop a run is reported too.
        build_plan(flow, store, inspector)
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
            if not error.place or not set_aside(flow, error.place.path, 0):
                raise
            errors.append(error)
        else:
            return flow
