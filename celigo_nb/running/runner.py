"""The half of a workspace that runs things."""

import weakref
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import Any, Self

import pandas as pd

from celigo_nb.data.bindings import Bindings, named_data
from celigo_nb.documents import hook_flow
from celigo_nb.documents.instances import resolved
from celigo_nb.documents.model import Document
from celigo_nb.documents.shelf import Origin, Shelf
from celigo_nb.documents.store import Store, checked, place_of
from celigo_nb.downloads.reading import PathLike
from celigo_nb.engine.driver import Driver
from celigo_nb.engine.interrupts import held, leave_run
from celigo_nb.engine.pool import WorkerPool
from celigo_nb.engine.recovery import Limits
from celigo_nb.errors import CeligoError, DocumentError
from celigo_nb.hook_points import hook_point
from celigo_nb.integrator import inbound
from celigo_nb.integrator.api import ScriptApi
from celigo_nb.plan.build import build_plan
from celigo_nb.plan.model import Plan, Retry
from celigo_nb.plan.occasion import ORDINARY, Occasion, occasion_of
from celigo_nb.results.answers import Answerer
from celigo_nb.results.api_calls import Api
from celigo_nb.retries.button import retry_answers
from celigo_nb.retries.intake import take_in
from celigo_nb.retries.ledger import Job, Ledger, open_errors_frame
from celigo_nb.retries.reentry import Reentry
from celigo_nb.retries.retrying import MAX_AUTOMATIC_RETRIES, checked_risks, due_again, shared_bindings, with_retry_data
from celigo_nb.retries.risks import RiskCheck
from celigo_nb.retries.selection import Chosen, Errors, each_chosen, edit_data
from celigo_nb.run import Run
from celigo_nb.running.chaining import run_chain
from celigo_nb.running.checkpoints import advance
from celigo_nb.views.progress import ProgressBar

Responders = Mapping[str, Callable[[Any], Any]]


