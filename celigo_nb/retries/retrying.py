"""Decides what a retry sends, and with which bindings."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from celigo_nb.data.bindings import Bindings
from celigo_nb.documents.instances import resolved
from celigo_nb.documents.model import Document
from celigo_nb.documents.store import Store
from celigo_nb.errors import CeligoError
from celigo_nb.plan.model import Retry
from celigo_nb.plan.occasion import Occasion
from celigo_nb.retries.failures import INTERMITTENT, Failure, Kind
from celigo_nb.retries.intake import resolves_by_itself
from celigo_nb.retries.ledger import Ledger
from celigo_nb.retries.selection import Chosen, each_chosen
from celigo_nb.run import Run
from celigo_nb.views.blocks import counted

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


def checked_retry(chosen: list[Chosen], *, resend: bool) -> tuple[list[Chosen], Retry]:
    """Those that have retry data."""
    if not chosen:
        raise CeligoError("There is no open error to retry. See open_errors().")
    prospect = Prospect((each.failure.kind, 1) for each in chosen)
    able = [each for each in chosen if each.failure.can_retry]
    if not resend and (risks := prospect.risks):
        raise CeligoError(
            f"A retry could write records twice: {'; '.join(risks)}. Nothing was retried. Pass resend=True to "
            "send them again, or retry only the rows of open_errors() where needs_resend is False."
        )
    return able, Retry(records=len(able), without_data=prospect.without_data)


def due_again(ledger: Ledger, store: Store, run: Run) -> list[Chosen]:
    """The run's intermittent errors that the platform would retry unasked."""
    job = next((each for each in ledger.jobs if each.number == ledger.numbers.get(run)), None)
    if not job or not job.intermittent or run.status != "completed":
        return []
    if not resolves_by_itself(run._origin.store.find("flows", job.flow_id)):
        return []
    return [each for each in each_chosen(ledger, store, run) if _is_due(each.failure)]


def _is_due(failure: Failure) -> bool:
    passing = all(error.classification == INTERMITTENT for error in failure.errors)
    return passing and failure.can_retry and not failure.risk


def shared_bindings(
    store: Store, chosen: list[Chosen], responses: Any
) -> tuple[Document, dict[str, Any], dict[str, Any], str | None, Occasion]:
    """The flow, data, responders, key field and occasion of the runs that these errors are from."""
    jobs = list(dict.fromkeys(each.job for each in chosen))
    if len(flows := {job.flow_id: job.flow for job in jobs}) > 1:
        raise CeligoError(f"A retry runs one flow, and these errors are from several: {', '.join(flows.values())}.")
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
    return flow, bound.still_known(data), bound.still_known(responders), key, jobs[-1].occasion


def _identities(bindings: tuple[Mapping[str, Any], Mapping[str, Any], str | None]) -> object:
    """A function is itself by equality, as each mention of a method is a new object; a table is by identity."""
    data, responses, key = bindings
    return {name: value if callable(value) else id(value) for name, value in data.items()}, responses, key
