"""`Workspace`, as users call it. Its data is a `WorkspaceState`, and the modules beside this one do the work."""

import copy
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cache, partial
from typing import Any, Self

import pandas as pd

from celigo_nb.data.bindings import with_stand_ins
from celigo_nb.data.caches import filled_cache
from celigo_nb.display.account import PulledErrors, without_pulled_records
from celigo_nb.display.reports import (
    Changes,
    Description,
    LintReport,
    LoadReport,
    RestoreReport,
    SaveReport,
    how_to_restore,
)
from celigo_nb.display.run import FlowOutline
from celigo_nb.display.verification import Verification
from celigo_nb.engine.recovery import Limits
from celigo_nb.errors import CeligoError, warn
from celigo_nb.flows.cells.text import cell_for
from celigo_nb.flows.documents.entries import step_ids
from celigo_nb.flows.documents.instances import resolved
from celigo_nb.flows.documents.model import Document
from celigo_nb.flows.documents.sharing import used_by
from celigo_nb.flows.documents.starts import due_frame
from celigo_nb.flows.documents.store import MODELS, name_of
from celigo_nb.flows.downloads.changes import changes_in
from celigo_nb.flows.downloads.reading import Download, PathLike, as_path, read_download
from celigo_nb.flows.downloads.saving import save_download
from celigo_nb.flows.plan.run_options import DEFAULT_RUN_OPTIONS, checked_run_options
from celigo_nb.flows.review.description import describe
from celigo_nb.flows.review.lint import lint
from celigo_nb.redactor import redactor
from celigo_nb.workspace import defining, hook_runs, mapping_runs, running
from celigo_nb.workspace.account.masking import masking
from celigo_nb.workspace.integrator import inbound
from celigo_nb.workspace.integrator.storage import cache_frame, state_frame
from celigo_nb.workspace.proving import evaluator_for
from celigo_nb.workspace.retries.open_errors import open_errors_frame
from celigo_nb.workspace.retries.selection import each_chosen
from celigo_nb.workspace.routing.lab import RoutingLab
from celigo_nb.workspace.routing.state import LabState
from celigo_nb.workspace.run import Run, as_run, run_state
from celigo_nb.workspace.run_state import RunState
from celigo_nb.workspace.starting import started_at, with_only, with_settings
from celigo_nb.workspace.state import WorkspaceState
from celigo_nb.workspace.verifying.verify import verify

Responders = Mapping[str, Callable[[Any], Any]]
Errors = Run | PulledErrors | str | pd.DataFrame | int | Iterable[int]


@dataclass(frozen=True)
class Reply:
    """What the caller of a script-mode API gets, from `Workspace.request`.

    Args:
        status, headers, body: as `handleRequest` returned them.
        run: has the script's logs, errors and `integrator-api` calls.

    Example:
        ws.request("status").body
    """

    status: int
    headers: dict[str, Any]
    body: Any
    run: Run = field(compare=False)

    def __repr__(self) -> str:
        headers, body = redactor.value([self.headers, self.body])
        return f"Reply(status={self.status}, headers={headers!r}, body={body!r})"


