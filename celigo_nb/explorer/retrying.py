"""Answers the explorer's Retry button: what a retry would send, and what came of it."""

from typing import TYPE_CHECKING, Any

from celigo_nb.errors import CeligoError
from celigo_nb.explorer.answers import Question
from celigo_nb.explorer.expressions import variable_for
from celigo_nb.results.run import Run
from celigo_nb.retries.retrying import Prospect
from celigo_nb.retries.selection import each_chosen
from celigo_nb.views.blocks import counted
from celigo_nb.views.summary import remarks, totals

if TYPE_CHECKING:
    from celigo_nb.workspace import Workspace


class Retrying:
    def __init__(self, run: Run) -> None:
        self._run = run

    @property
    def _workspace(self) -> "Workspace":
        if workspace := self._run._workspace():
            return workspace
        raise CeligoError("This run keeps no open errors: it is a test or one hook, or its workspace is gone.")

    def preview(self, _: Question) -> dict[str, Any]:
        workspace = self._workspace
        prospect = Prospect(each_chosen(workspace._errors, workspace._store, self._run))
        if not prospect.by_step:
            raise CeligoError("This run has no open errors left: they were retried, or resolved by a later run.")
        return {
            "steps": [f'{counted(count, "record")} from "{step}"' for step, count in prospect.by_step.items()],
            "records": prospect.by_step.total(),
            "withoutData": prospect.without_data,
            "risks": prospect.risks,
        }

    def retry(self, question: Question) -> dict[str, Any]:
        workspace = self._workspace
        retried = workspace.retry(self._run, resend=question["resend"] is True)
        left = (error for each in each_chosen(workspace._errors, workspace._store, self._run) for error in each.errors)
        first = next(left, None)
        return {
            "status": retried.status,
            "totals": totals(retried._trace),
            "remarks": remarks(retried._trace),
            "open": (first is not None) + sum(1 for _ in left),
            "firstError": first and first.message,
            "expression": f"{variable_for(workspace, 'celigo_nb.current()')}.last_run",
        }
