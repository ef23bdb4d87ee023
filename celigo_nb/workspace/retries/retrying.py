"""Decides what a retry sends, and with which bindings."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from celigo_nb.data.bindings import Bindings
from celigo_nb.display.blocks import counted
from celigo_nb.errors import CeligoError
from celigo_nb.flows.documents.entries import step_ids
from celigo_nb.flows.documents.instances import resolved
from celigo_nb.flows.documents.model import Document
from celigo_nb.flows.documents.store import Store
from celigo_nb.flows.plan.run_options import RunOptions
from celigo_nb.trace.record_path import INTERMITTENT
from celigo_nb.workspace.retries.after_run import as_data, resolves_by_itself
from celigo_nb.workspace.retries.failures import Failure, FailureKind
from celigo_nb.workspace.retries.open_errors import OpenErrors
from celigo_nb.workspace.retries.risks import RiskCheck
from celigo_nb.workspace.retries.selection import ChosenFailure, each_chosen
from celigo_nb.workspace.run_state import RunState
from celigo_nb.workspace.starting import starts_still_in

MAX_AUTOMATIC_RETRIES = 4
MAX_KEYS_NAMED = 5
NO_RETRY_DATA = (
    "None of these errors has retry data: their source has skipRetries, or no whole record failed. "
    "Run the flow again, or resolve them."
)


class RetryPreview:
    """Counts the records that a retry can send safely, those that it might write twice, and those without data."""

    def __init__(self) -> None:
        self.safe: Counter[str] = Counter()
        """By step."""
        self.without_data = 0
        self.risky_ids: set[int] = set()
        """Error ids."""
        self._keys_by_risk: dict[str, list[str | None]] = {}

    def add(self, failure: Failure, risk: str | None) -> None:
        if not failure.can_retry:
            self.without_data += 1
        elif risk:
            self._keys_by_risk.setdefault(risk, []).append(failure.key)
            self.risky_ids.update(error.id for error in failure.errors)
        else:
            self.safe[failure.step] += 1

    def add_safe(self, counts: Mapping[FailureKind, int]) -> None:
        for kind, count in counts.items():
            if kind.can_retry:
                self.safe[kind.step] += count
            else:
                self.without_data += count

    @property
    def risky_count(self) -> int:
        return sum(map(len, self._keys_by_risk.values()))

    @property
    def risks(self) -> list[str]:
        """Which records a retry might write twice, in words."""
        return [f"{counted(len(keys), 'record')} {risk} ({_named(keys)})" for risk, keys in self._keys_by_risk.items()]


def _named(keys: list[str | None]) -> str:
    more = f" and {len(keys) - MAX_KEYS_NAMED:,} more" if len(keys) > MAX_KEYS_NAMED else ""
    return f"trace key{'s' * (len(keys) > 1)} {', '.join(map(str, keys[:MAX_KEYS_NAMED]))}{more}"


def with_retry_data(chosen: list[ChosenFailure]) -> list[ChosenFailure]:
    if not chosen:
        raise CeligoError("There is no open error to retry. See open_errors().")
    if not (able := [each for each in chosen if each.failure.can_retry]):
        raise CeligoError(NO_RETRY_DATA)
    return able


def checked_risks(check: RiskCheck, chosen: list[ChosenFailure], *, resend: bool) -> set[int]:
    """The ids of the errors whose records might be written twice. Without `resend`, any such refuses the retry."""
    preview, failures = RetryPreview(), [each[:2] for each in chosen]
    for _, failure, risk in check.risks(failures):
        preview.add(failure, risk)
    if not resend and (risks := preview.risks):
        raise CeligoError(
            f"A retry could write records twice: {'; '.join(risks)}. Nothing was retried. Pass resend=True to "
            "send them again, or retry only the rows of open_errors() where needs_resend is False."
        )
    if not resend and (repeated := check.repeated(failures)):
        raise CeligoError(
            f"A retry could write records twice: {counted(len(repeated), 'record')} failed in more than one of these "
            f"runs ({_named([each.key for each in repeated])}). Nothing was retried. Retry one run's errors at a "
            "time, or pass resend=True to send every copy."
        )
    return preview.risky_ids


def due_again(open_errors: OpenErrors, store: Store, check: RiskCheck, run: RunState) -> list[ChosenFailure]:
    """The run's intermittent errors that the platform would retry unasked."""
    job = next((each for each in open_errors.jobs if each.number == open_errors.numbers.get(run)), None)
    if not job or not job.intermittent or run.status != "completed":
        return []
    if not resolves_by_itself(run.origin.store.find("flows", job.shape.id)):
        return []
    due = [each for each in each_chosen(open_errors, store, run) if _is_due(each.failure)]
    failures = [each[:2] for each in due]
    unsafe = [failure for _, failure, risk in check.risks(failures) if risk] + check.repeated(failures)
    ids = {failure.errors[0].id for failure in unsafe}
    return [each for each in due if each.failure.errors[0].id not in ids]


def _is_due(failure: Failure) -> bool:
    passing = all(error.classification == INTERMITTENT for error in failure.errors)
    return passing and failure.can_retry


def shared_bindings(
    store: Store, chosen: list[ChosenFailure], lookups: Any, responses: Any
) -> tuple[Document, dict[str, Any], dict[str, Any], str | None, RunOptions]:
    """The flow, data, responders, key field and options of the runs that these errors are from."""
    jobs = list(dict.fromkeys(each.job for each in chosen))
    if len(flows := {job.shape.id: job.flow for job in jobs}) > 1:
        raise CeligoError(f"A retry runs one flow, and these errors are from several: {', '.join(flows.values())}.")
    flow: Document = store.find("flows", jobs[0].shape.id)
    bound = Bindings(*resolved(flow, store), None, responses)
    given = _lookups_in(lookups, *resolved(flow, store))
    bindings = [(job.data | given, job.responses | bound.values, job.key_rule.field) for job in jobs]
    if any(_identities(each) != _identities(bindings[0]) for each in bindings):
        numbers = ", ".join(str(job.number) for job in jobs)
        raise CeligoError(
            f"These errors are from runs with different bindings ({numbers} in the run column of open_errors()). "
            "Retry one run's at a time, or give them all the same responses= and data=, and any hooks=."
        )
    data, responders, key = bindings[0]
    options = jobs[-1].run_options
    if any(job.run_options.settings != options.settings for job in jobs):
        raise CeligoError("These errors are from runs with different settings=. Retry one run's at a time.")
    alike = all(job.run_options.starts == options.starts for job in jobs)
    options = replace(options, starts=starts_still_in(resolved(flow, store)[0], options.starts) if alike else {})
    return flow, bound.still_known(data), bound.still_known(responders), key, options


def _lookups_in(data: Any, flow: Document, store: Store) -> dict[str, Any]:
    values = Bindings(flow, store, data, None).values if isinstance(data, Mapping | None) else None
    if values is None or not values.keys().isdisjoint(step_ids(flow).sources):
        raise CeligoError('A retry reads no source. Its data binds lookups by name, as in {"customers": Lookup(...)}.')
    return as_data(values, store) | {key: value for key, value in values.items() if store.get("connections", key)}


def _identities(bindings: tuple[Mapping[str, Any], Mapping[str, Any], str | None]) -> object:
    """A function is itself by equality, as each mention of a method is a new object; a table is by identity."""
    data, responses, key = bindings
    return {name: value if callable(value) else id(value) for name, value in data.items()}, responses, key
