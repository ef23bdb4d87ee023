"""Works out where a draft sends each record, from what the engine says of each rule or of the script."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from celigo_nb.errors import CeligoError, DocumentError
from celigo_nb.flows.documents import model
from celigo_nb.flows.documents.field_keys import keys_of
from celigo_nb.flows.documents.store import name_of, place_of
from celigo_nb.flows.plan.model import Plan, Route, Step
from celigo_nb.flows.plan.routers import plan_router
from celigo_nb.flows.plan.run_options import RunOptions
from celigo_nb.flows.plan.scope import FlowScope, Inspector
from celigo_nb.flows.proving.routers import Fact, prove
from celigo_nb.trace.clauses import clauses_at_fault
from celigo_nb.trace.probes import BranchTrial, evaluate, try_branches
from celigo_nb.workspace.routing.documents import RouterDocuments, routing_fields
from celigo_nb.workspace.routing.draft import Branch, Draft, read_rules
from celigo_nb.workspace.run_state import RunState

Mask = NDArray[np.bool_]

_MAX_SECONDS = 1
_MAX_FIRST_TRY = 20
_MAX_CACHED = 64
_STALLS = ("script did not terminate", "script exceeded the memory", "script crashed the", "It was not tried")


@dataclass
class Routes:
    """Where a draft sends each record. A condition or script that cannot be read counts as it last could."""

    matches: Mask
    """A row for each record and a column for each branch, whatever the routing mode."""
    taken: Mask
    errors: dict[int, str] = field(default_factory=dict)
    """Why each failed record failed, by its row."""
    problems: dict[int, str] = field(default_factory=dict)
    """Why a branch's condition cannot be read, by the branch's key."""
    remarks: dict[int, str | None] = field(default_factory=dict)
    """Says that a branch's condition reads a field which no record has, by the branch's key."""
    paths: list[tuple[str, ...]] = field(default_factory=list)
    """The fields that the conditions read."""
    script_problem: str | None = None

    @property
    def failed(self) -> Mask:
        return np.isin(np.arange(len(self.taken)), list(self.errors))

    @property
    def unrouted(self) -> Mask:
        return np.asarray(~self.taken.any(axis=1) & ~self.failed)

    def overlaps(self, draft: Draft) -> Iterator[tuple[Branch, Branch, int]]:
        """Each two branches that some records both match, and how many. A last catch-all is meant to overlap."""
        columns = list(zip(draft.branches, self.matches.T, strict=True))
        if not (draft.all_matching or draft.by_script or draft.branches[-1].condition.strip()):
            columns.pop()
        for (first, in_first), (second, in_second) in combinations(columns, 2):
            if records := int((in_first & in_second).sum()):
                yield first, second, records


class Matches(NamedTuple):
    """The engine's answer for one rule, or for a script. The fields are as in `Routes`."""

    matches: Mask
    errors: dict[int, str]
    remark: str | None = None


