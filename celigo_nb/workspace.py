"""A set of documents, and the engine that runs them."""

import copy
import weakref
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from functools import cache
from typing import Any, Self

import pandas as pd

from celigo_nb.chaining import run_chain
from celigo_nb.checkpoints import advance
from celigo_nb.data.bindings import Bindings, named_data, step_ids
from celigo_nb.data.caches import filled_cache
from celigo_nb.documents import hook_flow
from celigo_nb.documents.cell_text import cell_for, with_code
from celigo_nb.documents.instances import resolved
from celigo_nb.documents.model import Document
from celigo_nb.documents.references import references
from celigo_nb.documents.sharing import used_by
from celigo_nb.documents.shelf import Origin, Shelf
from celigo_nb.documents.shorthand import FlowCell, inline_id
from celigo_nb.documents.starts import due_frame
from celigo_nb.documents.store import MODELS, Store, checked, name_of, place_of, stable_id
from celigo_nb.downloads.changes import changes_in
from celigo_nb.downloads.reading import Download, PathLike, as_path, read_download
from celigo_nb.downloads.saving import save_download
from celigo_nb.engine.driver import Driver
from celigo_nb.engine.interrupts import held, leave_run
from celigo_nb.engine.pool import WorkerPool
from celigo_nb.engine.recovery import Limits
from celigo_nb.errors import CeligoError, DocumentError, ScriptError
from celigo_nb.hook_points import hook_point
from celigo_nb.integrator import inbound
from celigo_nb.integrator.api import ScriptApi
from celigo_nb.integrator.storage import cache_frame, state_frame
from celigo_nb.plan.build import build_plan
from celigo_nb.plan.occasion import ORDINARY, Occasion, occasion_of
from celigo_nb.plan.shared_steps import note_shared_changes
from celigo_nb.results.answers import Answerer
from celigo_nb.results.api_calls import Api
from celigo_nb.results.run import Run
from celigo_nb.retries.intake import take_in
from celigo_nb.retries.ledger import Ledger
from celigo_nb.retries.reentry import Reentry
from celigo_nb.retries.retrying import retry, retry_intermittent
from celigo_nb.retries.selection import Errors, choose, each_chosen, edit_data
from celigo_nb.review.description import describe
from celigo_nb.review.lint import lint
from celigo_nb.routing.lab import RoutingLab
from celigo_nb.routing.workbench import Workbench
from celigo_nb.views.blocks import View
from celigo_nb.views.changes import Changes
from celigo_nb.views.description import Description
from celigo_nb.views.flow import FlowOutline
from celigo_nb.views.lint import LintReport
from celigo_nb.views.loaded import LoadReport
from celigo_nb.views.progress import ProgressBar
from celigo_nb.views.saved import SaveReport
from celigo_nb.views.script import script_outline

Responders = Mapping[str, Callable[[Any], Any]]