class Workspace:
    """Holds flows, steps and scripts, and runs them on your data.

    Args:
        time_limit: the seconds that one call of a script may take.
        memory_limit: the bytes that the JavaScript engine may use, 128 MB at least.

    Example:
        with Workspace(time_limit=30) as ws:
            ws.define_flow("copy", "{pageGenerators: [export: {name: shop}], pageProcessors: [import: {name: erp}]}")
            run = ws.run("copy", orders)
    """

    def __init__(self, *, time_limit: float = 10, memory_limit: int = 1024**3) -> None:
        Limits(time_limit, memory_limit)
        self._state = WorkspaceState(time_limit, memory_limit)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        counts = [f"{family}: {len(names)}" for family in MODELS if (names := self.names(family))]
        return f"<Workspace with {', '.join(counts) or 'no documents'}>"

    @property
    def time_limit(self) -> float:
        """The seconds that one call of a script may take, as in `ws.time_limit = 60`."""
        return self._state.time_limit

    @time_limit.setter
    def time_limit(self, seconds: float) -> None:
        self._state.time_limit = seconds

    @property
    def memory_limit(self) -> int:
        """The bytes that the JavaScript engine may use, as in `ws.memory_limit = 2 * 1024**3`."""
        return self._state.memory_limit

    @memory_limit.setter
    def memory_limit(self, size: int) -> None:
        self._state.memory_limit = size

    @property
    def last_run(self) -> Run | None:
        """The latest run, even one that an interrupt kept from being returned, as in `ws.last_run.dropped`."""
        return as_run(self._state.last_run) if self._state.last_run else None

    @last_run.setter
    def last_run(self, run: Run | None) -> None:
        self._state.last_run = run_state(run) if run else None

    def close(self) -> None:
        """Stops the worker process, as in `ws.close()`. Runs stay readable, and the workspace stays usable."""
        self._state.pool.close()

    # Defining

    def define_script(
        self, name: str, code: str | None = None, *, path: PathLike | None = None, stack: bool = False
    ) -> list[str]:
        """Defines or replaces a script, as `%%celigo_script` does, and gives the names of its functions.

        It warns of each function that a flow wires and the script lacks.

        Args:
            name: what flows call it, as in `orders.preMap`.
            code: its JavaScript.
            path: in place of `code`, the file that holds it, which is read again whenever the script is used.
            stack: it is a stack's code, with `module.hooks.name = ...`.

        Example:
            ws.define_script("tidy", "const transform = options => options.record")
        """
        functions, broken, problems = defining.define_script(self._state, name, code, path, stack=stack)
        promises = [f"{each.place}: {each.message} {each.fix}" for each in problems if each.code == "async-function"]
        for message in broken + promises:
            warn(message)
        return functions

    def define_flow(self, name: str, text: str) -> FlowOutline:
        """Defines or replaces a flow, as `%%celigo_flow` does, and gives its outline.

        Args:
            name: the flow's name.
            text: its YAML or JSON, with shorthands.

        Example:
            ws.define_flow("copy", "{pageGenerators: [export: {name: shop}], pageProcessors: [import: {name: erp}]}")
        """
        return FlowOutline(defining.define_flow(self._state, name, text))

    def add(self, documents: Mapping[str, Iterable[Document]]) -> None:
        """Adds native documents, replacing by `_id`. If any is refused, none is added.

        Args:
            documents: lists of them by REST family, such as "flows" or "exports".

        Example:
            ws.add({"exports": [{"_id": "e1", "name": "web"}]})
        """
        defining.add(self._state, documents)

    def fill_cache(self, name: str, data: Any, key: str | None = None, value: str | None = None) -> None:
        """Upserts entries into a lookup cache. If any is refused, none is added.

        Args:
            name: the cache's name or id. It is created if there is none.
            data: a dict of values by key, or a DataFrame.
            key: the column of keys: by default `key`, or the named index.
            value: the column of values: by default `value` if it is the only other, else a dict of all the others.

        Example:
            ws.fill_cache("prices", samples.products(), key="sku", value="price")
        """
        if not isinstance(name, str) or not name:
            raise CeligoError("fill_cache takes the cache's name or id first, and then the data.")
        store = self._state.store
        document = store.cache_named(name)
        entries = filled_cache(name, store.caches.get(document["_id"], {}), data, key, value)
        self._state.live_store.replace(store.filling(document, entries))

    # Loading and saving

    @classmethod
    def load(cls, path: PathLike, **limits: Any) -> Self:
        """A new workspace that holds an integration. An unfinished flow loads too, and says so when it is run.

        Args:
            path: a download (zipped or not), the vendor CLI's tree, or one JSON document.
            limits: `time_limit` and `memory_limit`.

        Example:
            Workspace.load(samples.download("."))
        """
        workspace, download = cls(**limits), read_download(path)
        state = workspace_state(workspace)
        defining.note_loaded(state, state.store.loading(download.documents, download.homes), download)
        return workspace

    def add_from(self, path: PathLike) -> LoadReport:
        """Adds an integration, replacing by `_id`, and reports what each flow needs in order to run.

        Unsaved edits that it replaces are set aside for `restore`.

        Args:
            path: a download (zipped or not), the vendor CLI's tree, or one JSON document.

        Example:
            ws.add_from(samples.download("."))
        """
        return self._add_download(read_download(path))

    def pull(self, integration: str, *, region: str = "us", account: Mapping[str, Any] | None = None) -> LoadReport:
        """Adds an integration from the account that CELIGO_API_TOKEN opens. It only reads the account.

        Args:
            integration: its name or id.
            region: "us", "eu", "au" or "ca".
            account: `samples.account()`, to read that in place of a real one.

        Example:
            ws.pull("Shop", region="eu")
        """
        # Only a pull pays for importing httpx.
        from celigo_nb.flows.downloads.pulling import pull_integration

        return self._add_download(pull_integration(integration, region, account))

    def pull_errors(
        self, flow: str, *, region: str = "us", limit: int = 1000, account: Mapping[str, Any] | None = None
    ) -> PulledErrors:
        """Makes a flow's open errors in the account open errors here, for `retry` to reproduce. It only reads.

        Args:
            flow: its name or id. Pull or load its integration first.
            region: "us", "eu", "au" or "ca".
            limit: the most errors to pull. Each record takes a request.
            account: `samples.account()`, to read that in place of a real one.

        Example:
            ws.pull_errors("order_sync", region="eu", limit=200)
        """
        # Only a pull pays for importing httpx.
        from celigo_nb.workspace.account.pulling import pull_errors

        return pull_errors(self._state, flow, region, limit, account)

    def _add_download(self, download: Download) -> LoadReport:
        report = defining.add_download(self._state, download)
        if report.restore_number:
            # The report shows only if it is the last value of a cell.
            names, advice = ", ".join(report.set_aside), how_to_restore(report.restore_number)
            warn(f"Unsaved edits were set aside: {names}. {advice}")
        return report

    def restore(self, number: int) -> RestoreReport:
        """Brings back the unsaved edits that a load or a pull set aside. Those that they replace are set aside in turn.

        Args:
            number: the one that the load gave.

        Example:
            ws.restore(1)
        """
        return defining.restore(self._state, number)

    def save(self, path: PathLike, *, overwrite: bool = False) -> SaveReport:
        """Writes every document in a download's layout. It refuses to lose work that this workspace has not seen.

        Args:
            path: a zip if it ends in .zip, else a folder.
            overwrite: back up such work, and replace it.

        Example:
            ws.save("integration.zip")
        """
        defining.checked_store(self._state)
        saved = save_download(self._state.live_store, self._state.history, path, overwrite=overwrite)
        self._state.live_store.home = as_path(path).resolve()
        return SaveReport(**vars(saved))

    # Reading

    def documents(self) -> dict[str, list[Document]]:
        """A copy of every document, by REST family, as in `ws.documents()["flows"]`."""
        store = defining.checked_store(self._state)
        return {family: copy.deepcopy(store.all(family)) for family in (*MODELS, *store.families)}

    def changes(self) -> Changes:
        """The documents that are new or changed since loading, as in `ws.changes()[0].json`."""
        return Changes(changes_in(defining.checked_store(self._state)))

    def cell(self, name: str, family: str | None = None) -> str:
        """The text of the cell that defines a flow or a script as it is now.

        Args:
            name: its name or id.
            family: "flows" or "scripts", if both have that name.

        Example:
            print(ws.cell("order_sync"))
        """
        return cell_for(name, family, self._state.store)

    def names(self, family: str, flow: str | None = None) -> list[str]:
        """The names of a family's documents.

        Args:
            family: such as "flows", "exports" or "scripts".
            flow: give only the steps of this flow.

        Example:
            ws.names("imports", "order_sync")
        """
        store = self._state.store
        members = store.all(family)
        if flow is not None:
            steps = step_ids(resolved(store.find("flows", flow), store)[0]).all
            members = [each for each in members if each["_id"] in steps]
        return [name_of(each) for each in members]

    def used_by(self, name: str) -> list[str]:
        """The flows that use the step or script with this `name` or id, as in `ws.used_by("erp")`."""
        return used_by(self._state.store, name)

    def schedule(self, flow: str, *, after: datetime | None = None, count: int = 10) -> pd.DataFrame:
        """The next times that each source is due, with its schedule as the platform stores it.

        Args:
            flow: its name or id.
            after: when to look from. By default, now.
            count: how many times to give for each source.

        Example:
            ws.schedule("order_sync", count=3)
        """
        return due_frame(self._state.store.find("flows", flow), self._state.store, after, count)

    def describe(self, flow: str) -> Description:
        """In words: when a `flow` runs, where records go and what is skipped, as in `ws.describe("order_sync")`."""
        return Description(*describe(self._state.store, flow))

    def lint(self, flow: str | None = None) -> LintReport:
        """Every refusal, and every finding that needs no data, in one `flow` or in all, as in `ws.lint()`."""
        return LintReport(*lint(self._state.store, self._state.pool, flow, partial(evaluator_for, self._state)))

    def verify(self, flow: str, capture: PathLike) -> Verification:
        """Gives each stage of a test run that was saved from the platform its input, and compares the outputs.

        Args:
            flow: its name or id.
            capture: a folder of step results, each a JSON file named by its step's id or name.

        Example:
            ws.verify("order_sync", "capture").matches
        """
        return verify(self._state, self._state.store.find("flows", flow), capture)

    def cache(self, name: str) -> pd.DataFrame:
        """The `key` and `value` of each entry in the lookup cache of this `name` or id, as in `ws.cache("prices")`."""
        return cache_frame(self._state.store, name)

    def state(self) -> pd.DataFrame:
        """What scripts have kept with `state.putForResource`, as in `ws.state()[["resource", "key", "value"]]`."""
        return state_frame(self._state.store)

    # Running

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
        start: str | None = None,
        only: Any = None,
        settings: Mapping[str, Any] | None = None,
        hooks: Mapping[str, Callable[[Any], Any]] | None = None,
    ) -> Run:
        """Runs a flow. The flows that it starts next get the same bindings, and are in `run.next`.

        Args:
            flow: its name or id.
            data: by source, a table, records or a file's path; by lookup, a `Lookup` or a function. With one
                source, it can be the data itself.
            responses: by import, a function that answers each record sent.
            key: the field to know records by.
            test: read one page of one source, and call no responder.
            now: a fixed time for the clock.
            sources: the only ones to read.
            window: the start and end that a delta export asks for.
            start: the step or router at which the data enters. Earlier steps do not run. The data can then also be
                an error's retry data, as a dict or a file.
            only: the trace keys of the records that go on from the read. The rest are ignored.
            settings: a dict by scope, such as `{"flow": {...}}`, to lay over the documents' custom settings.
            hooks: by "STEP.HOOK", a Python function that stands in for `preSavePage`, `preMap`, `postMap` or
                `postResponseMap`. It takes a page's DataFrame and returns a DataFrame.

        Example:
            run = ws.run("order_sync", orders, {"erp": samples.erp}, key="id")
        """
        document, options = self._state.store.find("flows", flow), checked_run_options(test, now, sources, window)
        options = with_settings(settings, with_only(only, options))
        if start is not None:
            data, options = started_at(start, document, self._state.store, data, options)
        responses = with_stand_ins(responses, hooks)
        return as_run(running.run_flow(self._state, document, data, responses, options, key))

    def run_hook(
        self,
        hook: str,
        code: str | None = None,
        data: Any = None,
        *,
        script: str | None = None,
        options: Mapping[str, Any] | PathLike | None = None,
        function: str | None = None,
        responses: Callable[[Any], Any] | None = None,
        settings: Mapping[str, Any] | None = None,
        page_size: int | None = None,
        branches: int | Sequence[str] = 2,
        all_matching: bool = False,
        mappings: Mapping[str, Any] | None = None,
        key: str | None = None,
    ) -> Run:
        """Runs a function at one hook point, with no flow, as `%%celigo_hook` does. The step is named `step`.

        Args:
            hook: the hook point, such as "preMap".
            code: the JavaScript.
            data: a DataFrame, records or a file's path.
            script: in place of `code`, the name of a script that the workspace holds.
            options: in place of `data`, exactly what the function gets: a dict, its JSON, or a file's path.
            function: the one to run. By default, the one named as the hook, or the only one.
            responses: a function that answers each record sent.
            settings: a dict by scope, such as `{"flow": {...}}`. One without scopes is the flow's.
            page_size: records per page. By default, 20.
            branches: for `branching`, their names or how many there are.
            all_matching: for `branching`, let a record take several branches.
            mappings: the import's mapping, such as `{"externalId": "$.id"}`.
            key: the field to know records by.

        Example:
            ws.run_hook("filter", "const filter = options => options.record.total > 50", orders)
        """
        step: dict[str, Any] = {"settings": settings, "page_size": page_size, "mappings": mappings}
        router: dict[str, Any] = {"branches": branches, "all_matching": all_matching}
        called: dict[str, Any] = {"code": code, "script": script, "function": function}
        given = {"data": data, "options": options, "responses": responses, "key": key}
        return as_run(hook_runs.run_hook(self._state, hook, **called, **given, **step, **router))

    def run_template(
        self,
        template: str,
        data: Any,
        *,
        place: str = "mapping",
        settings: Mapping[str, Any] | None = None,
        key: str | None = None,
    ) -> Run:
        """Renders a template for each record, with no flow, as `%%celigo_template` does. The step is named `step`.

        Args:
            template: the Handlebars.
            data: a DataFrame, records or a file's path.
            place: where it stands, which decides how values are escaped: "mapping", "json", "xml", "form", "uri",
                "header" or "sql".
            settings: a dict by scope, such as `{"flow": {...}}`. One without scopes is the flow's.
            key: the field to know records by.

        Example:
            ws.run_template("Order {{record.id}}", orders).sent()[0]["result"]
        """
        return as_run(mapping_runs.run_template(self._state, template, data, place, settings, key))

    def run_mapping(
        self,
        mapping: str | Mapping[str, Any] | Sequence[Any],
        data: Any,
        *,
        settings: Mapping[str, Any] | None = None,
        key: str | None = None,
    ) -> Run:
        """Maps each record, with no flow, as `%%celigo_mapping` does. The step is named `step`.

        Args:
            mapping: what an import has under `mappings` or `mapping`, as a cell's text or as a dict or a list.
            data: a DataFrame, records or a file's path.
            settings: a dict by scope, such as `{"flow": {...}}`. One without scopes is the flow's.
            key: the field to know records by.

        Example:
            ws.run_mapping({"externalId": "$.id"}, orders).sent()
        """
        return as_run(mapping_runs.run_mapping(self._state, mapping, data, settings, key))

    def route(self, run: Run, router: str | None = None) -> RoutingLab:
        """Opens the routing lab on the records that reached a router.

        Args:
            run: a run of one of this workspace's flows.
            router: its name, if the flow has several. In a flow with none, the step that a new one goes before.

        Example:
            lab = ws.route(run)
        """
        if not isinstance(run, Run):
            raise CeligoError(f"The routing lab needs a Run, not {type(run).__name__}. Run the flow first.")
        return RoutingLab(LabState(self._state, run_state(run), router))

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
    ) -> Reply:
        """Calls a script-mode API, whose `handleRequest` answers.

        Args:
            api: its name or id.
            method, headers, query, body: the request. A body that is not text is sent as JSON.
            data, responses: bind the steps that its script runs, as for `run`.

        Example:
            ws.request("status", "POST", body={"id": 1001}).status
        """
        caller = running.script_api(self._state, inbound.bound_by_name(self._state.store, data, responses))
        status, reply_headers, reply_body, run = inbound.request(caller, api, method, headers, query, body)
        return Reply(status, reply_headers, reply_body, as_run(run))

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
        """Gives an AS2 or VAN message to a `contentBasedFlowRouter`, and runs the flow that it picks.

        Args:
            connection: the name or id of the connection that has the router.
            message, http_headers, mime_headers: what arrives.
            data, responses: bind the flow's steps, as for `run`.

        Example:
            ws.deliver("partner", '[{"id": 1001}]', http_headers={"as2-from": "ACME"})
        """

        def start(flow: Document, source: str, file: PathLike | None) -> RunState:
            given = {**(data or {}), **({source: file} if file else {})}
            return running.run_flow(self._state, flow, given, responses, replace(DEFAULT_RUN_OPTIONS, sources=[source]))

        caller = running.script_api(self._state, inbound.bound_by_name(self._state.store, data, responses))
        return as_run(inbound.deliver(caller, connection, message, (http_headers, mime_headers), start))

    # Open errors

    def open_errors(self, flow: str | None = None) -> pd.DataFrame:
        """The errors that are neither resolved nor retried, of one `flow` or of all, as in `ws.open_errors()`."""
        state = self._state
        packs = state.errors.packs(None if flow is None else state.store.find("flows", flow)["_id"])
        pulls = list(state.errors.pulled.values())
        errors = open_errors_frame(packs, state.risk_check().at_risk)
        if not pulls or not errors["run"].isin(numbers := {job.number for job in pulls}).any():
            return errors
        return without_pulled_records(errors, numbers, masking(job.private_values() for job in pulls))

    def retry(
        self,
        errors: Errors,
        *,
        step: str | None = None,
        keys: Any = None,
        edit: Callable[[Any], Any] | None = None,
        data: Mapping[str, Any] | None = None,
        responses: Responders | None = None,
        hooks: Mapping[str, Callable[[Any], Any] | None] | None = None,
        resend: bool = False,
    ) -> Run:
        """Sends failed records on from the step that failed them, with the current scripts and their run's bindings.

        Pulled errors stay open, and the run's `reproduction` says which of them failed here too.

        Args:
            errors: a Run, a flow's name, what `pull_errors` gave, rows of `open_errors()` or their ids.
            step, keys: narrow them to a step, or to trace keys.
            edit: a function from each record's retry data to the record to send.
            data: by lookup, a `Lookup` or a function to use in place of the run's.
            responses: by import, responders to use in place of the run's.
            hooks: by "STEP.HOOK", stand-ins to use in place of the run's. None goes back to the flow's own hook.
            resend: allow records that might be written twice.

        Example:
            ws.retry(run, edit=lambda order: order | {"email": "orders@example.com"})
        """
        responses = with_stand_ins(responses, hooks, removable=True)
        options: dict[str, Any] = {"step": step, "keys": keys, "edit": edit, "responses": responses, "resend": resend}
        return as_run(running.retry(self._state, _unwrapped(errors), data=data, **options))

    def resolve(self, errors: Errors, *, step: str | None = None, keys: Any = None) -> int:
        """Closes open errors without a retry, and gives how many.

        Args:
            errors: a Run, a flow's name, rows of `open_errors()` or their ids.
            step, keys: narrow them to a step, or to trace keys.

        Example:
            ws.resolve("order_sync", step="erp")
        """
        chosen = each_chosen(self._state.errors, self._state.store, _unwrapped(errors), step, keys)
        return self._state.errors.close_ids({error.id for each in chosen for error in each.errors})

    def forget_errors(self) -> None:
        """Forgets every open error, as in `ws.forget_errors()`."""
        self._state.errors.clear()

    def forget_state(self) -> None:
        """Empties what `state()` shows, as in `ws.forget_state()`."""
        self._state.live_store.replace(replace(self._state.store, state={}))

    def reset(self) -> None:
        """Forgets checkpoints, state and open errors, as in `ws.reset()`. Documents and lookup caches stay."""
        self._state.checkpoints.clear()
        self._state.mapper_histories.clear()
        self._state.resets += 1
        self.forget_state()
        self.forget_errors()


def _unwrapped(errors: Any) -> Any:
    if isinstance(errors, PulledErrors):
        return errors.df["error_id"]
    if isinstance(errors, Run):
        return [row.error_id for row in run_state(errors).reproduction.rows] or run_state(errors)
    return errors


def workspace_state(workspace: Workspace) -> WorkspaceState:
    """The way in for celigo-nb's own modules. It is no member, so that users' completion lists only theirs."""
    return workspace._state  # noqa: SLF001


def shadow_of(workspace: Workspace) -> Workspace:
    """A workspace with the documents, limits and worker of another, for runs that must not be its `last_run`."""
    shadow = Workspace()
    shadow._state = replace(workspace_state(workspace))  # noqa: SLF001
    return shadow


@cache
def current() -> Workspace:
    """The workspace that the magics use, as in `celigo_nb.current().open_errors()`."""
    return Workspace()