class Runner:
    def __init__(self, *, time_limit: float = 10, memory_limit: int = 1024**3) -> None:
        Limits(time_limit, memory_limit)
        self.time_limit = time_limit
        self.memory_limit = memory_limit
        self.last_run: Run | None = None
        """The latest run, even one that an interrupt kept from being returned."""
        self._shelf = Shelf(Store())
        self._pool = WorkerPool()
        self._checkpoints: dict[str, dict[str, datetime]] = {}
        self._histories: dict[str, dict[str, Any]] = {}
        """What other platforms' steps keep between runs, by their name."""
        self._errors = Ledger()

    @property
    def _store(self) -> Store:
        return self._shelf.store

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Stops the worker process. Runs stay readable, and whatever needs a worker later starts and stops its own."""
        self._pool.close()

    def run(
        self,
        flow: str,
        data: Any = None,
        responses: Responders | None = None,
        *,
        key: str | None = None,
        test: bool = False,
        now: datetime | str | None = None,
        sources: str | Sequence[str] | None = None,
        window: tuple[datetime | str | None, datetime | str | None] | None = None,
    ) -> Run:
        """Runs a flow, named or by id.

        `data` maps each source to a DataFrame, or to an iterable of records or DataFrames; with one source
        it can be the data itself. `responses` maps imports to functions that answer each sent record.
        `key` names the field to know records by. `test` reads one page of one source and calls no responder.
        `now` fixes the clock, `sources` names the only ones to read, and `window` overrides a delta export's.
        The flows that it starts next get the same bindings, and are in `run.next`.
        """
        document, occasion = self._store.find("flows", flow), occasion_of(test, now, sources, window)

        def start(follower: Document, exports: list[str] | None) -> Run:
            named = named_data(*resolved(document, self._store), data)
            later = Occasion(now=occasion.now, sources=exports)
            before = self.last_run
            try:
                return self._run(follower, self._shelf, named, responses, key=None, occasion=later, resumes=True)
            except CeligoError:
                # One that failed part of the way through may have sent records, and must be accounted for.
                if self.last_run is None or self.last_run is before:
                    raise
                return self.last_run

        run = self._run(document, self._shelf, data, responses, key=key, occasion=occasion, resumes=True)
        try:
            run_chain(run, document, self._store, start)
        except BaseException as error:
            leave_run(error, run)
            raise
        finally:
            self.last_run = run
        return run

    def reset(self) -> None:
        """Forgets what runs left behind. Documents and lookup caches stay."""
        self._checkpoints.clear()
        self._histories.clear()
        self.forget_state()
        self.forget_errors()

    def forget_state(self) -> None:
        """Empties `state()`."""
        self._shelf.replace(replace(self._store, state={}))

    def request(
        self,
        api: str,
        method: str = "GET",
        *,
        headers: Mapping[str, Any] | None = None,
        query: Mapping[str, Any] | None = None,
        body: Any = None,
        data: Mapping[str, Any] | None = None,
        responses: Responders | None = None,
    ) -> inbound.Reply:
        """Calls a script-mode API. `data` and `responses` bind the steps that its script runs."""
        bound = inbound.bound_by_name(self._store, data, responses)
        return inbound.request(self._script_api(self._shelf, None, bound), api, method, headers, query, body)

    def deliver(
        self,
        connection: str,
        message: str | bytes,
        *,
        http_headers: Mapping[str, Any] | None = None,
        mime_headers: Mapping[str, Any] | None = None,
        data: Mapping[str, Any] | None = None,
        responses: Responders | None = None,
    ) -> Run:
        """Gives an AS2 or VAN message to a connection's `contentBasedFlowRouter`, and runs the flow that it picks."""

        def start(flow: Document, source: str, file: PathLike | None) -> Run:
            given = {**(data or {}), **({source: file} if file else {})}
            return self.run(flow["_id"], given, responses, sources=source)

        api = self._script_api(self._shelf, None, inbound.bound_by_name(self._store, data, responses))
        return inbound.deliver(api, connection, message, (http_headers, mime_headers), start)

    def _script_api(
        self, shelf: Shelf, flow: Document | None, bound: Mapping[str, Any], occasion: Occasion = ORDINARY
    ) -> ScriptApi:
        def start(started: Document, data: Any, responses: Any) -> Run:
            if shelf is self._shelf:
                return self.run(started["_id"], data, responses, test=occasion.test, now=occasion.now)
            return self._run(started, shelf, data, responses, key=None)

        limits = Limits(self.time_limit, self.memory_limit)
        return ScriptApi(shelf, self._pool, limits, flow, bound, start, occasion.test, occasion.now)

    def open_errors(self, flow: str | None = None) -> pd.DataFrame:
        """The errors that are neither resolved nor retried, of one flow or of all."""
        failures = self._errors.failures(None if flow is None else self._store.find("flows", flow)["_id"])
        return open_errors_frame(self._risk_check().risks(failures))

    def _risk_check(self) -> RiskCheck:
        def plan(flow: Document, job: Job) -> Plan:
            return build_plan(flow, self._store, self._pool, [*job.data, *job.responses])

        return RiskCheck(self._errors, self._store, plan)

    def resolve(self, errors: Errors, *, step: str | None = None, keys: Any = None) -> int:
        """Closes open errors, chosen as for `retry`, and gives how many."""
        chosen = each_chosen(self._errors, self._store, errors, step, keys)
        return self._errors.close_ids({error.id for each in chosen for error in each.errors})

    def retry(
        self,
        errors: Errors,
        *,
        step: str | None = None,
        keys: Any = None,
        edit: Callable[[Any], Any] | None = None,
        responses: Responders | None = None,
        resend: bool = False,
    ) -> Run:
        """Sends failed records on from the step that failed them, with the current scripts and their run's bindings.

        `errors` is a Run, a flow's name, rows of `open_errors()` or their ids; `step` and trace `keys` narrow it.
        `edit` returns the record to send for each one's retry data, and `responses` replaces responders. A record
        that might be written twice needs `resend=True`.
        """
        chosen = list(each_chosen(self._errors, self._store, errors, step, keys))
        able = with_retry_data(chosen)
        edit_data(able, errors, edit)
        summary = Retry(records=len(able), without_data=len(chosen) - len(able))
        return self._retry_intermittent(self._rerun(able, summary, responses, resend=resend))

    def _retry_intermittent(self, run: Run) -> Run:
        """Fills `run.retries`, so it comes before the run is returned."""
        latest = run
        for attempt in range(1, MAX_AUTOMATIC_RETRIES + 1):
            if not (due := due_again(self._errors, self._store, self._risk_check(), latest)):
                break
            latest = self._rerun(due, Retry(records=len(due), attempt=attempt), None, resend=False)
            run._retries += (latest,)
            run._trace.retries.append(latest._trace)
            self.last_run = run
        return run

    def _rerun(self, chosen: list[Chosen], summary: Retry, responses: Any, *, resend: bool) -> Run:
        flow, data, responders, key, occasion = shared_bindings(self._store, chosen, responses)
        with self._errors.retrying({error.id for each in chosen for error in each.failure.errors}):
            reentry = Reentry(chosen, summary, checked_risks(self._risk_check(), chosen, resend=resend))
            return self._run(flow, self._shelf, data, responders, key=key, occasion=occasion, reentry=reentry)

    def forget_errors(self) -> None:
        """Forgets every open error."""
        self._errors.clear()

    def run_hook(
        self,
        hook: str,
        code: str,
        data: Any,
        *,
        function: str | None = None,
        responses: Callable[[Any], Any] | None = None,
        settings: Mapping[str, Any] | None = None,
        page_size: int | None = None,
        branches: int | Sequence[str] = 2,
        all_matching: bool = False,
        mappings: Mapping[str, Any] | None = None,
        key: str | None = None,
    ) -> Run:
        """Runs a function of `code` at one hook point, with no flow. The step is named `step`."""
        point = hook_point(hook)
        function = function or hook_flow.entry_point(hook, list(self._pool.inspect(hook_flow.SCRIPT, code).functions))
        documents = hook_flow.hook_flow(
            point,
            code,
            function,
            settings=settings,
            page_size=page_size,
            branches=branches,
            all_matching=all_matching,
            mappings=mappings,
        )
        # A copy, so that the function can read caches and leaves no write behind.
        store = self._store.adding(checked(documents), typed_in=True)
        if not point.in_flow:
            ref = {"_scriptId": documents["scripts"][0]["_id"], "function": function}
            self.last_run = inbound.try_handler(self._script_api(Shelf(store), None, {}), hook, ref, data, key)
            return self.last_run
        responders = {each["_id"]: responses for each in documents["imports"] if responses is not None}
        source = {documents["exports"][0]["_id"]: data}
        source |= {lookup["_id"]: lambda _: [{"found": True}] for lookup in documents["exports"][1:]}
        return self._run(documents["flows"][0], Shelf(store), source, responders, key=key, show_calls=True)

    def _run(
        self,
        flow: Document,
        shelf: Shelf,
        data: Any,
        responses: Any,
        *,
        key: str | None,
        show_calls: bool = False,
        answerer: Answerer | None = None,
        occasion: Occasion = ORDINARY,
        resumes: bool = False,
        api: Api | None = None,
        reentry: Reentry | None = None,
    ) -> Run:
        """With `resumes`, delta exports start from the workspace's checkpoints, and move them."""
        if flow.get("isAbstract"):
            raise DocumentError("An abstract flow cannot run. Run one of its instances.", place_of("flows", flow))
        flow, store = resolved(flow, shelf.store)
        limits = Limits(self.time_limit, self.memory_limit)
        bindings = Bindings(flow, store, data, responses)
        checkpoints = self._checkpoints.setdefault(flow["_id"], {}) if resumes else {}
        plan = build_plan(flow, store, self._pool, bindings.values, replace(occasion, checkpoints=checkpoints))
        plan.key_field, plan.show_calls = None if key is None else str(key), show_calls
        sources, finders = (reentry or bindings).sources(plan), bindings.finders(plan)
        totals = [source.total for source in sources.values()]
        bar = ProgressBar(plan.flow, None if None in totals else sum(filter(None, totals)))
        own, responders = self._script_api(shelf, flow, bindings.values, occasion), bindings.responders(plan)
        driver = Driver(plan, sources, responders, finders, self._pool, limits, bar.update, answerer, api=api or own)
        prober = own.prober(driver.api_calls)

        def finish() -> Run:
            self.last_run = run = Run(driver.trace(), Origin(shelf, store, plan.used), prober)
            bar.close()
            if shelf is self._shelf and not plan.test:
                run._retry_answers = partial(retry_answers, weakref.ref(self))
                take_in(self._errors, run, flow, bindings.values, reentry)
            return run

        with held():
            try:
                driver.drive()
            except BaseException as error:
                leave_run(error, finish())
                raise
            run = finish()
            advance(checkpoints, run._trace, sources)
        run._trace.index()
        return run if reentry else self._retry_intermittent(run)
