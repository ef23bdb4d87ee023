"""A workspace's open errors. They stay compressed, and keep nothing else of the run that raised them alive."""

import json
import threading
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count, islice
from typing import TYPE_CHECKING, Any, NamedTuple
from weakref import WeakKeyDictionary

import msgspec
import numpy as np
import pandas as pd

from celigo_nb.collector import collector_paused
from celigo_nb.data.columns import hashes_of
from celigo_nb.data.encode import dump_json, parse_each, parse_json
from celigo_nb.errors import CeligoError
from celigo_nb.flows.plan.run_options import RunOptions
from celigo_nb.trace.record_path import INTERMITTENT
from celigo_nb.trace.storage.key_index import Hashes, are_among
from celigo_nb.trace.storage.memory import StoredBytes
from celigo_nb.trace.tables import Columns, joined_frame, shared, without_unused_links
from celigo_nb.workspace.retries.failures import Failure, FailureKind, FlowShape, OpenError
from celigo_nb.workspace.retries.fingerprints import FINGERPRINT, Fingerprints, KeyRule, of_content

if TYPE_CHECKING:
    # Only a pull pays for importing httpx.
    from celigo_nb.flows.downloads.account_errors import AccountError

PACK_SIZE = 500
OWN_RUN = 0
"""In place of the number of a run that has not ended."""
_decoder = msgspec.msgpack.Decoder(list[Failure])


class FailurePack:
    """Failures, compressed together. It keeps a summary, so that most questions need not decompress it."""

    def __init__(self, failures: list[Failure]) -> None:
        errors = [error for failure in failures for error in failure.errors]
        self.places = {failure.place for failure in failures}
        kinds = Counter([(each.step, each.can_retry, each.risk) for each in failures])
        self.kinds = {FailureKind(*kind): number for kind, number in kinds.items()}
        self.error_count = len(errors)
        self.intermittent = INTERMITTENT in [error.classification for error in errors]
        self.has_keyless = any(each.origin is not None and not each.keyed for each in failures)
        self.has_copies = any(each.copied_to for each in failures)
        ids = [each.id for each in errors]
        self._ids = range(min(ids), max(ids) + 1)
        self._numbering: tuple[int, int] | None = None
        keys = [each.key for each in errors] + [each.key for each in failures if each.key != each.errors[0].key]
        self._keys = StoredBytes(hashes_of(keys).tobytes())
        try:
            self._failures, self._is_json = StoredBytes.compressed(msgspec.msgpack.encode(failures)), False
        except UnicodeEncodeError:
            # MessagePack is spared escaping the records, but cannot hold half of a character.
            self._failures, self._is_json = StoredBytes.compressed(dump_json(failures)), True

    def __len__(self) -> int:
        """In bytes."""
        return len(self._keys) + len(self._failures)

    @property
    def steps(self) -> set[str]:
        return {kind.step for kind in self.kinds}

    def number(self, first_id: int, run: int) -> None:
        """For a pack that was made during a run, whose errors were counted from 0."""
        self._numbering, self._ids = (first_id, run), range(first_id + self._ids.start, first_id + self._ids.stop)

    def failures(self) -> list[Failure]:
        data = self._failures.decompressed()
        failures = msgspec.convert(parse_json(data), list[Failure]) if self._is_json else _decoder.decode(data)
        if self._numbering:
            first_id, run = self._numbering
            for failure in failures:
                if failure.read_in == OWN_RUN:
                    failure.read_in = run
                for error in failure.errors:
                    error.id += first_id
        return failures

    def may_hold(self, ids: set[int]) -> bool:
        return not ids.isdisjoint(self._ids)

    def may_have_key(self, ordered: Hashes) -> bool:
        """Different keys can share a hash, so the caller still has to compare the keys themselves."""
        return bool(are_among(np.frombuffer(self._keys.read(), np.int64), ordered).any())

    def has_origin(self, ordered: Fingerprints) -> bool:
        return bool(are_among(np.frombuffer(self._origins.read(), FINGERPRINT), ordered).any())

    @cached_property
    def _origins(self) -> StoredBytes:
        return StoredBytes(b"".join(of_content(each.origin)[0] for each in self.failures() if each.origin))


