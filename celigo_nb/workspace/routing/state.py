"""The state of one lab, which its Python methods and its widget share."""

import json
from collections.abc import Mapping
from functools import cached_property
from typing import Any

from msgspec.structs import replace

from celigo_nb.data.encode import dump_json
from celigo_nb.errors import CeligoError
from celigo_nb.flows.cells.text import edited_bodies, flow_cell, script_cell
from celigo_nb.flows.documents.model import Document
from celigo_nb.flows.documents.store import name_of
from celigo_nb.flows.proving.routers import Fact
from celigo_nb.redactor import redactor
from celigo_nb.secret_names import MASK
from celigo_nb.trace.stage_table import Query, StageTable
from celigo_nb.workspace.defining import replace_flow
from celigo_nb.workspace.routing.cell_edits import CellEditor
from celigo_nb.workspace.routing.completion import Completer
from celigo_nb.workspace.routing.documents import RouterDocuments
from celigo_nb.workspace.routing.draft import Branch, Draft, carried_over
from celigo_nb.workspace.routing.evaluator import Evaluator
from celigo_nb.workspace.routing.examples import Examples
from celigo_nb.workspace.routing.mismatches import Comparison
from celigo_nb.workspace.routing.protocol import Applied, ApplyStatus, Notebook
from celigo_nb.workspace.routing.router import find_router
from celigo_nb.workspace.run_state import RunState
from celigo_nb.workspace.state import WorkspaceState


