"""A set of documents: what loads, defines, saves and reads them. `Runner` has what runs them."""

import copy
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import datetime
from functools import cache, cached_property
from typing import Any, Self

import pandas as pd

from celigo_nb.data.caches import filled_cache
from celigo_nb.documents.cell_text import cell_for, with_code
from celigo_nb.documents.entries import step_ids
from celigo_nb.documents.instances import resolved
from celigo_nb.documents.model import Document
from celigo_nb.documents.references import references
from celigo_nb.documents.sharing import used_by
from celigo_nb.documents.shorthand import FlowCell
from celigo_nb.documents.starts import due_frame
from celigo_nb.documents.store import MODELS, Store, checked, inline_id, name_of, stable_id
from celigo_nb.downloads.changes import changes_in
from celigo_nb.downloads.edits import SetAside, unsaved_edits, with_download
from celigo_nb.downloads.history import History
from celigo_nb.downloads.reading import Download, PathLike, as_path, read_download
from celigo_nb.downloads.saving import save_download
from celigo_nb.errors import CeligoError, DocumentError
from celigo_nb.explorer.flow_outline import FlowOutline
from celigo_nb.integrator.storage import cache_frame, state_frame
from celigo_nb.plan.build import build_plan
from celigo_nb.plan.shared_steps import note_shared_changes
from celigo_nb.plan.unread_fields import note_unread_fields
from celigo_nb.review.description import describe
from celigo_nb.review.lint import lint
from celigo_nb.routing.lab import RoutingLab
from celigo_nb.routing.workbench import Workbench
from celigo_nb.run import Run
from celigo_nb.running.runner import Runner
from celigo_nb.views.blocks import View
from celigo_nb.views.changes import Changes
from celigo_nb.views.description import Description
from celigo_nb.views.lint import LintReport
from celigo_nb.views.loaded import LoadReport, RestoreReport, how_to_restore
from celigo_nb.views.saved import SaveReport
from celigo_nb.views.script import script_outline


class Workspace(Runner):
    """Holds flows, steps and scripts, and runs them on your data.

    `time_limit` is the seconds that one call of a script may take, and `memory_limit` the bytes that the
    JavaScript engine may use. Both can be changed between runs.
    """

    @classmethod
    def load(cls, path: PathLike, **limits: Any) -> Self:
        """A workspace that holds a download (zipped or not), the vendor CLI's tree, or one JSON document.

        A flow that is unfinished or would be refused loads too, and says so when it is run.
        """
        workspace = cls(**limits)
        download = read_download(path)
        workspace._shelf.replace(workspace._store.loading(download.documents, download.homes))
        workspace._history.note_load(download)
        workspace._shelf.home = download.path
        return workspace

    @cached_property
    def _history(self) -> History:
        return History()

    @cached_property
    def _set_aside(self) -> SetAside:
        return SetAside()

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
        """Adds what `load` would read, replacing by `_id`, and reports what each flow needs in order to run.

        Unsaved edits that it replaces are set aside for `restore`.
        """
        return self._take(read_download(path))

    def pull(self, integration: str, *, region: str = "us") -> LoadReport:
        """Adds one integration, by name or id, from the account that CELIGO_API_TOKEN opens. It only reads."""
        # Only a pull pays for importing httpx.
        from celigo_nb.downloads.pulling import pull_integration

        return self._take(pull_integration(integration, region))

    def _take(self, download: Download) -> LoadReport:
        store = with_download(self._store, download)
        report = LoadReport(download, store, self._pool)
        report.set_aside, report.restore_number = self._keep_unsaved(download.documents)
        self._shelf.replace(store)
        self._history.note_load(download)
        self._shelf.home = download.path or self._shelf.home
        if report.restore_number:
            # The report shows only if it is the last value of a cell.
            names, advice = ", ".join(report.set_aside), how_to_restore(report.restore_number)
            warnings.warn(f"Unsaved edits were set aside: {names}. {advice}", stacklevel=3)
        return report

    def _keep_unsaved(self, incoming: dict[str, list[Document]]) -> tuple[list[str], int | None]:
        edits = unsaved_edits(self._store, incoming, self._history.last_saved)
        return edits.labels, self._set_aside.keep(edits) if edits.documents else None

    def restore(self, number: int) -> RestoreReport:
        """Brings back the unsaved edits that a load or a pull set aside under that number.

        Unsaved edits that they replace are set aside in turn.
        """
        edits = self._set_aside.find(number)
        report = RestoreReport(edits.labels, *self._keep_unsaved(edits.documents))
        self._shelf.replace(edits.restored_in(self._store))
        return report

    def save(self, path: PathLike, *, overwrite: bool = False) -> SaveReport:
        """Writes every document in a download's layout: as a zip if `path` ends in .zip, else as a folder.

        It refuses to replace or remove saved work that this workspace has not seen. `overwrite` backs that up, and
        replaces it.
        """
        report = SaveReport(**vars(save_download(self._shelf, self._history, path, overwrite=overwrite)))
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
            steps = step_ids(resolved(self._store.find("flows", flow), self._store)[0]).all
            members = [each for each in members if each["_id"] in steps]
        return [name_of(each) for each in members]

    def used_by(self, name: str) -> list[str]:
        """The flows that use a step or a script, named or by id."""
        return used_by(self._store, name)

    def schedule(self, flow: str, *, after: datetime | None = None, count: int = 10) -> pd.DataFrame:
        """The next `count` times that each source is due, with its schedule as the platform stores it."""
        return due_frame(self._store.find("flows", flow), self._store, after, count)

    def describe(self, flow: str) -> Description:
        """In plain words: when a flow runs, where its records go, and what is skipped."""
        return Description(*describe(self._store, flow))

    def lint(self, flow: str | None = None) -> LintReport:
        """Every refusal, and every finding that needs no data, in one flow or in all flows and scripts."""
        return LintReport(*lint(self._store, self._pool, flow))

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
            store = replace(store, typed_in=store.typed_in - cell.private_mocks).with_cell(cell.flow["_id"], text)
            plan = build_plan(cell.flow, store, self._pool)
        except DocumentError as error:
            cell.locate(error)
            raise
        note_shared_changes(plan, cell.flow["_id"], self._store, store)
        note_unread_fields(plan, cell.unread)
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

    def cache(self, name: str) -> pd.DataFrame:
        """The entries of a lookup cache, named or by id: `key`, `value`."""
        return cache_frame(self._store, name)

    def state(self) -> pd.DataFrame:
        """What scripts have kept with `state.putForResource`: `type`, `resource`, `key`, `value`."""
        return state_frame(self._store)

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