class Workspace:
    """Holds flows, steps and scripts, and runs them on your data.

    `time_limit` is the seconds that one call of a script may take, and `memory_limit` the bytes that the
    JavaScript engine may use. Both can be changed between runs.
    """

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

    @classmethod
    def load(cls, path: PathLike, **limits: Any) -> Self:
        """A workspace that holds a download (zipped or not), the vendor CLI's tree, or one JSON document.

        A flow that is unfinished or would be refused loads too, and says so when it is run.
        """
        workspace = cls(**limits)
        download = read_download(path)
        workspace._shelf.replace(workspace._store.loading(download.documents, download.homes))
        workspace._shelf.home = as_path(path).resolve()
        return workspace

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

    def __repr__(self) -> str:
        counts = [f"{family}: {len(names)}" for family in MODELS if (names := self.names(family))]
        return f"<Workspace with {', '.join(counts) or 'no documents'}>"

    def add(self, documents: Mapping[str, Iterable[Document]]) -> None:
        """Adds native documents by REST family, replacing by `_id`. If any is refused, none is added."""
        copies = checked(documents)
        for script in [*copies.get("scripts", []), *copies.get("stacks", [])]:
            self._pool.inspect(name_of(script), script.get("content") or "")
        self._shelf.replace(self._store.adding(copies))

    def add_from(self, path: PathLike) -> LoadReport:
        """Adds what `load` would read, replacing by `_id`, and reports what each flow needs in order to run."""
        report = self._take(read_download(path))
        self._shelf.home = as_path(path).resolve()
        return report

    def pull(self, integration: str, *, region: str = "us") -> LoadReport:
        """Adds one integration, by name or id, from the account that CELIGO_API_TOKEN opens. It only reads."""
        # Only a pull pays for importing httpx.
        from celigo_nb.downloads.pulling import pull_integration

        return self._take(pull_integration(integration, region))

    def _take(self, download: Download) -> LoadReport:
        store = self._store.loading(download.documents, download.homes)
        report = LoadReport(download, store, self._pool)
        self._shelf.replace(store)
        return report

    def save(self, path: PathLike) -> SaveReport:
        """Writes every document in a download's layout: as a zip if `path` ends in .zip, else as a folder."""
        report = save_download(self._store, path)
        self._shelf.home = as_path(path).resolve()
        return report

    def changes(self) -> Changes:
        """The documents that are new or changed since loading."""
        return Changes(changes_in(self._store))

    def cell(self, name: str, family: str | None = None) -> str:
        """The cell that defines a flow or script as it is now. `family` is "flows" or "scripts"."""
        return cell_for(name, family, self._store)

    def documents(self) -> dict[str, list[Document]]:
        """A copy of every document, by REST family."""
        return {family: copy.deepcopy(self._store.all(family)) for family in (*MODELS, *self._store.families)}

    def names(self, family: str, flow: str | None = None) -> list[str]:
        """The names of a family's documents or, with `flow`, of those that are steps of it."""
        members = self._store.all(family)
        if flow is not None:
            sources, others = step_ids(resolved(self._store.find("flows", flow), self._store)[0])
            members = [each for each in members if each["_id"] in (*sources, *others)]
        return [name_of(each) for each in members]

    def used_by(self, name: str) -> list[str]:
        """The flows that use a step or a script, named or by id."""
        return used_by(self._store, name)

    def schedule(self, flow: str, *, after: datetime | None = None, count: int = 10) -> pd.DataFrame:
        """The next `count` times that each source is due, with its schedule as the platform stores it."""
        return due_frame(self._store.find("flows", flow), self._store, after, count)

    def describe(self, flow: str) -> Description:
        """In plain words: when a flow runs, where its records go, and what is skipped."""
        return describe(self._store, flow)

    def lint(self, flow: str | None = None) -> LintReport:
        """Every refusal, and every finding that needs no data, in one flow or in all flows and scripts."""
        return lint(self._store, self._pool, flow)

    def define_script(self, name: str, code: str, *, stack: bool = False) -> list[str]:
        """Defines or replaces the script, or the stack's code, of that name. Gives the names of its functions."""
        family = "stacks" if stack else "scripts"
        known = self._store.named(family, name)
        earlier = self._store.find(family, name) if known else {"_id": stable_id(family, name), "name": name}
        self.add({family: [with_code(earlier, code)]})
        script = self._pool.inspect(name, code)
        return list(script.stack_hooks if stack else script.functions)

    def _script_cell(self, name: str, code: str, *, stack: bool) -> View:
        functions = self.define_script(name, code, stack=stack)
        return script_outline(self._store, name, functions, stack=stack)

    def define_flow(self, name: str, text: str) -> FlowOutline:
        """Defines or replaces a flow from YAML or JSON with shorthands, and gives its outline."""
        cell = FlowCell(name, text, self._store)
        try:
            store = self._store.adding(checked(cell.documents), typed_in=True)
            store = replace(store, typed_in=store.typed_in - cell.private_mocks)
            plan = build_plan(cell.flow, store, self._pool)
        except DocumentError as error:
            cell.locate(error)
            raise
        note_shared_changes(plan, cell.flow["_id"], self._store, store)
        earlier = {each["_id"] for each in self._store.named("flows", name)}
        store = store.removing(earlier - {cell.flow["_id"]} if len(earlier) == 1 else set())
        self._shelf.replace(store.removing(_left_behind(store, cell.flow["name"])))
        return FlowOutline(plan)

    def fill_cache(self, name: str, data: Any, key: str | None = None, value: str | None = None) -> None:
        """Upserts entries into the lookup cache of that name or id, which is created if there is none.

        `data` is a dict of values by key, or a DataFrame. `key` names its column of keys: by default `key`, or
        the named index. `value` names its column of values: by default each value is a dict of the other
        columns, unless the only other one is `value`. If any row is refused, none is added.
        """
        if not isinstance(name, str) or not name:
            raise CeligoError("fill_cache takes the cache's name or id first, and then the data.")
        document = self._store.cache_named(name)
        entries = self._store.caches.get(document["_id"], {})
        self._shelf.replace(self._store.filling(document, filled_cache(name, entries, data, key, value)))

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
            named, later = (
                named_data(*resolved(document, self._store), data),
                Occasion(now=occasion.now, sources=exports),
            )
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

    def cache(self, name: str) -> pd.DataFrame:
        """The entries of a lookup cache, named or by id: `key`, `value`."""
        return cache_frame(self._store, name)

    def state(self) -> pd.DataFrame:
        """What scripts have kept with `state.putForResource`: `type`, `resource`, `key`, `value`."""
        return state_frame(self._store)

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
        return self._errors.frame(None if flow is None else self._store.find("flows", flow)["_id"])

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
        chosen = choose(self._errors, self._store, errors, step, keys)
        edit_data([each for each in chosen if each.failure.can_retry], errors, edit)
        return retry(self, chosen, responses, resend=resend)

    def forget_errors(self) -> None:
        """Forgets every open error."""
        self._errors.jobs = []

    def route(self, run: Run, router: str | None = None) -> RoutingLab:
        """Opens the routing lab on the records that reached a router in `run`.

        `router` is optional in a flow with one. In a flow with none, it names the step that a new router goes
        before: by default the first.
        """

        def save(documents: dict[str, list[Document]]) -> None:
            store, (flow,) = self._store.adding(checked(documents)), documents["flows"]
            build_plan(flow, store, self._pool)
            self._shelf.replace(store.removing(_left_behind(store, name_of(flow))))

        return RoutingLab(Workbench(run, router, self._shelf, self._pool, save))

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
        mappings: Mapping[str, str] | None = None,
        key: str | None = None,
    ) -> Run:
        """Runs a function of `code` at one hook point, with no flow. The step is named `step`."""
        point = hook_point(hook)
        if settings is not None and not isinstance(settings, Mapping):
            raise CeligoError(f'settings is a dict such as {{"flow": {{"region": "EU"}}}}, not {settings!r}.')
        if mappings is not None and not isinstance(mappings, Mapping):
            raise CeligoError(f'mappings is a dict such as {{"externalId": "$.id"}}, not {mappings!r}.')
        names = [f"Branch {number}" for number in range(branches)] if isinstance(branches, int) else branches
        function = function or _entry_point(hook, list(self._pool.inspect(hook_flow.SCRIPT, code).functions))
        documents = hook_flow.hook_flow(
            point,
            code,
            function,
            settings=dict(settings or {}),
            page_size=page_size,
            branches=names,
            all_matching=all_matching,
            mappings=mappings or {},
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
                run._workspace = weakref.ref(self)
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
        return run if reentry else retry_intermittent(self, run)


def _entry_point(hook: str, functions: list[str]) -> str:
    if hook in functions or len(functions) == 1:
        return hook if hook in functions else functions[0]
    if not functions:
        raise ScriptError(f"There is no function to run. Write `function {hook}(options) {{...}}`.")
    raise ScriptError(f"Name one function {hook}, or choose with --function from: {', '.join(functions)}.")


def _left_behind(store: Store, flow_name: str) -> set[str]:
    """Steps that an earlier version of the flow's cell held, and that no flow uses now."""
    used = {step_id for flow in store.all("flows") for _, step_id in references(flow)}
    return {
        each["_id"]
        for family in ("exports", "imports")
        for each in store.all(family)
        if each["_id"] == inline_id(flow_name, family, name_of(each)) and each["_id"] not in used
        if not store.was_loaded(family, each)
    }


@cache
def current() -> Workspace:
    """The workspace that the magics use."""
    return Workspace()
