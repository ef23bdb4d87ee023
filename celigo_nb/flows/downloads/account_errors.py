"""Reads a flow's open errors from an account, each with the record that failed."""

import json
import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Any, NamedTuple
from urllib.parse import quote

from celigo_nb.errors import CeligoError
from celigo_nb.flows.downloads.api_client import ApiClient, UnavailableError


class AccountError(NamedTuple):
    """One open error, as the account tells it. A field that it left out is empty."""

    id: str
    step_id: str
    source: str
    code: str
    message: str
    classification: str
    trace_key: str
    retry_key: str
    job_id: str
    occurred_at: str
    stage: str = ""
    record: Any = None
    no_record: str = "The account keeps none."
    """Why it has no record. Empty if it has one."""

    @property
    def from_hook(self) -> bool:
        return self.source.endswith("_hook")

    @property
    def batch(self) -> tuple[str, ...]:
        """The same for errors whose records may have failed together, as one page."""
        return self.step_id, self.job_id, self.source, self.message


@dataclass
class ErrorReader:
    """Keeps what it has read, so that an interrupt does not lose it."""

    client: ApiClient
    flow_id: str
    errors: list[AccountError] = field(default_factory=list)
    totals: dict[str, int] = field(default_factory=dict)
    """By step id: how many are open in the account."""
    finished: bool = False
    unread: dict[str, str] = field(default_factory=dict)
    """By step id: why the account did not give its errors."""
    capped: set[str] = field(default_factory=set)
    """The ids of the steps that have more errors than were taken."""

    def has_all_of(self, step_id: str) -> bool:
        return self.finished and step_id not in self.capped and step_id not in self.unread

    def read(self, limit: int, progress: Callable[[int, int], None]) -> None:
        """Takes `limit` errors at most. Steps share it, so that one with very many does not hide the others."""
        self.totals = self._counts()
        steps = sorted(self.totals, key=self.totals.__getitem__)
        for number, step_id in enumerate(steps):
            share = math.ceil((limit - len(self.errors)) / (len(steps) - number))
            records: dict[str, dict[str, Any]] = {}
            for error in self._listed(step_id, share):
                if error.retry_key and error.retry_key not in records:
                    records[error.retry_key] = self._retry_data(error)
                self.errors.append(error._replace(**records.get(error.retry_key, {})))
                progress(len(self.errors), min(limit, sum(self.totals.values())))
        self.finished = True

    def _path(self, *parts: str) -> str:
        return "/v1/flows/" + "/".join(quote(each, safe="", errors="replace") for each in (self.flow_id, *parts))

    def _counts(self) -> dict[str, int]:
        counts = {}
        for entry in self.client.entries(self._path("errors"), "flowErrors"):
            step_id, count = _text(entry.get("_expOrImpId")), entry.get("numError")
            if not step_id:
                raise CeligoError(f"GET {self._path('errors')} gave a count of errors without its step.")
            if count != 0:
                counts[step_id] = count if isinstance(count, int) else 0
        return counts

    def _listed(self, step_id: str, most: int) -> Iterator[AccountError]:
        listed: dict[str, AccountError] = {}
        try:
            for entry in self.client.entries(self._path(step_id, "errors"), "errors"):
                error = _error_in(entry, step_id)
                if len(listed) == most and error.id not in listed:
                    self.capped.add(step_id)
                    break
                listed[error.id] = error
        except UnavailableError as refusal:
            self.unread[step_id] = str(refusal)
        if step_id in self.capped or step_id in self.unread:
            self.totals[step_id] = max(self.totals[step_id], len(listed) + 1)
        else:
            self.totals[step_id] = len(listed)
        return iter(listed.values())

    def _retry_data(self, error: AccountError) -> dict[str, Any]:
        """The fields of an `AccountError` that come with its record."""
        try:
            body = self.client.get(self._path(error.step_id, error.retry_key, "data"))
        except UnavailableError:
            return {"no_record": "The account did not give it: it was purged, or the token may not read it."}
        record = body.get("data") if isinstance(body, dict) else None
        if not isinstance(record, dict | list):
            return {"no_record": "What the account keeps is no record."}
        return {"record": record, "stage": _text(body.get("stage")), "no_record": ""}


def _error_in(entry: dict[str, Any], step_id: str) -> AccountError:
    return AccountError(
        id=_text(entry.get("errorId")) or sha256(json.dumps(entry, sort_keys=True).encode()).hexdigest()[:16],
        step_id=step_id,
        source=_text(entry.get("source")),
        code=_text(entry.get("code")),
        message=_unquoted(_text(entry.get("message"))),
        classification=_text(entry.get("classification")),
        trace_key=_text(entry.get("traceKey")),
        retry_key=_text(entry.get("retryDataKey")),
        job_id=_text(entry.get("_flowJobId")),
        occurred_at=_text(entry.get("occurredAt")),
    )


def _text(value: Any) -> str:
    return "" if value is None else value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _unquoted(message: str) -> str:
    """The platform encodes some messages as JSON twice."""
    with suppress(ValueError):
        return str(json.loads(message)) if message.startswith('"') else message
    return message
