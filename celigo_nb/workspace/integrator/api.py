"""Answers a script's `integrator-api` calls from a workspace."""

import secrets
from collections.abc import Callable, Iterator, Mapping
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial
from typing import Any

from celigo_nb.data.bindings import Bindings, is_responder, is_stand_in
from celigo_nb.engine.driver import Driver, probe
from celigo_nb.engine.interrupts import attach_run
from celigo_nb.engine.pool import WorkerPool
from celigo_nb.engine.recovery import Limits
from celigo_nb.engine.replay import Replayer
from celigo_nb.errors import CeligoError, nearest
from celigo_nb.flows.documents.entries import step_ids
from celigo_nb.flows.documents.instances import resolved
from celigo_nb.flows.documents.live_store import LiveStore, Origin
from celigo_nb.flows.documents.model import Document, json_key
from celigo_nb.flows.documents.store import name_of
from celigo_nb.flows.plan import single
from celigo_nb.flows.plan.model import DataUri, Plan, live_lookup_key
from celigo_nb.flows.plan.run_options import RunOptions
from celigo_nb.flows.plan.scope import FlowScope
from celigo_nb.trace import tables
from celigo_nb.trace.calls import ApiCalls, ApiResult
from celigo_nb.trace.probes import PlanRunner
from celigo_nb.trace.records import RecordSequence, Selection
from celigo_nb.workspace.integrator import resources, storage, virtual
from celigo_nb.workspace.integrator.resources import UnsimulatedCallError, reached
from celigo_nb.workspace.run_state import RunState

MAX_DEPTH = 4
TOO_DEEP = f"Runs started by scripts are nested more than {MAX_DEPTH} deep. Does a script run its own step or flow?"

FlowStarter = Callable[[Document, dict[str, Any], dict[str, Any]], RunState]
"""Runs a flow with its data and responders."""

_RUNS = ("exports.run", "imports.run", "flows.run", *virtual.CALLS)
_depth = ContextVar("depth", default=0)