def packed(failures: Iterable[Failure]) -> Iterator[FailurePack]:
    rest = iter(failures)
    while some := list(islice(rest, PACK_SIZE)):
        yield FailurePack(some)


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
    export_data_uri: str | None
    import_data_uri: str | None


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
    """Its fixed clock, delta windows and settings, which a retry sees again."""
    packs: list[FailurePack]
    private: bool = field(default=False, kw_only=True)
    """Its run read private records, so they are private in a retry too."""

    @property
    def intermittent(self) -> bool:
        return any(pack.intermittent for pack in self.packs)

    @property
    def has_keyless(self) -> bool:
        return any(pack.has_keyless for pack in self.packs)

    def repack(self, pack: FailurePack, failures: list[Failure]) -> None:
        at = self.packs.index(pack)
        self.packs = [*self.packs[:at], *packed(each for each in failures if each.errors), *self.packs[at + 1 :]]


@dataclass(eq=False)
class PulledJob(Job):
    """The errors of one flow that were pulled from an account. Its bindings are those of its latest retry."""

    details: "dict[int, AccountError]"
    """By error id, without their records."""
    reproduced: dict[int, str]
    """By error id: the message that it last reproduced with."""

    def private_values(self) -> list[Any]:
        """The trace keys and the records."""
        failures = (failure for pack in self.packs for failure in pack.failures())
        return [[each.key, json.loads(each.origin or "null")] for each in failures]


class OpenErrors:
    """The runs that have open errors, and what has been delivered since they ran."""

    def __init__(self) -> None:
        self.jobs: list[Job] = []
        self.pulled: dict[str, PulledJob] = {}
        """By flow id. They stand apart from `jobs`, as nothing that runs here closes them in the account."""
        self.deliveries: list[Delivery] = []
        self.error_ids, self.run_numbers = count(1), count(1)
        self.numbers: WeakKeyDictionary[object, int] = WeakKeyDictionary()
        """The number of each `RunState`, as the `run` column of `open_errors()` shows it."""
        self.lock = threading.RLock()
        """The explorer's questions can arrive on another thread while a cell runs."""
        self._being_retried: set[int] = set()

    @property
    def all_jobs(self) -> list[Job]:
        return [*self.jobs, *(job for job in self.pulled.values() if job.packs)]

    def numbered(self, packs: list[FailurePack], run: int) -> list[FailurePack]:
        """Gives the errors of a run that has ended their ids. The caller holds the lock."""
        first_id = next(self.error_ids)
        self.error_ids = count(first_id + sum(pack.error_count for pack in packs))
        for pack in packs:
            pack.number(first_id, run)
        return packs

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

    def close(self, job: Job, pack: FailurePack, closes: Callable[[Failure, OpenError], bool]) -> int:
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
                for job in self.all_jobs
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
            self.jobs, self.pulled, self.deliveries = [], {}, []

    def packs(self, flow_id: str | None) -> list[tuple[Job, FailurePack]]:
        return [(job, pack) for job in self.all_jobs if flow_id in (None, job.shape.id) for pack in job.packs]


AtRisk = Callable[[Job, FailurePack, list[Failure]], list[bool]]
"""For each of a pack's failures, whether a retry might write it twice."""


@collector_paused()
def open_errors_frame(packs: list[tuple[Job, FailurePack]], at_risk: AtRisk) -> pd.DataFrame:
    errors = joined_frame(OpenErrorRow, (_columns(job, pack, at_risk) for job, pack in packs))
    errors["needs_resend"] = errors["needs_resend"].astype(bool)
    return without_unused_links(errors)


def _columns(job: Job, pack: FailurePack, at_risk: AtRisk) -> Columns:
    failures = pack.failures()
    errors = [error for failure in failures for error in failure.errors]
    risks = zip(failures, at_risk(job, pack, failures), strict=True)
    return {
        "error_id": [error.id for error in errors],
        "flow": [job.flow] * len(errors),
        "run": [job.number] * len(errors),
        "step": shared([failure.step for failure in failures for _ in failure.errors]),
        "stage": shared([error.stage for error in errors]),
        "source": shared([error.source for error in errors]),
        "code": shared([error.code for error in errors]),
        "message": shared([error.message for error in errors]),
        "classification": [error.classification for error in errors],
        "trace_key": [error.key for error in errors],
        "retry_data": parse_each([error.data for error in errors]),
        "needs_resend": [risk for failure, risk in risks for _ in failure.errors],
        "location": [error.location for error in errors],
        "export_data_uri": [error.export_link for error in errors],
        "import_data_uri": [error.import_link for error in errors],
    }
