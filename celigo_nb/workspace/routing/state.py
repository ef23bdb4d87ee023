"""The state of one lab, which its Python methods and its widget share."""

from functools import cached_property

from celigo_nb.errors import CeligoError
from celigo_nb.flows.documents.store import name_of
from celigo_nb.trace.stage_table import Query, StageTable
from celigo_nb.workspace.defining import replace_flow
from celigo_nb.workspace.routing.applied import Applied, applied
from celigo_nb.workspace.routing.draft import Draft
from celigo_nb.workspace.routing.evaluator import RuleEvaluator
from celigo_nb.workspace.routing.fields import Fields
from celigo_nb.workspace.routing.rewrite import Rewriter
from celigo_nb.workspace.routing.site import find_site
from celigo_nb.workspace.routing.trial import Tester
from celigo_nb.workspace.run_state import RunState
from celigo_nb.workspace.state import WorkspaceState


class LabState:
    def __init__(self, workspace: WorkspaceState, run: RunState, router: str | None) -> None:
        live_store = workspace.live_store
        if run.origin.live_store is not live_store:
            raise CeligoError("The routing lab needs a run of one of this workspace's flows.")
        trace, store = run.trace, live_store.store
        self._workspace, self._live_store, self._seen = workspace, live_store, store
        self.site = find_site(trace, run.origin.store, store, None if router is None else str(router))
        self.flow_name = name_of(self.site.flow)
        self.rows = StageTable(trace, Query(self.site.slot, "input")).rows()
        self.texts = [row.content for row in self.rows if isinstance(row.content, bytes)]
        self.rewriter = Rewriter(self.site, store)
        evaluator = RuleEvaluator(run.prober, workspace.pool, trace.plan, self.site.flow, store, self.texts)
        self.tester = Tester(evaluator, self.rewriter.script, self.rewriter.function, self.rewriter.opening)
        self._typed_body: str | None = None
        self._applied_body: str | None = None
        self.next_key = 0
        self.edit(self.rewriter.opening)

    @cached_property
    def fields(self) -> Fields:
        return Fields(self.texts)

    def edit(self, draft: Draft) -> None:
        if not draft.branches:
            raise CeligoError("A router needs at least one branch.")
        self.trial, self.draft = self.tester.trial(draft), draft
        self.next_key = max(self.next_key, *(branch.key + 1 for branch in draft.branches))

    def problems(self) -> list[str]:
        by_key = self.trial.problems | self.draft.name_problems()
        found = [f'Branch "{each.name}": {by_key[each.key]}' for each in self.draft.branches if each.key in by_key]
        return [*found, *filter(None, [self.trial.script_problem])]

    def removed(self) -> list[int]:
        """The keys of the router's own branches that the draft lacks."""
        kept = {branch.key for branch in self.draft.branches}
        return [branch.key for branch in self.rewriter.opening.branches if branch.key not in kept]

    def apply(self) -> Applied:
        if problems := self.problems():
            raise CeligoError(f"Nothing was applied. {problems[0]}")
        draft, flow_id, script_id = self.draft, self.site.flow["_id"], self.rewriter.script["_id"]
        for family, document_id in [("flows", flow_id), *[("scripts", script_id)] * draft.by_script]:
            if self._live_store.store.get(family, document_id) != self._seen.get(family, document_id):
                raise CeligoError(
                    f"Nothing was applied, because the {family.removesuffix('s')} has changed outside this lab. "
                    "Run the flow again, and open a new lab on that run."
                )
        function = self.tester.function_in(draft.script) if draft.by_script else ""
        # Under a script, a condition left half-typed is out of sight, and decides nothing.
        documents = self.rewriter.documents(self.tester.readable(draft), function, self._live_store.store)
        # Each Apply starts from the cell that the user last ran, so a branch that comes back has its comments.
        if (body := self._live_store.store.cell_of(flow_id)) != self._applied_body:
            self._typed_body = body
        replace_flow(self._workspace, documents)
        self.rewriter.keep_imports(draft)
        self._seen = self._seen.adding(documents)
        store = self._live_store.store
        flow, script = store.find("flows", flow_id), store.find("scripts", script_id) if function else None
        bodies = [each for each in dict.fromkeys([self._typed_body, body]) if each]
        done = applied(flow, script, store, bodies, [branch.condition for branch in draft.branches])
        if body and done.cell:
            self._applied_body = done.cell.partition("\n")[2]
            self._live_store.replace(store.with_cell(flow_id, self._applied_body))
        return done
