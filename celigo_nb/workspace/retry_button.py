"""Answers the explorer's Retry button: what a retry would send, and what came of it."""

from collections.abc import Callable
from typing import Any

from celigo_nb.display import protocol
from celigo_nb.display.blocks import counted
from celigo_nb.display.summary import remarks, totals
from celigo_nb.errors import CeligoError
from celigo_nb.workspace.retries.open_errors import Job
from celigo_nb.workspace.retries.retrying import NO_RETRY_DATA, RetryPreview
from celigo_nb.workspace.retries.selection import Errors, jobs_of
from celigo_nb.workspace.run_state import RunState
from celigo_nb.workspace.running import retry
from celigo_nb.workspace.state import WorkspaceState


def retry_answers(run: RunState, expression: Callable[[RunState], str]) -> dict[str, Callable[[Any], Any]]:
    """`expression` gives the Python for the run that a retry makes."""
    button = _Button(run, expression)
    return {"retryPreview": button.preview, "retry": button.retry} if run.can_retry else {}


class _Button:
    def __init__(self, run: RunState, expression: Callable[[RunState], str]) -> None:
        self._run, self._expression = run, expression
        self._shown_risks: set[int] = set()

    @property
    def _workspace(self) -> WorkspaceState:
        if isinstance(workspace := self._run.workspace(), WorkspaceState):
            return workspace
        raise CeligoError("This run keeps no open errors, because its workspace is gone.")

    def _open_jobs(self) -> list[Job]:
        return jobs_of(self._workspace.errors, self._run)

    def _preview(self) -> RetryPreview:
        if not (jobs := self._open_jobs()):
            raise CeligoError("This run has no open errors left: they were retried, or resolved by a later run.")
        check, preview = self._workspace.risk_check(), RetryPreview()
        for job in jobs:
            for pack in job.packs:
                if check.may_risk(job, pack):
                    for _, failure, risk in check.risks((job, each) for each in pack.failures()):
                        preview.add(failure, risk)
                else:
                    preview.add_safe(pack.kinds)
        if not preview.safe and not preview.risky_ids:
            raise CeligoError(NO_RETRY_DATA)
        return preview

    def preview(self, _: protocol.Question) -> protocol.RetryPreview:
        preview = self._preview()
        self._shown_risks = preview.risky_ids
        return protocol.RetryPreview(
            steps=[f'{counted(count, "record")} from "{step}"' for step, count in preview.safe.items()],
            safe=preview.safe.total(),
            records=preview.safe.total() + preview.risky_count,
            without_data=preview.without_data,
            risks=preview.risks,
        )

    def retry(self, question: protocol.RetryQuestion) -> protocol.RetryResult:
        """Sends the safe records or, with `resend`, all of them."""
        workspace, preview, resend = self._workspace, self._preview(), question["resend"] is True
        errors: Errors = self._run
        if resend and not preview.risky_ids <= self._shown_risks:
            raise CeligoError("More of these records have been sent since that was shown. Press Retry… to see which.")
        if not resend and preview.risky_ids and preview.safe:
            failures = (each for job in self._open_jobs() for pack in job.packs for each in pack.failures())
            errors = {error.id for each in failures for error in each.errors} - preview.risky_ids
        retried = retry(workspace, errors, resend=resend)
        # The last job is the retry's own, if anything failed again.
        jobs = self._open_jobs()
        left = [pack for job in jobs for pack in job.packs]
        return protocol.RetryResult(
            status=retried.status,
            totals=totals(retried.trace),
            remarks=remarks(retried.trace),
            open=sum(pack.error_count for pack in left),
            first_error=jobs[-1].packs[0].failures()[0].errors[0].message if left else None,
            expression=self._expression(retried),
        )
