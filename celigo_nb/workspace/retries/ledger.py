"""A workspace's open errors. They stay compressed, and hold nothing of the Run that raised them."""

import json
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count, islice
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from celigo_nb.errors import CeligoError
from celigo_nb.flows.plan.run_options import RunOptions
from celigo_nb.trace.storage.memory import StoredBytes
from celigo_nb.trace.tables import as_frame
from celigo_nb.workspace.retries.failures import Failure, OpenError
from celigo_nb.workspace.retries.fingerprints import FINGERPRINT, Fingerprints, KeyRule
from celigo_nb.workspace.retries.packs import Pack, packed
from celigo_nb.workspace.retries.shapes import FlowShape

_ROWS_PARSED_TOGETHER = 2000


class OpenErrorRow(NamedTuple):
    error_id: int
    flow: str
    run: int
    step: str
    stage: str
    source: str
    code: str
    message: str
    classification: str | None
    trace_key: str | None
    retry_data: Any
    needs_resend: bool
    location: str | None


@dataclass(eq=False)
class Delivery:
    """Records that one run delivered to one import."""

    run: int
    read_in: int
    """The run that read them from their source: another one, for a retry."""
    shape: FlowShape
    import_id: str
    key_rule: KeyRule
    keyed: bool
    """They have trace keys of their own."""
    kept: StoredBytes

    def fingerprints(self) -> Fingerprints:
        """In order."""
        return np.frombuffer(self.kept.read(), FINGERPRINT)


@dataclass(eq=False)
class Job:
    """What is kept of one run while it has open errors."""

    number: int
    shape: FlowShape
    flow: str
    key_rule: KeyRule
    data: dict[str, Any]
    responses: dict[str, Any]
    lineage: frozenset[int]
    """Its own number, and those of the runs that it retried."""
    run_options: RunOptions
    """Its fixed clock and delta windows, which a retry sees again."""
    packs: list[Pack]

    @property
    def intermittent(self) -> bool:
        return any(pack.intermittent for pack in self.packs)

    @property
    def has_keyless(self) -> bool:
        return any(pack.has_keyless for pack in self.packs)

    def repack(self, pack: Pack, failures: list[Failure]) -> None:
        at = self.packs.index(pack)
        self.packs = [*self.packs[:at], *packed(each for each in failures if each.errors), *self.packs[at + 1 :]]


class Ledger:
    def __init__(self) -> None:
        self.jobs: list[Job] = []
        self.deliveries: list[Delivery] = []
        self.error_ids, self.run_numbers = count(1), count(1)
        self.numbers: WeakKeyDictionary[object, int] = WeakKeyDictionary()
        """By Run."""
        self.lock = threading.RLock()
        """The explorer's questions can arrive on another thread while a cell runs."""
        self._being_retried: set[int] = set()

    @contextmanager
    def retrying(self, ids: set[int]) -> Iterator[None]:
        """A widget's thread and a cell must not both send the same records."""
        with self.lock:
            if ids & self._being_retried:
                raise CeligoError("These errors are being retried already.")
            self._being_retried |= ids
        try:
            yield
        finally:
            with self.lock:
                self._being_retried -= ids

    def close(self, job: Job, pack: Pack, closes: Callable[[Failure, OpenError], bool]) -> int:
        """Gives how many errors it closed. The caller has held the lock since it took `pack` from `job`."""
        failures, closed = pack.failures(), 0
        for failure in failures:
            left = [error for error in failure.errors if not closes(failure, error)]
            closed += len(failure.errors) - len(left)
            failure.errors = left
        if closed:
            job.repack(pack, failures)
            self.jobs = [each for each in self.jobs if each.packs]
        return closed

    def close_ids(self, ids: set[int]) -> int:
        with self.lock:
            closed = sum(
                self.close(job, pack, lambda _, error: error.id in ids)
                for job in self.jobs
                for pack in job.packs
                if pack.may_hold(ids)
            )
            self.keep_deliveries([])
            return closed

    def keep_deliveries(self, new: Iterable[Delivery]) -> None:
        """Adds these, and forgets those that no open error is old enough to repeat."""
        oldest: dict[str, int] = {}
        for job in self.jobs:
            for each in (job.shape.id, *job.shape.imports):
                oldest[each] = min(oldest.get(each, job.number), *job.lineage)
        self.deliveries = [
            delivery
            for delivery in (*self.deliveries, *new)
            if any(oldest[each] <= delivery.run for each in (delivery.shape.id, delivery.import_id) if each in oldest)
        ]

    def clear(self) -> None:
        with self.lock:
            self.jobs, self.deliveries = [], []

    def failures(self, flow_id: str | None) -> Iterator[tuple[Job, Failure]]:
        jobs = [job for job in self.jobs if flow_id in (None, job.shape.id)]
        return ((job, failure) for job in jobs for pack in job.packs for failure in pack.failures())


def open_errors_frame(failures: Iterable[tuple[Job, Failure, str | None]]) -> pd.DataFrame:
    """Each failure comes with the reason why a retry might write it twice, or None."""
    return as_frame(OpenErrorRow, _rows(failures)).astype({"needs_resend": bool})


def _rows(failures: Iterable[tuple[Job, Failure, str | None]]) -> Iterator[tuple[Any, ...]]:
    """As `OpenErrorRow`. They share their field names and repeated texts, which halves a large table."""
    errors = ((job, failure.step, error, risk) for job, failure, risk in failures for error in failure.errors)
    while some := list(islice(errors, _ROWS_PARSED_TOGETHER)):
        records = json.loads(f"[{','.join(error.data or 'null' for _, _, error, _ in some)}]")
        texts: dict[tuple[str, ...], tuple[str, ...]] = {}
        for (job, step, error, risk), record in zip(some, records, strict=True):
            said = step, error.stage, error.source, error.code, error.message
            rest = error.classification, error.key, record, bool(risk), error.location
            yield error.id, job.flow, job.number, *texts.setdefault(said, said), *rest
