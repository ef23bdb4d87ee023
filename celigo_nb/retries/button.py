"""Answers the explorer's Retry button: what a retry would send, and what came of it."""

from collections.abc import Callable
from typing import Any, Protocol

from celigo_nb.errors import CeligoError
from celigo_nb.explorer.expressions import variable_for
from celigo_nb.retries.ledger import Ledger
from celigo_nb.retries.packs import Pack
from celigo_nb.retries.retrying import Prospect
from celigo_nb.retries.selection import jobs_of
from celigo_nb.run import Run
from celigo_nb.views.blocks import counted
from celigo_nb.views.bundle import Asks, Question
from celigo_nb.views.summary import remarks, totals


class Retrier(Protocol):
    _errors: Ledger

    def retry(self, errors: Run, *, resend: bool) -> Run: ...


def retry_answers(keeper: Callable[[], Retrier | None], run: Run) -> Asks:
    """`keeper` is a weak reference to the workspace that holds the run's open errors."""
    button = _Button(keeper, run)
    return {"retryPreview": button.preview, "retry": button.retry}


class _Button:
    def __init__(self, keeper: Callable[[], Retrier | None], run: Run) -> None:
        self._keeper, self._run = keeper, run

    @property
    def _workspace(self) -> Retrier:
        if workspace := self._keeper():
            return workspace
        raise CeligoError("This run keeps no open errors, because its workspace is gone.")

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
