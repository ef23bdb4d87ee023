"""Retries open errors: those that a user chooses, and intermittent ones unasked."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from celigo_nb.data.bindings import Bindings
from celigo_nb.documents.instances import resolved
from celigo_nb.documents.model import Document
from celigo_nb.errors import CeligoError
from celigo_nb.plan.model import Retry
from celigo_nb.results.run import Run
from celigo_nb.retries.failures import INTERMITTENT, Failure, Kind
from celigo_nb.retries.intake import resolves_by_itself
from celigo_nb.retries.reentry import Reentry
from celigo_nb.retries.selection import Chosen, each_chosen
from celigo_nb.views.blocks import counted

if TYPE_CHECKING:
    from celigo_nb.workspace import Workspace

MOST_AUTOMATIC_RETRIES = 4

_RISKS = {
    "written": 'already accepted by "{}"',
    "went on": 'already sent on from "{}" by proceedOnFailure',
    "cut short": 'sent to "{}" by a retry that was cut short',
}


class Prospect:
    """What a retry would send."""

    def __init__(self, counts: Iterable[tuple[Kind, int]]) -> None:
        self.by_step: Counter[str] = Counter()
        self.without_data = 0
        self._risks: Counter[tuple[str, str]] = Counter()
        for (step, can_retry, risk), count in counts:
            if not can_retry:
                self.without_data += count
                continue
            self.by_step[step] += count
            if risk:
                self._risks[risk, step] += count
        if self.without_data and not self.by_step:
            raise CeligoError(
                "None of these errors has retry data: their source has skipRetries, or no whole record failed. "
                "Run the flow again, or resolve them."
            )

    @property
    def risks(self) -> list[str]:
        """Which records a retry might write twice, in words."""
        return [f"{counted(n, 'record')} {_RISKS[risk].format(step)}" for (risk, step), n in self._risks.items()]


def retry(workspace: "Workspace", chosen: list[Chosen], responses: Any, *, resend: bool) -> Run:
    if not chosen:
        raise CeligoError("There is no open error to retry. See open_errors().")
    prospect = Prospect((each.failure.kind, 1) for each in chosen)
    able = [each for each in chosen if each.failure.can_retry]
    if not resend and (risks := prospect.risks):
        raise CeligoError(
            f"A retry could write records twice: {'; '.join(risks)}. Nothing was retried. Pass resend=True to "
            "send them again, or retry only the rows of open_errors() where needs_resend is False."
        )
    run = _run(workspace, able, Retry(records=len(able), without_data=prospect.without_data), responses)
    return retry_intermittent(workspace, run)


def retry_intermittent(workspace: "Workspace", run: Run) -> Run:
    """Fills `run.retries`, so it comes before the run is returned."""
    ledger, latest = workspace._errors, run
    for attempt in range(1, MOST_AUTOMATIC_RETRIES + 1):
        job = next((each for each in ledger.jobs if each.number == ledger.numbers.get(latest)), None)
        if not job or not job.intermittent or latest.status != "completed":
            break
        if not resolves_by_itself(latest._origin.store.find("flows", job.flow_id)):
            break
        if not (due := [each for each in each_chosen(ledger, workspace._store, latest) if _is_due(each.failure)]):
            break
        latest = _run(workspace, due, Retry(records=len(due), attempt=attempt), None)
        run._retries += (latest,)
        run._trace.retries.append(latest._trace)
        workspace.last_run = run
    return run


def _is_due(failure: Failure) -> bool:
    passing = all(error.classification == INTERMITTENT for error in failure.errors)
    return passing and failure.can_retry and not failure.risk


def _run(workspace: "Workspace", chosen: list[Chosen], summary: Retry, responses: Any) -> Run:
    ledger, jobs = workspace._errors, list(dict.fromkeys(each.job for each in chosen))
    if len(flows := {job.flow_id: job.flow for job in jobs}) > 1:
        raise CeligoError(f"A retry runs one flow, and these errors are from several: {', '.join(flows.values())}.")
    store = workspace._store
    flow: Document = store.find("flows", jobs[0].flow_id)
    bound = Bindings(*resolved(flow, store), None, responses)
    bindings = [(job.data, job.responses | bound.values, job.key_field) for job in jobs]
    if any(_identities(each) != _identities(bindings[0]) for each in bindings):
        numbers = ", ".join(str(job.number) for job in jobs)
        raise CeligoError(
            f"These errors are from runs with different bindings ({numbers} in the run column of open_errors()). "
            "Retry one run's at a time, or give them all the same responses=."
        )
    data, responders, key = bindings[0]
    data, responders = bound.still_known(data), bound.still_known(responders)
    ids = {error.id for each in chosen for error in each.failure.errors}
    with ledger.lock:
        if ids & ledger.being_retried:
            raise CeligoError("These errors are being retried already.")
        ledger.being_retried |= ids
    try:
        reentry, occasion = Reentry(chosen, summary), jobs[-1].occasion
        return workspace._run(flow, workspace._shelf, data, responders, key=key, occasion=occasion, reentry=reentry)
    finally:
        with ledger.lock:
            ledger.being_retried -= ids


def _identities(bindings: tuple[Mapping[str, Any], Mapping[str, Any], str | None]) -> object:
    """A function is itself by equality, as each mention of a method is a new object; a table is by identity."""
    data, responses, key = bindings
    return {name: value if callable(value) else id(value) for name, value in data.items()}, responses, key