class Evaluator:
    """Tries drafts on a run's records. Only a rule or script that it has not met lately goes to the engine."""

    def __init__(self, run: RunState, inspector: Inspector, documents: RouterDocuments, records: list[bytes]) -> None:
        self._run, self._inspector, self._documents, self._records = run, inspector, documents, records
        self._place = place_of("flows", documents.router.flow)
        self._flow = model.typed(model.Flow, documents.router.flow, self._place)
        self._cached = lru_cache(_MAX_CACHED)(self._matches_or_refusal)
        self._proved = lru_cache(_MAX_CACHED)(self._prove)
        self._last_good_script: str | None = None
        self._last_good_conditions: dict[int, str] = {}

    def routes(self, draft: Draft) -> Routes:
        return self._route_by_script(draft) if draft.by_script else self._route_by_conditions(draft)

    def trial(self, draft: Draft) -> Routes:
        """As `routes`, for a draft that is only proposed: a half-typed condition never falls back on one of these."""
        remembered = dict(self._last_good_conditions)
        try:
            return self.routes(draft)
        finally:
            self._last_good_conditions = remembered

    def fails(self, condition: str, row: int) -> bool:
        """Whether a condition throws on a record."""
        return row in self._match_rules(read_rules(condition)).errors

    def unmet_clauses(self, condition: str, rows: Sequence[int]) -> list[str | None]:
        """For each of these records, the first clause of the condition that it does not meet."""
        plan, step, route = self._planned(_router_of(read_rules(condition)), "")
        if (rules := route.branches[0].rules) is None:
            return [None] * len(rows)
        return clauses_at_fault(self._run.prober, plan, step, rules, [self._records[row] for row in rows])

    def check(self, draft: Draft) -> list[Fact]:
        """What holds of a draft that can be read, for every possible record."""
        if draft.by_script:
            return [Fact("undecided", reason="a script decides the routes")]
        return self._proved(tuple(each.condition for each in draft.branches), all_matching=draft.all_matching)

    def forget_matches(self) -> None:
        """For when the records have changed."""
        self._cached.cache_clear()

    def readable(self, draft: Draft) -> Draft:
        """The draft with each half-typed condition as it last could be read."""
        problems = self._route_by_conditions(draft).problems
        good = {each.key: each.condition for each in self._documents.original.branches} | self._last_good_conditions
        branches = (
            replace(each, condition=good.get(each.key, "")) if each.key in problems else each for each in draft.branches
        )
        return replace(draft, branches=tuple(branches))

    def function_in(self, code: str) -> str:
        """The function to route by: the one that is wired or, if that has been renamed, the obvious other."""
        wired = self._documents.function
        functions = list(self._inspector.inspect(name_of(self._documents.script), code).functions)
        fitting = [each for each in (wired, "branching") if each in functions]
        if not fitting and len(functions) != 1:
            raise CeligoError(f"The script needs `function {wired}(options) {{...}}`.")
        return (fitting or functions)[0]

    def _prove(self, conditions: tuple[str, ...], *, all_matching: bool) -> list[Fact]:
        branches = [{"inputFilter": {"rules": rules}} if rules else {} for rules in map(read_rules, conditions)]
        plan, step, route = self._planned({"routeRecordsUsing": "input_filters", "branches": branches}, "")
        rules = [each.rules.rules if each.rules else None for each in route.branches]
        return prove(rules, partial(evaluate, self._run.prober, plan, step), all_matching=all_matching).facts

    def _no_routes(self, draft: Draft) -> Routes:
        nowhere = np.zeros((len(self._records), len(draft.branches)), dtype=bool)
        return Routes(nowhere, nowhere.copy())

    def _route_by_conditions(self, draft: Draft) -> Routes:
        routes = self._no_routes(draft)
        # As in the engine, a rule fails only the records that get as far as its branch.
        waiting = np.ones(len(self._records), dtype=bool)
        for at, branch in enumerate(draft.branches):
            try:
                routes.remarks[branch.key] = self._match_rules(read_rules(branch.condition)).remark
                self._last_good_conditions[branch.key] = branch.condition
            except CeligoError as error:
                routes.problems[branch.key] = str(error)
            if branch.key not in self._last_good_conditions:
                continue
            rules = read_rules(self._last_good_conditions[branch.key])
            matches, errors, _ = self._match_rules(rules)
            routes.paths += _paths_in(rules)
            routes.errors |= {record: message for record, message in errors.items() if waiting[record]}
            waiting[list(errors)] = False
            routes.matches[:, at], routes.taken[:, at] = matches[:, 0], matches[:, 0] & waiting
            if not draft.all_matching:
                waiting &= ~matches[:, 0]
        routes.taken[list(routes.errors)] = False
        return routes

    def _route_by_script(self, draft: Draft) -> Routes:
        routes = self._no_routes(draft)
        try:
            routes = self._run_script(draft.script, draft)
            if routes.errors and len(routes.errors) == len(self._records):
                raise CeligoError(f"It fails every record: {routes.errors[0]}")
            self._last_good_script = draft.script
        except CeligoError as error:
            if self._last_good_script and self._last_good_script != draft.script:
                routes = self._run_script(self._last_good_script, draft)
            routes.script_problem = str(error)
        return routes

    def _match_rules(self, rules: list[Any] | None) -> Matches:
        if rules is None:
            return Matches(np.ones((len(self._records), 1), dtype=bool), {})
        return self._match(_router_of(rules))

    def _run_script(self, code: str, draft: Draft) -> Routes:
        script = {"_scriptId": self._documents.script["_id"], "function": self.function_in(code)}
        router = routing_fields(draft) | {"script": script, "branches": [{}] * len(draft.branches)}
        matches, errors, _ = self._match(router, code)
        return Routes(matches, matches, errors)

    def _match(self, router: model.Document, code: str = "") -> Matches:
        answer = self._cached(json.dumps(router), code)
        if isinstance(answer, str):
            raise CeligoError(answer)
        return answer

    def _matches_or_refusal(self, router: str, code: str) -> Matches | str:
        """A refusal is returned so that it is cached too, or an endless loop would cost its time at every edit."""
        try:
            return self._ask_engine(json.loads(router), code)
        except CeligoError as error:
            return error.reason if isinstance(error, DocumentError) else str(error)

    def _planned(self, router: model.Document, code: str) -> tuple[Plan, Step, Route]:
        store, plan = self._documents.store, self._run.trace.plan
        if code:
            store = store.with_draft(self._documents.script | {"content": code})
        scope = FlowScope(self._flow, store, self._inspector, (), RunOptions(test=plan.test, settings=plan.settings))
        step = plan_router(scope, model.typed(model.Router, router, self._place), self._place)
        route, plan = step.first_stage, replace(plan, scripts=scope.scripts)
        assert isinstance(route, Route)
        return plan, step, route

    def _ask_engine(self, router: model.Document, code: str) -> Matches:
        plan, step, route = self._planned(router, code)

        def ask(rows: list[bytes]) -> BranchTrial:
            found = try_branches(self._run.prober, plan, step, route, rows, _MAX_SECONDS)
            if stall := next((x.error for x in found.records if x.error and x.error.startswith(_STALLS)), None):
                raise CeligoError(f"Stopped: {stall}. Here each record may take {_MAX_SECONDS} s.")
            return found

        if code and len(self._records) > _MAX_FIRST_TRY:
            # An endless loop then costs the time limit once, and not once for each page.
            ask(self._records[:_MAX_FIRST_TRY])
        return _tabulated(ask(self._records) if self._records else BranchTrial([], None), len(route.branches))


def _router_of(rules: list[Any] | None) -> model.Document:
    return {"routeRecordsUsing": "input_filters", "branches": [{"inputFilter": {"rules": rules}}]}


def _tabulated(found: BranchTrial, branches: int) -> Matches:
    errors, cells = {}, []
    for number, (verdicts, error, location) in enumerate(found.records):
        if error is None and not isinstance(verdicts[0], str):
            cells += verdicts
        else:
            errors[number] = f"{error} ({location})" if location else str(verdicts[0] if error is None else error)
            cells += [False] * branches
    return Matches(np.array(cells, dtype=bool).reshape(len(found.records), branches), errors, found.remark)


def _paths_in(rule: Any) -> Iterator[tuple[str, ...]]:
    match rule:
        case ["extract", str(path)]:
            yield tuple(keys_of(path))
        case list():
            for operand in rule:
                yield from _paths_in(operand)
