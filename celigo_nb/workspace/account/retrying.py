"""Decides what a retry of pulled errors sends."""

from celigo_nb.errors import CeligoError
from celigo_nb.flows.plan.model import Plan, Retry
from celigo_nb.workspace.retries.failures import step_refs
from celigo_nb.workspace.retries.open_errors import PulledJob
from celigo_nb.workspace.retries.retry_input import RetryInput, RetryRecord
from celigo_nb.workspace.retries.selection import ChosenFailure


def pulled_job(chosen: list[ChosenFailure]) -> PulledJob | None:
    """The pull that these errors are from, if they are from one."""
    pulled = [each.job for each in chosen if isinstance(each.job, PulledJob)]
    if 0 < len(pulled) < len(chosen):
        raise CeligoError(
            "Some of these errors were pulled from an account, and the others are from runs here, which could send "
            "one record twice. Nothing was retried. Give retry what pull_errors returned, a Run, or rows of "
            f"open_errors(), where the pulled ones have run {pulled[0].number}."
        )
    return pulled[0] if pulled else None


def pulled_input(job: PulledJob, chosen: list[ChosenFailure], plan: Plan) -> RetryInput:
    """Only records that failed alike in one of the account's runs share a page, as a hook's throw fails its page."""
    places, batches = set(step_refs(plan)), dict[tuple[str, ...], int]()
    retry_input = RetryInput([], Retry(records=0, pulled=True))
    for each in chosen:
        if each.failure.can_retry and each.failure.place in places:
            errors = [job.details[error.id] for error in each.failure.errors]
            error = next((error for error in errors if error.from_hook), errors[0])
            batch = batches.setdefault(error.batch, len(batches))
            retry_input.records.append(RetryRecord.of(each.failure, batch))
            retry_input.chosen.append(each)
        else:
            retry_input.left_out.append(each)
    if not retry_input.records:
        raise CeligoError(
            "None of these pulled errors can be retried: they have no retry data, or the flow here lacks their step."
        )
    retry_input.summary.records = len(retry_input.records)
    return retry_input