@dataclass
class ScriptApi:
    """What one run's scripts call. `flow` is None for a script outside any flow."""

    live_store: LiveStore
    pool: WorkerPool
    limits: Limits
    flow: Document | None
    bound: Mapping[str, Any]
    start_flow: FlowStarter | None
    """None in a probe, which starts no flow."""
    test: bool = False
    now: datetime | None = None
    manages_documents: bool = False
    settings: Mapping[str, Any] = field(default_factory=dict)
    _endless: set[str] = field(default_factory=set, init=False)
    """Ids that led past the depth limit. Trying one again for each record would multiply at every level."""
    _paged: dict[str, Any] = field(default_factory=dict, init=False)
    """By a virtual export's JSON: its whole result, while a script reads that a page at a time."""

    def __call__(self, plan: Plan, slot: int, call: str, options: Any) -> ApiResult:
        try:
            outcome = self._answer(plan, slot, call, options)
        except CeligoError as error:
            if isinstance(error, UnsimulatedCallError):
                _note_unsimulated(plan, slot, error.feature, "the call threw")
            return ApiResult(error=str(error))
        # Nobody looks at the findings of a run that a script started, unless this run leads them there.
        for note in outcome.run.trace.plan.notes if outcome.run else []:
            if note.code == "not-simulated":
                plan.note_once(_step_of(plan, slot), note.code, **note.details)
        return outcome

    def _answer(self, plan: Plan, slot: int, call: str, options: Any) -> ApiResult:
        family, _, verb = call.partition(".")
        if family.lower() in resources.MANAGED and verb in resources.VERBS:
            return self._manage(plan, slot, call, options)
        if call not in (known := (*_RUNS, *storage.OPERATIONS)):
            advice = f"Did you mean {meant}()?" if (meant := nearest(call, known, 0.8)) else ""
            raise UnsimulatedCallError(f"integrator-api's {call}()", advice)
        options = resources.as_object(call, options)
        if family == "state" and (family := options.get("resourceType", "")) not in storage.STATE_OWNERS:
            raise CeligoError(f"resourceType must be one of: {', '.join(storage.STATE_OWNERS)}.")
        if call in virtual.CALLS:
            target = virtual.virtual_step(self.live_store.store, self.flow, call, options)
        else:
            target = reached(self.live_store.store, self.flow, family, options.get("_id"))
        if call == "exports.runVirtualWithPaging":
            return self._page(target, options)
        if call in _RUNS:
            if self.test and family != "exports":
                effect = "no responder was called, though the platform would send"
                _note_unsimulated(plan, slot, f"The real writes of {call}() in a test run", effect)
            return self._nested(family, target, options)
        store, result = storage.OPERATIONS[call](self.live_store.store, target, options)
        if store is not self.live_store.store:
            self.live_store.replace(store)
            _note_stale_lookups(plan, target)
        return ApiResult(result)

    def _manage(self, plan: Plan, slot: int, call: str, options: Any) -> ApiResult:
        if not self.manages_documents:
            raise CeligoError(f"Access restricted. {call}() can be called only from handleRequest.")
        family, _, verb = call.partition(".")
        result = resources.manage(self.live_store, family.lower(), verb, options)
        if verb == "find" and (others := sorted(options.keys() - resources.QUERY_FIELDS)):
            effect = "it was left out of the query: the platform documents only externalId"
            _note_unsimulated(plan, slot, f"{call}() by {', '.join(others)}", effect)
        return ApiResult(result)

    def _page(self, export: Document, options: dict[str, Any]) -> ApiResult:
        """The export runs once, for its first page."""
        number, key, run = virtual.page_number(options), json_key(export), None
        if number == 0 or key not in self._paged:
            if (whole := self._nested("exports", export, options)).error:
                return whole
            self._paged[key], run = whole.result, whole.run
        page = virtual.page_of(self._paged[key], export, number)
        if page["pagedExportState"]["done"]:
            del self._paged[key]
        return ApiResult(page, run=run)

    def _nested(self, family: str, target: Document, options: dict[str, Any]) -> ApiResult:
        if _depth.get() >= MAX_DEPTH or target["_id"] in self._endless:
            raise CeligoError(TOO_DEEP)
        token = _depth.set(_depth.get() + 1)
        try:
            outcome = {"exports": self._export, "imports": self._import, "flows": self._flow}[family](target, options)
        finally:
            _depth.reset(token)
        if outcome.run and any(each.outcome.error == TOO_DEEP for each in outcome.run.trace.api_calls):
            self._endless.add(target["_id"])
            return ApiResult(error=TOO_DEEP, run=outcome.run)
        return outcome

    def _export(self, export: Document, _: dict[str, Any]) -> ApiResult:
        self._check_rereadable([export["_id"]])
        run = self.run_alone(single.export_plan(self._scope(), export))
        if error := first_error(run):
            return ApiResult(error=f'The export "{name_of(export)}" failed: {error.message}', run=run)
        return ApiResult({"data": list(run.output()), "dataURIs": _data_uris(run)}, run=run)

    def _import(self, document: Document, options: dict[str, Any]) -> ApiResult:
        data = options.get("data")
        if not isinstance(data, list) or not all(isinstance(each, dict | list) for each in data):
            raise CeligoError("data must be an array of records.")
        plan = single.import_plan(self._scope(), document)
        run = self.run_alone(plan, data)
        responses = list(run.output())
        if (run.status != "completed" or len(responses) != len(data)) and (error := first_error(run)):
            return ApiResult(error=f'The import "{name_of(document)}" failed: {error.message}', run=run)
        return ApiResult(responses, run=run)

    def _flow(self, flow: Document, _: dict[str, Any]) -> ApiResult:
        if flow.get("disabled"):
            raise CeligoError(f'The flow "{name_of(flow)}" is disabled, so a script cannot start it.')
        self._check_rereadable(step_ids(resolved(flow, self.live_store.store)[0]).sources)
        responses = {key: each for key, each in self.bound.items() if is_responder(key, self.live_store.store)}
        data = {key.removeprefix(live_lookup_key("")): each for key, each in self.bound.items() if key not in responses}
        run = self.start_flow(flow, data, responses) if self.start_flow else None
        return ApiResult({"_jobId": secrets.token_hex(12)}, run=run)

    def _check_rereadable(self, source_ids: list[str]) -> None:
        for each in source_ids:
            if isinstance(self.bound.get(each), Iterator):
                store = self.live_store.store
                name = store.name_or_id("connections" if store.get("connections", each) else "exports", each)
                raise CeligoError(f'"{name}" is bound to an iterator, which reads once. Bind a list or a function.')

    def _scope(self) -> FlowScope:
        """A step that runs by itself gets the calling flow's ids, settings and clock."""
        store, flow = self.live_store.store, self.flow or single.NO_FLOW
        flow = flow | {"_integrationId": store.integration_of(flow)}
        # As in the test run itself, no responder is called.
        bound = [each for each in self.bound if is_stand_in(each) or not (self.test and is_responder(each, store))]
        return single.scope_of(flow, store, self.pool, bound, RunOptions(now=self.now, settings=self.settings))

    def run_alone(self, plan: Plan, records: Any = None, *, manages_documents: bool = False) -> RunState:
        """Runs a plan from plan/single.py, with the caller's bindings."""
        store = self.live_store.store
        bindings = Bindings(single.NO_FLOW, store, None, None)
        bindings.values = {**self.bound, single.CALLER: records}
        api = replace(self, manages_documents=manages_documents)
        parts = bindings.sources(plan), bindings.responders(plan), bindings.finders(plan)
        driver = Driver(
            plan, *parts, self.pool, self.limits, lambda _: None, api=api, stand_ins=bindings.stand_ins(plan)
        )
        about = (
            Origin(self.live_store, store, plan.used),
            api.prober(driver.api_calls),
            self.pool.problem_in,
            Replayer(self.pool, self.limits),
        )
        try:
            driver.drive()
        except BaseException as error:
            attach_run(error, RunState(driver.trace(), *about))
            raise
        driver.api_calls.pack()
        return RunState(driver.trace(), *about)

    def prober(self, made: ApiCalls) -> PlanRunner:
        """Each probe starts from the caches and state as they are now, on a copy, and calls no binding."""
        # A run keeps its prober, and must not keep the data that it was given.
        store, unbound = self.live_store.store, replace(self, bound={}, start_flow=None)

        def run_probe(plan: Plan, rows: Any, time_limit: float | None) -> Any:
            scratch = replace(unbound, live_store=LiveStore(store))
            return probe(unbound.pool, unbound.limits, plan, rows, time_limit, partial(_as_before, made, scratch))

        return run_probe


