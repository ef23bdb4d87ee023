"""Answers the explorer's Retry button: what a retry would send, and what came of it."""

from collections import Counter
from typing import TYPE_CHECKING, Any

from celigo_nb.errors import CeligoError
from celigo_nb.explorer.answers import Question
from celigo_nb.explorer.expressions import variable_for
from celigo_nb.results.run import Run
from celigo_nb.retries.retrying import retriable, risks_in
from celigo_nb.retries.selection import choose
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
        chosen = choose(workspace._errors, workspace._store, self._run)
        if not chosen:
            raise CeligoError("This run has no open errors left: they were retried, or resolved by a later run.")
        able = retriable(chosen)
        steps = Counter(each.failure.step for each in able)
        return {
            "steps": [f'{counted(count, "record")} from "{step}"' for step, count in steps.items()],
            "records": len(able),
            "withoutData": len(chosen) - len(able),
            "risks": risks_in(able),
        }

    def retry(self, question: Question) -> dict[str, Any]:
        workspace = self._workspace
        retried = workspace.retry(self._run, resend=question["resend"] is True)
        left = choose(workspace._errors, workspace._store, self._run)
        return {
            "status": retried.status,
            "totals": totals(retried._trace),
            "remarks": remarks(retried._trace),
            "open": sum(len(each.errors) for each in left),
            "firstError": next((each.errors[0].message for each in left), None),
            "expression": f"{variable_for(workspace, 'celigo_nb.current()')}.last_run",
        }
