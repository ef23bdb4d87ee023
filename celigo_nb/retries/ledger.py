"""A workspace's open errors. They stay compressed, and hold nothing of the Run that raised them."""

import json
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import count
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import msgspec
import pandas as pd
import zstandard

from celigo_nb.plan.occasion import Occasion
from celigo_nb.results.tables import as_frame
from celigo_nb.retries.failures import INTERMITTENT, Failure, OpenError, Place

_FAILURES_IN_A_PACK = 2000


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
    places: set[Place] = field(default_factory=set)
    intermittent: bool = False
    packs: list[bytes] = field(default_factory=list)

    def failures(self) -> Iterator[Failure]:
        for pack in self.packs:
            yield from msgspec.convert(json.loads(zstandard.decompress(pack)), list[Failure])

    def hold(self, failures: list[Failure]) -> None:
        starts = range(0, len(failures), _FAILURES_IN_A_PACK)
        # msgspec's own JSON refuses half of a character, which an exception's message can hold.
        texts = (json.dumps(msgspec.to_builtins(failures[at : at + _FAILURES_IN_A_PACK])) for at in starts)
        # Each is copied, because zstandard's result keeps the room that the worst case would need.
        self.packs = [bytes(memoryview(zstandard.compress(text.encode(), 1))) for text in texts]
        self.places = {failure.place for failure in failures}
        self.intermittent = any(error.classification == INTERMITTENT for each in failures for error in each.errors)


class Ledger:
    def __init__(self) -> None:
        self.jobs: list[Job] = []
        self.error_ids, self.run_numbers = count(1), count(1)
        self.numbers: WeakKeyDictionary[object, int] = WeakKeyDictionary()
        """By Run."""
        self.lock = threading.RLock()
        """The explorer's questions can arrive on another thread while a cell runs."""
        self.being_retried: set[int] = set()

    def close(self, job: Job, closes: Callable[[Failure, OpenError], bool]) -> int:
        """Gives how many errors it closed."""
        with self.lock:
            failures, closed = list(job.failures()), 0
            for failure in failures:
                left = [error for error in failure.errors if not closes(failure, error)]
                closed += len(failure.errors) - len(left)
                failure.errors = left
            job.hold([failure for failure in failures if failure.errors])
            self.jobs = [each for each in self.jobs if each.packs]
            return closed

    def frame(self, flow_id: str | None) -> pd.DataFrame:
        rows = (
            OpenErrorRow(
                *(error.id, job.flow, job.number, failure.step, error.stage, error.source, error.code, error.message),
                *(error.classification, error.key, json.loads(error.data or "null"), bool(error.risk), error.location),
            )
            for job in self.jobs
            if flow_id in (None, job.flow_id)
            for failure in job.failures()
            for error in failure.errors
        )
        return as_frame(OpenErrorRow, rows).astype({"needs_resend": bool})
