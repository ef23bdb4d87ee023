"""A workspace's open errors. They stay compressed, and hold nothing of the Run that raised them."""

import json
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import pandas as pd

from celigo_nb.errors import CeligoError
from celigo_nb.plan.occasion import Occasion
from celigo_nb.results.tables import as_frame
from celigo_nb.retries.failures import Failure, OpenError
from celigo_nb.retries.packs import Pack, packed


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
class Job:
    """What is kept of one run while it has open errors."""

    number: int
    flow_id: str
    flow: str
    key_field: str | None
    data: dict[str, Any]
    responses: dict[str, Any]
    lineage: frozenset[int]
    """Its own number, and those of the runs that it retried."""
    occasion: Occasion
    """Its fixed clock and delta windows, which a retry sees again."""
    packs: list[Pack]

    @property
    def intermittent(self) -> bool:
        return any(pack.intermittent for pack in self.packs)

    def repack(self, pack: Pack, failures: list[Failure]) -> None:
        at = self.packs.index(pack)
        self.packs = [*self.packs[:at], *packed(each for each in failures if each.errors), *self.packs[at + 1 :]]


class Ledger:
    def __init__(self) -> None:
        self.jobs: list[Job] = []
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
            return sum(
                self.close(job, pack, lambda _, error: error.id in ids)
                for job in self.jobs
                for pack in job.packs
                if pack.may_hold(ids)
            )

    def frame(self, flow_id: str | None) -> pd.DataFrame:
        jobs = [job for job in self.jobs if flow_id in (None, job.flow_id)]
        rows = (row for job in jobs for pack in job.packs for row in _rows(job, pack))
        return as_frame(OpenErrorRow, rows).astype({"needs_resend": bool})


def _rows(job: Job, pack: Pack) -> Iterator[tuple[Any, ...]]:
    """As `OpenErrorRow`. They share their field names and repeated texts, which halves a large table."""
    errors = [(failure.step, error) for failure in pack.failures() for error in failure.errors]
    records = json.loads(f"[{','.join(error.data or 'null' for _, error in errors)}]")
    texts: dict[tuple[str, ...], tuple[str, ...]] = {}
    for (step, error), record in zip(errors, records, strict=True):
        said = step, error.stage, error.source, error.code, error.message
        rest = error.classification, error.key, record, bool(error.risk), error.location
        yield error.id, job.flow, job.number, *texts.setdefault(said, said), *rest
