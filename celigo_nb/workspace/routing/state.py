"""The state of one lab, which its Python methods and its widget share."""

import json
from collections.abc import Mapping
from functools import cached_property

from msgspec.structs import replace

from celigo_nb.errors import CeligoError
from celigo_nb.flows.cells.text import flow_cell, script_cell
from celigo_nb.flows.documents.model import Document
from celigo_nb.flows.documents.store import name_of
from celigo_nb.trace.stage_table import Query, StageTable
from celigo_nb.workspace.defining import replace_flow
from celigo_nb.workspace.routing.completion import Completer
from celigo_nb.workspace.routing.documents import RouterDocuments
from celigo_nb.workspace.routing.draft import Branch, Draft
from celigo_nb.workspace.routing.evaluator import Evaluator
from celigo_nb.workspace.routing.examples import Examples
from celigo_nb.workspace.routing.mismatches import Comparison
from celigo_nb.workspace.routing.protocol import Applied
from celigo_nb.workspace.routing.router import find_router
from celigo_nb.workspace.run_state import RunState
from celigo_nb.workspace.state import WorkspaceState


class LabState:
    def __init__(self, workspace: WorkspaceState, run: RunState, router: str | None) -> None:
        if run.origin.live_store is not workspace.live_store or run.trace.plan.show_calls:
            raise CeligoError("The routing lab needs a run of one of this workspace's flows.")
        trace, store = run.trace, workspace.store
        self._workspace, self._last_seen = workspace, store
        self.router = find_router(trace, run.origin.store, store, None if router is None else str(router))
        rows = StageTable(trace, Query(self.router.slot, "input")).rows()
        self.keys = [row.key for row in rows]
        self.texts = [row.content for row in rows if isinstance(row.content, bytes)]
        self.private = self.router.slot in trace.private_slots
        self.examples = Examples(self.texts, self.keys)
        self.documents = RouterDocuments(self.router, store)
        self.evaluator = Evaluator(run, workspace.pool, self.documents, self.texts)
        self._typed_body: str | None = None
        self._applied_body: str | None = None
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

    def apply(self) -> Applied:
        if problems := self.problems():
            raise CeligoError(f"Nothing was applied. {problems[0]}")
        workspace, draft = self._workspace, self.draft
        flow_id, script_id = self.router.flow["_id"], self.documents.script["_id"]
        for family, document_id in [("flows", flow_id), *[("scripts", script_id)] * draft.by_script]:
            if workspace.store.get(family, document_id) != self._last_seen.get(family, document_id):
                raise CeligoError(
                    f"Nothing was applied, because the {family.removesuffix('s')} has changed outside this lab. "
                    "Run the flow again, and open a new lab on that run."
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
        replace_flow(workspace, documents)
        self.documents.applied_imports = self.documents.new_imports(draft)
        self._last_seen = self._last_seen.adding(documents)
        script = workspace.store.find("scripts", script_id) if function else None
        done = self._applied(workspace.store.find("flows", flow_id), script, body)
        if body and done.cell:
            self._applied_body = done.cell.partition("\n")[2]
            workspace.live_store.replace(workspace.store.with_cell(flow_id, self._applied_body))
        return done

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