def _as_before(made: ApiCalls, scratch: ScriptApi, plan: Plan, slot: int, call: str, options: Any) -> ApiResult:
    same = (each.outcome for each in made if (each.call, each.options) == (call, options))
    return (call in _RUNS and next(same, None)) or scratch(plan, slot, call, options)


def _data_uris(run: RunState) -> list[str | None]:
    """The link of each record that an export gave."""
    stages = [stage for _, stage in run.trace.slots if isinstance(stage, DataUri)]
    if not stages:
        return [None] * len(run.output())
    return [each["dataURI"] for each in RecordSequence(run.trace, Selection(stages[-1].slot, "output"))]


def first_error(run: RunState) -> tables.ErrorRow | None:
    return next(iter(tables.error_rows(run.trace)), None)


def _step_of(plan: Plan, slot: int) -> int:
    return next(number for number, step in enumerate(plan.steps) if step.stages[-1].slot >= slot)


def _note_unsimulated(plan: Plan, slot: int, feature: str, effect: str) -> None:
    plan.note_once(_step_of(plan, slot), "not-simulated", feature=feature, effect=effect)


def _note_stale_lookups(plan: Plan, cache: Document) -> None:
    feature = f'A lookup of the cache "{name_of(cache)}" after a script wrote to it in the same run'
    for number, step in enumerate(plan.steps):
        if any(each.cache and each.cache.id == cache["_id"] for each in step.lookups):
            plan.note_once(number, "not-simulated", feature=feature, effect="it saw the entries from before the run")
