"""Asks the engine what one rule, or a script, makes of the records, and remembers the answers."""

import json
from collections.abc import Callable
from typing import Any, NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from celigo_nb.errors import CeligoError, DocumentError
from celigo_nb.flows.documents import model
from celigo_nb.flows.documents.store import Store, name_of, place_of
from celigo_nb.flows.plan.model import Plan, Route
from celigo_nb.flows.plan.routers import plan_router
from celigo_nb.flows.plan.run_options import RunOptions
from celigo_nb.flows.plan.scope import FlowScope, Inspector
from celigo_nb.trace.probes import BranchMatches, BranchTrial, PlanRunner, try_branches

Mask = NDArray[np.bool_]

_SECONDS = 1
_PILOT_RECORDS = 20
_REMEMBERED = 64
_STALLS = ("script did not terminate", "script exceeded the memory", "script crashed the", "It was not tried")


class Verdicts(NamedTuple):
    matches: Mask
    """A row for each record, and a column for each branch asked about."""
    errors: dict[int, str]
    """By record."""
    remark: str | None = None
    """On a path of the rules that no record has."""


class RuleEvaluator:
    def __init__(
        self,
        prober: PlanRunner,
        inspector: Inspector,
        plan: Plan,
        flow: model.Document,
        store: Store,
        rows: list[bytes],
    ) -> None:
        self._prober, self._inspector, self._plan, self._store, self._rows = prober, inspector, plan, store, rows
        self._place = place_of("flows", flow)
        self._flow = model.typed(model.Flow, flow, self._place)
        self._known: dict[str, Verdicts | str] = {}

    def uniform(self, *, matching: bool, branches: int = 1) -> Verdicts:
        return Verdicts(np.full((len(self._rows), branches), matching), {})

    def by_rules(self, rules: list[Any] | None) -> Verdicts:
        if rules is None:
            return self.uniform(matching=True)
        router: model.Document = {"routeRecordsUsing": "input_filters", "branches": [{"inputFilter": {"rules": rules}}]}
        return self._remembered(json.dumps(router), lambda: self._survey(router, self._store))

    def function_in(self, script: model.Document, wired: str) -> str:
        """The function to route by: the one that is wired or, if that has been renamed, the plain choice."""
        functions = list(self._inspector.inspect(name_of(script), script["content"]).functions)
        fitting = [each for each in (wired, "branching") if each in functions] or functions[: len(functions) == 1]
        if not fitting:
            raise CeligoError(f"The script needs `function {wired}(options) {{...}}`.")
        return fitting[0]

    def by_script(self, script: model.Document, wired: str, branches: int, *, all_matching: bool) -> Verdicts:
        router: model.Document = {
            "routeRecordsTo": "all_matching_branches" if all_matching else "first_matching_branch",
            "routeRecordsUsing": "script",
            "script": {"_scriptId": script["_id"], "function": self.function_in(script, wired)},
            "branches": [{}] * branches,
        }
        store = self._store.adding({"scripts": [script]})
        return self._remembered(json.dumps([router, script["content"]]), lambda: self._survey(router, store))

    def _remembered(self, question: str, work: Callable[[], Verdicts]) -> Verdicts:
        """Refusals too, or an endless loop would cost its time again at each edit of something else."""
        answer = self._known.pop(question, None)
        if answer is None:
            try:
                answer = work()
            except CeligoError as error:
                answer = error.reason if isinstance(error, DocumentError) else str(error)
        self._known[question] = answer
        if len(self._known) > _REMEMBERED:
            del self._known[next(iter(self._known))]
        if isinstance(answer, str):
            raise CeligoError(answer)
        return answer

    def _survey(self, router: model.Document, store: Store) -> Verdicts:
        scope = FlowScope(self._flow, store, self._inspector, (), RunOptions(test=self._plan.test))
        step = plan_router(scope, model.typed(model.Router, router, self._place), self._place)
        route = step.first_stage
        assert isinstance(route, Route)
        plan = msgspec.structs.replace(self._plan, scripts=scope.scripts)

        def ask(rows: list[bytes]) -> BranchTrial:
            found = try_branches(self._prober, plan, step, route, rows, _SECONDS) if rows else BranchTrial([], None)
            if stall := next((x.error for x in found.records if x.error and x.error.startswith(_STALLS)), None):
                raise CeligoError(f"Stopped: {stall}. Here each record may take {_SECONDS} s.")
            return found

        if route.script and len(self._rows) > _PILOT_RECORDS:
            # An endless loop then costs the time limit once, and not once for each page.
            ask(self._rows[:_PILOT_RECORDS])
        records, remark = ask(self._rows)
        return _tabulated(records, len(route.branches))._replace(remark=remark)


def _tabulated(found: list[BranchMatches], branches: int) -> Verdicts:
    errors, cells = {}, []
    for number, (verdicts, error, location) in enumerate(found):
        if error is None and not isinstance(verdicts[0], str):
            cells += verdicts
        else:
            errors[number] = f"{error} ({location})" if location else str(verdicts[0] if error is None else error)
            cells += [False] * branches
    return Verdicts(np.array(cells, dtype=bool).reshape(len(found), branches), errors)
