"""Runs a workspace's flows, and retries their failed records."""

import weakref
from collections.abc import Callable, Mapping
from dataclasses import replace
from datetime import datetime
from typing import Any

from celigo_nb.data.bindings import Bindings, is_stand_in, named_data
from celigo_nb.data.sources import Source
from celigo_nb.display.notebook import ProgressBar
from celigo_nb.engine.driver import Driver
from celigo_nb.engine.interrupts import attach_run, held
from celigo_nb.engine.replay import Replayer
from celigo_nb.errors import CeligoError, DocumentError
from celigo_nb.flows.documents.instances import resolved
from celigo_nb.flows.documents.live_store import LiveStore, Origin
from celigo_nb.flows.documents.model import Document
from celigo_nb.flows.documents.store import place_of
from celigo_nb.flows.plan.build import build_plan, missing_parts
from celigo_nb.flows.plan.model import Plan, Retry
from celigo_nb.flows.plan.run_options import DEFAULT_RUN_OPTIONS, RunOptions
from celigo_nb.trace.calls import Answerer, Api
from celigo_nb.trace.trace import Trace
from celigo_nb.workspace.account.reproducing import reproduction_of
from celigo_nb.workspace.account.retrying import pulled_input, pulled_job
from celigo_nb.workspace.chaining import run_chain
from celigo_nb.workspace.choosing import choose_records
from celigo_nb.workspace.integrator.api import ScriptApi
from celigo_nb.workspace.retries import retrying
from celigo_nb.workspace.retries.after_run import kept_bindings, update_open_errors
from celigo_nb.workspace.retries.gathering import Gathering
from celigo_nb.workspace.retries.open_errors import PulledJob
from celigo_nb.workspace.retries.retry_input import RetryInput, RetryRecord
from celigo_nb.workspace.retries.selection import ChosenFailure, Errors, each_chosen, edit_data
from celigo_nb.workspace.run_state import KeptBindings, RunState
from celigo_nb.workspace.state import WorkspaceState


def run_flow(
    state: WorkspaceState, flow: Document, data: Any, responses: Any, options: RunOptions, key: str | None = None
) -> RunState:
    """Runs a flow, and then the flows that it starts next."""

    def start(follower: Document, exports: list[str] | None) -> RunState:
        for error in missing_parts(resolved(follower, state.store)[0]):
            raise error
        named, before = named_data(*resolved(flow, state.store), data), state.last_run
        later = RunOptions(now=options.now, sources=exports, trial=options.trial)
        try:
            return run_once(state, follower, named, responses, options=later, resumes=True)
        except CeligoError:
            # One that failed part of the way through may have sent records, and must be accounted for.
            if state.last_run is None or state.last_run is before:
                raise
            return state.last_run

    run = run_once(state, flow, data, responses, key=key, options=options, resumes=True)
    if options.partial:
        return run
    try:
        run_chain(run, flow, state.store, start)
    except BaseException as error:
        attach_run(error, run)
        raise
    finally:
        state.last_run = run
    return run


def run_once(
    state: WorkspaceState,
    flow: Document,
    data: Any,
    responses: Any,
    *,
    key: str | None = None,
    options: RunOptions = DEFAULT_RUN_OPTIONS,
    scratch: LiveStore | None = None,
    resumes: bool = False,
    prepare: Callable[[Plan], None] | None = None,
    answerer: Answerer | None = None,
    api: Api | None = None,
    retry_input: RetryInput | None = None,
) -> RunState:
    """Runs one flow, with its automatic retries.

    Args:
        scratch: documents to use in place of the workspace's. Such a run leaves no write and no open error behind.
        resumes: delta exports start from the workspace's checkpoints, and move them.
        prepare: changes the plan before it runs.
        answerer, api: stand in for the bindings and for `integrator-api`, when a case is replayed.
        retry_input: failed records to run in place of the sources' data.
    """
    if flow.get("isAbstract"):
        raise DocumentError("An abstract flow cannot run. Run one of its instances.", place_of("flows", flow))
    live_store = scratch or state.live_store
    flow, store = resolved(flow, live_store.store)
    bindings = Bindings(flow, store, data, responses)
    bindings.bind_starts(options.starts)
    checkpoints = state.checkpoints.setdefault(flow["_id"], {}) if resumes else {}
    resumed = replace(options, checkpoints=state.checkpoints if resumes else None)
    plan = build_plan(flow, store, state.pool, bindings.values, resumed)
    plan.key_field = None if key is None else str(key)
    if prepare:
        prepare(plan)
    own = script_api(state, bindings.values, flow, options, scratch)
    if options.only is not None and not retry_input:
        choose_records(plan, bindings, own, answerer, api)
    sources, finders = (retry_input or bindings).sources(plan), bindings.finders(plan)
    totals = [source.total for source in sources.values()]
    bar = ProgressBar(plan.flow, None if None in totals else sum(filter(None, totals)))
    responders = bindings.responders(plan)
    gathering = None if scratch or plan.test or plan.trial else Gathering(plan)
    driver = Driver(
        plan,
        sources,
        responders,
        finders,
        state.pool,
        state.limits,
        bar.update,
        answerer,
        api=api or own,
        stand_ins=bindings.stand_ins(plan),
        on_segment=gathering.arrived if gathering else None,
    )
    prober, replayer = own.prober(driver.api_calls), Replayer(state.pool, state.limits)

    def finish() -> RunState:
        origin = Origin(live_store, store, plan.used)
        state.last_run = run = RunState(driver.trace(), origin, prober, state.pool.problem_in, replayer)
        bar.close()
        if not scratch:
            state.last_runs[plan.flow] = run
            read = {step.id for step in plan.steps if step.kind == "source"}
            lookups = kept_bindings(plan, bindings.values, store)[0].items()
            stand_ins = {name: each for name, each in bindings.values.items() if is_stand_in(name)}
            run.workspace = weakref.ref(state)
            run.kept = KeptBindings({name: each for name, each in lookups if name not in read}, stand_ins)
        if gathering:
            run.retried = retry_input.packed() if retry_input else None
            if retry_input and (pulled := pulled_job(retry_input.chosen)):
                run.reproduction = reproduction_of(run.trace, retry_input, pulled)
            else:
                run.can_retry = True
            update_open_errors(state.errors, run, gathering, flow, bindings.values, retry_input)
        return run

    with held():
        try:
            driver.drive()
        except BaseException as error:
            attach_run(error, finish())
            raise
        run = finish()
        if not options.partial:
            _move_checkpoints(checkpoints, run.trace, sources)
    run.trace.index()
    return run if retry_input else _with_automatic_retries(state, run)


