"""Answers the explorer's Retry button: what a retry would send, and what came of it."""

from collections.abc import Callable
from typing import Any, Protocol

from celigo_nb.errors import CeligoError
from celigo_nb.explorer.expressions import run_expression
from celigo_nb.retries.ledger import Job, Ledger
from celigo_nb.retries.retrying import NO_RETRY_DATA, RetryPreview
from celigo_nb.retries.risks import RiskCheck
from celigo_nb.retries.selection import Errors, jobs_of
from celigo_nb.run import Run
from celigo_nb.views.blocks import counted
from celigo_nb.views.bundle import Asks, Question
from celigo_nb.views.summary import remarks, totals


class Retrier(Protocol):
    _errors: Ledger

    def _risk_check(self) -> RiskCheck: ...

    def retry(self, errors: Errors, *, resend: bool) -> Run: ...


def retry_answers(keeper: Callable[[], Retrier | None], run: Run) -> Asks:
    """`keeper` is a weak reference to the workspace that holds the run's open errors."""
    button = _Button(keeper, run)
    return {"retryPreview": button.preview, "retry": button.retry}


class _Button:
    def __init__(self, keeper: Callable[[], Retrier | None], run: Run) -> None:
        self._keeper, self._run = keeper, run
        self._shown_risks: set[int] = set()

    @property
    def _workspace(self) -> Retrier:
        if workspace := self._keeper():
            return workspace
        raise CeligoError("This run keeps no open errors, because its workspace is gone.")

    def _open_jobs(self) -> list[Job]:
        return jobs_of(self._workspace._errors, self._run)

    def _preview(self) -> RetryPreview:
        if not (jobs := self._open_jobs()):
            raise CeligoError("This run has no open errors left: they were retried, or resolved by a later run.")
        check, preview = self._workspace._risk_check(), RetryPreview()
        for job in jobs:
            concerned = check.concerns(job)
            for pack in job.packs:
                if concerned or any(kind.risk for kind in pack.kinds):
                    for _, failure, risk in check.risks((job, each) for each in pack.failures()):
                        preview.add(failure, risk)
                else:
                    preview.add_safe(pack.kinds)
        if not preview.safe and not preview.risky_ids:
            raise CeligoError(NO_RETRY_DATA)
        return preview

    def preview(self, _: Question) -> dict[str, Any]:
        preview = self._preview()
        self._shown_risks = preview.risky_ids
        return {
            "steps": [f'{counted(count, "record")} from "{step}"' for step, count in preview.safe.items()],
            "safe": preview.safe.total(),
            "records": preview.safe.total() + preview.risky_count,
            "withoutData": preview.without_data,
            "risks": preview.risks,
        }

    def retry(self, question: Question) -> dict[str, Any]:
        """Sends the safe records or, with `resend`, all of them."""
        workspace, preview, resend = self._workspace, self._preview(), question["resend"] is True
        errors: Errors = self._run
        if resend and not preview.risky_ids <= self._shown_risks:
            raise CeligoError("More of these records have been sent since that was shown. Press Retry… to see which.")
        if not resend and preview.risky_ids and preview.safe:
            failures = (each for job in self._open_jobs() for pack in job.packs for each in pack.failures())
            errors = {error.id for each in failures for error in each.errors} - preview.risky_ids
        retried = workspace.retry(errors, resend=resend)
        left = [pack for job in self._open_jobs() for pack in job.packs]
        return {
            "status": retried.status,
            "totals": totals(retried._trace),
            "remarks": remarks(retried._trace),
            "open": sum(pack.error_count for pack in left),
            "firstError": left[0].failures()[0].errors[0].message if left else None,
            "expression": run_expression(retried),
        }