class LabState:
    def __init__(self, workspace: WorkspaceState, run: RunState, router: str | None) -> None:
        if run.origin.live_store is not workspace.live_store or run.trace.plan.show_calls:
            raise CeligoError("The routing lab needs a run of one of this workspace's flows.")
        trace, store = run.trace, workspace.store
        self._workspace, self._last_seen = workspace, store
        self._run, self._router_name = run, None if router is None else str(router)
        self.router = find_router(trace, run.origin.store, store, self._router_name)
        rows = StageTable(trace, Query(self.router.slot, "input")).rows()
        self.keys = [row.key for row in rows]
        self.texts = [row.content for row in rows if isinstance(row.content, bytes)]
        self.private = self.router.slot in trace.private_slots
        self.examples = Examples(self.texts, self.keys)
        self.added: list[bytes] = []
        """The last of `texts`, which came from no run. Only this lab has them."""
        self.documents = RouterDocuments(self.router, store)
        self.evaluator = Evaluator(run, workspace.pool, self.documents, self.texts)
        self._typed_body: str | None = None
        self._applied_body: str | None = None
        self.applied: tuple[Draft, Applied] | None = None
        """The draft that was last applied, and what came of it."""
        self.expression = "lab"
        """How the Python that a view offers names this lab."""
        self.next_key = 0
        self.edit(self.documents.original)

    @cached_property
    def completer(self) -> Completer:
        return Completer(self.texts)

    def edit(self, draft: Draft) -> None:
        if not draft.branches:
            raise CeligoError("A router needs at least one branch.")
        self.routes, self.draft = self.evaluator.routes(draft), draft
        self.next_key = max(self.next_key, max(draft.keys) + 1)

    def with_conditions(self, conditions: Mapping[str, str]) -> Draft:
        """The draft with these branches, in this order. A name that it has, or had at first, keeps its steps."""
        kept = {each.name.strip(): each.key for each in self.draft.branches if each.name.strip() in conditions}
        kept |= {each.name: each.key for each in self.draft.branches if each.name in conditions}
        # If a renamed branch is here under its new name, its old name is a new branch.
        keys = {
            each.name: each.key for each in self.documents.original.branches if each.key not in kept.values()
        } | kept
        branches = (
            Branch(keys.get(name, self.next_key + number), str(name), condition)
            for number, (name, condition) in enumerate(conditions.items())
        )
        return replace(self.draft, branches=tuple(branches), by_script=False)

    def comparison(self) -> Comparison:
        return Comparison(self.examples, self.draft, self.routes)

    def check(self) -> list[Fact]:
        if self.routes.problems:
            raise CeligoError("The check waits until each condition can be read.")
        return self.evaluator.check(self.draft)

    def add(self, text: bytes) -> str:
        """Adds a record to the sample, and gives the trace key that it has here."""
        redactor.learn_json(text)
        self.examples.add(text)
        self.added.append(text)
        self.texts.append(text)
        self.keys.append(key := f"(added {len(self.added)})")
        self.evaluator.forget_matches()
        self.edit(self.draft)
        return key

    def has_added(self, record: dict[str, Any] | None) -> bool:
        return dump_json(record) in self.added

    def counts(self) -> list[tuple[str, int, int | None]]:
        """For each branch, then the unrouted and the failed: a name, how many records now, and how many in the run."""
        router, routes = self.router, self.routes
        branches = zip(self.draft.branches, routes.taken.T, strict=True)
        return [
            *((branch.name, int(taken.sum()), router.taken_in_run.get(branch.key)) for branch, taken in branches),
            ("(unrouted)", int(routes.unrouted.sum()), router.unrouted_in_run),
            ("(failed)", len(routes.errors), router.failed_in_run),
        ]

    def problems(self) -> list[str]:
        by_key = self.routes.problems | self.draft.name_problems()
        found = [f'Branch "{each.name}": {by_key[each.key]}' for each in self.draft.branches if each.key in by_key]
        return [*found, *filter(None, [self.routes.script_problem])]

    def removed(self) -> list[tuple[int, list[str]]]:
        """The key and the steps of each original branch that had steps, and that the draft lacks."""
        keys = [key for key in self.documents.original.keys if key not in self.draft.keys]
        return [(key, steps) for key in keys if (steps := self.documents.steps_of(key))]

    def reopen(self, carrying: Draft | None) -> None:
        """Starts from the flow as it is now, with the edits in `carrying`. The records stay."""
        run, store, original = self._run, self._workspace.store, self.documents.original
        self.router = find_router(run.trace, run.origin.store, store, self._router_name)
        self.documents = RouterDocuments(self.router, store)
        self.evaluator = Evaluator(run, self._workspace.pool, self.documents, self.texts)
        self._last_seen, self._typed_body, self._applied_body, self.applied = store, None, None, None
        before, now = self.draft, self.documents.original
        # A new branch's key must not be that of one which the carried draft lacks.
        self.next_key = len(now.branches)
        self.edit(carried_over(carrying, original, now) if carrying else now)
        self.examples.follow(before, self.draft)

    def outdated(self) -> str | None:
        """Says that the flow, or the script that the draft routes by, is not as this lab last saw it."""
        flow_id, script_id = self.router.flow["_id"], self.documents.script["_id"]
        for family, document_id in [("flows", flow_id), *[("scripts", script_id)] * self.draft.by_script]:
            if self._workspace.store.get(family, document_id) != self._last_seen.get(family, document_id):
                return f"The {family.removesuffix('s')} has changed outside this lab."
        return None

    def status(self, notebook: Notebook | None) -> ApplyStatus:
        """What was last applied, and the edits that `notebook` needs for Run All to give it."""
        if (outdated := self.outdated()) or not self.applied:
            return ApplyStatus(outdated=outdated)
        draft, applied = self.applied
        if notebook is None:
            return ApplyStatus(draft, applied, obstacle="The lab edits cells only inside a notebook in JupyterLab.")
        store, editor = self._workspace.store, CellEditor(self._workspace, notebook)
        try:
            edits = editor.edits(store.find("flows", self.router.flow["_id"]))
        except CeligoError as error:
            return ApplyStatus(draft, applied, obstacle=str(error))
        editor.note_removed(self.documents.gone_from(store))
        if (step := self.router.new_before) and step in (each.name for each in self._run.trace.plan.starts):
            editor.cautions.append(f'The run starts at "{step}", past the router. Start it at "{self.router.name}".')
        return ApplyStatus(draft, applied, edits=edits, cautions=editor.cautions)

    def apply(self) -> Applied:
        if problems := self.problems():
            raise CeligoError(f"Nothing was applied. {problems[0]}")
        workspace, draft = self._workspace, self.draft
        flow_id, script_id = self.router.flow["_id"], self.documents.script["_id"]
        if outdated := self.outdated():
            raise CeligoError(
                f"Nothing was applied. {outdated} To go on from the flow as it is now, "
                "keep your edits with lab.carry_over(), or drop them with lab.start_again()."
            )
        function = self.evaluator.function_in(draft.script) if draft.by_script else ""
        # Under a script, a condition left half-typed is out of sight, and decides nothing.
        documents = self.documents.edited(self.evaluator.readable(draft), function, workspace.store)
        if documents["scripts"] and (file := workspace.store.script_files.get(script_id)):
            raise CeligoError(
                f"Nothing was applied, because the script lives in {file.path}. Make the change there, and run again."
            )
        # Each Apply starts from the cell that the user last ran, so a branch that comes back has its comments.
        if (body := workspace.store.cell_of(flow_id)) != self._applied_body:
            self._typed_body = body
        earlier_code = (workspace.store.get("scripts", script_id) or {}).get("content")
        replace_flow(workspace, documents)
        for each in documents["scripts"]:
            self._note_overwritten(script_id, each["content"], earlier_code)
        self.documents.applied_imports = self.documents.new_imports(draft)
        self._last_seen = self._last_seen.adding(documents)
        script = workspace.store.find("scripts", script_id) if function else None
        done = self._applied(workspace.store.find("flows", flow_id), script, body)
        if body and done.cell:
            self._applied_body = done.cell.partition("\n")[2]
            workspace.live_store.replace(workspace.store.with_cell(flow_id, self._applied_body))
            if self._applied_body != body:
                is_edit = self._is_edit(self._applied_body, body)
                self._note_overwritten(flow_id, self._applied_body, body if is_edit else None)
        self.applied = draft, done
        return done

    def _is_edit(self, applied: str, body: str) -> bool:
        """Whether the applied cell keeps what was typed. One written afresh has no comments, and masks credentials."""
        store, typed = self._workspace.store, [each for each in dict.fromkeys([self._typed_body, body]) if each]
        flow, conditions = (
            store.find("flows", self.router.flow["_id"]),
            [each.condition for each in self.draft.branches],
        )
        has_new_mask = applied.count(MASK) > max(each.count(MASK) for each in typed)
        return not has_new_mask and applied in edited_bodies(flow, store, typed, conditions)

    def _note_overwritten(self, document_id: str, text: str, earlier: str | None) -> None:
        known = self._workspace.applied_over
        older = known.get((document_id, earlier), frozenset()) | {earlier} if earlier else frozenset()
        known[document_id, text] = known.get((document_id, text), frozenset()) | older

    def _applied(self, flow: Document, script: Document | None, body: str | None) -> Applied:
        store, cell = self._workspace.store, None
        bodies = [each for each in dict.fromkeys([self._typed_body, body]) if each]
        warning = f'Running the old cell of "{name_of(flow)}"{", or of its script," if script else ""} would undo this'
        try:
            cell = flow_cell(flow, store, bodies, [branch.condition for branch in self.draft.branches])
            warning += ", so replace its text."
        except CeligoError as error:
            warning += f". {error}"
        native = json.dumps(flow, indent=2, ensure_ascii=False)
        return Applied(cell, script_cell(script, store) if script else None, native, warning)