def script_api(
    state: WorkspaceState,
    bound: Mapping[str, Any],
    flow: Document | None = None,
    options: RunOptions = DEFAULT_RUN_OPTIONS,
    scratch: LiveStore | None = None,
) -> ScriptApi:
    """Answers the `integrator-api` calls of a flow's scripts or, with no flow, of a script that runs by itself."""

    def start(started: Document, data: Any, responses: Any) -> RunState:
        if scratch:
            return run_once(state, started, data, responses, scratch=scratch)
        own = state.store.find("flows", started["_id"])
        return run_flow(
            state, own, data, responses, RunOptions(test=options.test, now=options.now, trial=options.trial)
        )

    live_store = scratch or state.live_store
    return ScriptApi(
        live_store, state.pool, state.limits, flow, bound, start, options.test, options.now, settings=options.settings
    )


def retry(
    state: WorkspaceState,
    errors: Errors,
    *,
    step: str | None = None,
    keys: Any = None,
    edit: Callable[[Any], Any] | None = None,
    data: Any = None,
    responses: Any = None,
    resend: bool = False,
) -> RunState:
    """See `Workspace.retry`."""
    chosen = list(each_chosen(state.errors, state.store, errors, step, keys))
    if pulled := pulled_job(chosen):
        edit_data([each for each in chosen if each.failure.can_retry], errors, edit)
        return _retry_pulled(state, pulled, chosen, data, responses)
    able = retrying.with_retry_data(chosen)
    edit_data(able, errors, edit)
    summary = Retry(records=len(able), without_data=len(chosen) - len(able))
    return _with_automatic_retries(state, _rerun(state, able, summary, data, responses, resend=resend))


def _retry_pulled(
    state: WorkspaceState, job: PulledJob, chosen: list[ChosenFailure], lookups: Any, responses: Any
) -> RunState:
    flow, data, responders, _, _ = retrying.shared_bindings(state.store, chosen, lookups, responses)
    retry_input = pulled_input(job, chosen, build_plan(flow, state.store, state.pool))
    run = run_once(state, flow, data, responders, retry_input=retry_input)
    job.data, job.responses = data, responders
    return run


def _with_automatic_retries(state: WorkspaceState, run: RunState) -> RunState:
    latest = run
    for attempt in range(1, retrying.MAX_AUTOMATIC_RETRIES + 1):
        if not (due := retrying.due_again(state.errors, state.store, state.risk_check(), latest)):
            break
        latest = _rerun(state, due, Retry(records=len(due), attempt=attempt), None, None, resend=False)
        run.retries.append(latest)
        run.trace.retries.append(latest.trace)
        state.last_run = run
    return run


def _rerun(
    state: WorkspaceState, chosen: list[ChosenFailure], summary: Retry, lookups: Any, responses: Any, *, resend: bool
) -> RunState:
    flow, data, responders, key, options = retrying.shared_bindings(state.store, chosen, lookups, responses)
    with state.errors.retrying({error.id for each in chosen for error in each.failure.errors}):
        resent = retrying.checked_risks(state.risk_check(), chosen, resend=resend)
        retry_input = RetryInput([RetryRecord.of(each.failure) for each in chosen], summary, chosen, resent)
        return run_once(state, flow, data, responders, key=key, options=options, retry_input=retry_input)


def _move_checkpoints(checkpoints: dict[str, datetime], trace: Trace, sources: Mapping[int, Source]) -> None:
    """Moves a flow's checkpoints, by export id, and marks what its once exports read, if the run earned it."""
    if trace.status != "completed" or trace.plan.test:
        return
    for number, source in sources.items():
        step, selection = trace.plan.steps[number], source.selection
        read = trace.tallies[step.first_stage.slot]["input"]
        if read and selection.live:
            selection.mark(read)
            if selection.window:
                checkpoints[step.id] = selection.window.end
