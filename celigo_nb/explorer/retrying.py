"""Answers the explorer's Retry button: what a retry would send, and what came of it."""

from typing import TYPE_CHECKING, Any

from celigo_nb.errors import CeligoError
from celigo_nb.explorer.answers import Question
from celigo_nb.explorer.expressions import variable_for
from celigo_nb.results.run import Run
from celigo_nb.retries.packs import Pack
from celigo_nb.retries.retrying import Prospect
from celigo_nb.retries.selection import jobs_of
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

    def _open_packs(self) -> list[Pack]:
        return [pack for job in jobs_of(self._workspace._errors, self._run) for pack in job.packs]

    def preview(self, _: Question) -> dict[str, Any]:
        prospect = Prospect(each for pack in self._open_packs() for each in pack.kinds.items())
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
        left = self._open_packs()
        return {
            "status": retried.status,
            "totals": totals(retried._trace),
            "remarks": remarks(retried._trace),
            "open": sum(pack.error_count for pack in left),
            "firstError": left[0].failures()[0].errors[0].message if left else None,
            "expression": f"{variable_for(workspace, 'celigo_nb.current()')}.last_run",
        }
