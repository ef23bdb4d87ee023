"""Decides whether retrying a failed record might write it twice, and says why."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from celigo_nb.errors import CeligoError
from celigo_nb.flows.documents.instances import resolved
from celigo_nb.flows.documents.model import Document
from celigo_nb.flows.documents.store import Store
from celigo_nb.flows.plan.model import Plan
from celigo_nb.trace.storage.key_index import are_among
from celigo_nb.workspace.retries.failures import Failure, FlowShape
from celigo_nb.workspace.retries.fingerprints import Fingerprints, KeyRule, as_array, is_group, of_content, of_key
from celigo_nb.workspace.retries.open_errors import Delivery, FailurePack, Job, OpenErrors, PulledJob

_BATCH_SIZE = 5000
_OWN_RISKS = {
    "written": 'already accepted by "{}"',
    "went on": 'already sent on from "{}"',
    "cut short": 'already sent from "{}" by a retry that was cut short',
}

Open = tuple[Job, Failure]


class RiskCheck:
    """Compares open errors with what has been delivered, under the flows as they are now. Make one per question."""

    def __init__(self, open_errors: OpenErrors, store: Store, planner: Callable[[Document, Job], Plan]) -> None:
        self._deliveries, self._store, self._planner = open_errors.deliveries, store, planner
        self._latest_run = max((each.run for each in self._deliveries), default=0)
        self._shapes: dict[Job, FlowShape] = {}
        self._read: Callable[[Delivery], Fingerprints] = cache(Delivery.fingerprints)

    def concerns(self, job: Job) -> bool:
        """False if no delivery can put one of the job's records at risk."""
        if self._latest_run < min(job.lineage):
            return False
        return self._latest_run > job.number or len(job.lineage) > 1 or self._shape_now(job) is not job.shape

    def may_risk(self, job: Job, pack: FailurePack) -> bool:
        """False if none of the pack's records can be at risk. It leaves the pack unopened."""
        return self.concerns(job) or pack.has_copies or any(kind.risk for kind in pack.kinds)

    def at_risk(self, job: Job, pack: FailurePack, failures: list[Failure]) -> list[bool]:
        """For each of the pack's failures, whether a retry might write it twice."""
        if not self.may_risk(job, pack):
            return [False] * len(failures)
        return [bool(risk) for _, _, risk in self.risks((job, each) for each in failures)]

    def risks(self, failures: Iterable[Open]) -> Iterator[tuple[Job, Failure, str | None]]:
        """Each with the reason why a retry might write it twice, or None."""
        rest = iter(failures)
        while batch := list(islice(rest, _BATCH_SIZE)):
            for (job, failure), delivery in zip(batch, self._deliveries_of(batch), strict=True):
                risk = None
                # A pulled record is there to be sent again and again.
                if delivery and not isinstance(job, PulledJob):
                    by = "its own run" if delivery.read_in == failure.read_in else "a later run or retry"
                    risk = f'already sent to "{self._store.name_or_id("imports", delivery.import_id)}" by {by}'
                elif own := failure.risk:
                    risk = _OWN_RISKS[own].format(failure.step)
                elif failure.copied_to and (both := self._reached_from(job, failure).intersection(failure.copied_to)):
                    risk = f'with another copy on its way to "{self._store.name_or_id("imports", min(both))}"'
                yield job, failure, risk

    def repeated(self, failures: list[Open]) -> list[Failure]:
        """Those that are in the list again from a later run, and on their way to the same import."""
        if len({failure.read_in for _, failure in failures}) < 2:
            return []
        known = [_fingerprints(job, failure, job.shape, job.key_rule, keyed=True) for job, failure in failures]
        latest: dict[tuple[bytes, str], int] = defaultdict(int)
        targets = [
            [(fingerprint, step) for fingerprint in fingerprints for step in self._reached_from(*each)]
            for each, fingerprints in zip(failures, known, strict=True)
        ]
        for (_, failure), own in zip(failures, targets, strict=True):
            latest.update((each, max(latest[each], failure.read_in)) for each in own)
        pairs = zip(failures, targets, strict=True)
        return [failure for (_, failure), own in pairs if any(latest[each] > failure.read_in for each in own)]

    def _reached_from(self, job: Job, failure: Failure) -> frozenset[str]:
        now = self._shape_now(job)
        return (now if failure.place in now.successors else job.shape).imports_ahead(failure.place)

    def _shape_now(self, job: Job) -> FlowShape:
        if job not in self._shapes:
            self._shapes[job] = job.shape
            # A flow that cannot be planned cannot be retried either, and the retry says why.
            with suppress(CeligoError):
                flow = self._store.find("flows", job.shape.id)
                if (document := resolved(flow, self._store)[0]) != job.shape.document:
                    self._shapes[job] = FlowShape(document, self._planner(flow, job))
        return self._shapes[job]

    def _deliveries_of(self, batch: list[Open]) -> list[Delivery | None]:
        """For each failure, a delivery of its record to an import that a retry would lead it to."""
        found: list[Delivery | None] = [None] * len(batch)
        if not any(map(self.concerns, {job for job, _ in batch})):
            return found
        read_in = np.array([failure.read_in for _, failure in batch])

        @cache
        def leads_to(step: str) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
            """Whether a retry can get there, and whether the record is sure not to have been there in its own run."""
            now = [step in self._reached_from(job, failure) and failure.can_retry for job, failure in batch]
            new = [step in job.shape.imports_ahead(failure.place) and not failure.sent_before for job, failure in batch]
            return np.array(now), np.array(new)

        @cache
        def known_by(flow: FlowShape, rule: KeyRule, keyed: bool) -> tuple[NDArray[np.int64], Fingerprints]:
            lists = [_fingerprints(job, failure, flow, rule, keyed=keyed) for job, failure in batch]
            owners = np.repeat(np.arange(len(batch)), list(map(len, lists)))
            return owners, as_array(each for own in lists for each in own)

        for delivery in self._deliveries:
            now, new = leads_to(delivery.import_id)
            # What the same run sent further on is another record, however alike, or a copy that the flow makes.
            exposed = now & (read_in <= delivery.run) & ((read_in != delivery.read_in) | ~new)
            if exposed.any():
                owners, fingerprints = known_by(delivery.shape, delivery.key_rule, delivery.keyed)
                matches = owners[are_among(fingerprints, self._read(delivery))]
                for at in matches[exposed[matches]].tolist():
                    found[at] = found[at] or delivery
        return found


def _fingerprints(job: Job, failure: Failure, flow: FlowShape, rule: KeyRule, *, keyed: bool) -> list[bytes]:
    """The fingerprints to look for among the records that `flow` delivered under `rule`. `keyed`: those have keys."""
    same_flow, found = job.shape.id == flow.id, []
    # Keys from unrelated sources can be equal by chance.
    if same_flow or job.shape.sources & flow.sources:
        found += [job.key_rule.of_key(failure.key)] * failure.own_key + rule.of_keys_in(failure.edited)
        if rule != job.key_rule or is_group(failure.origin):
            found += rule.of_keys_in(failure.origin)
    if same_flow and rule == job.key_rule and failure.keyed and keyed:
        return found + (of_content(failure.origin) if rule.derived and failure.origin else [])
    children = [of_key(error.key, "child") for error in failure.errors if same_flow and error.key != failure.key]
    texts = {failure.origin, failure.payload, failure.parent, *(error.data for error in failure.errors)}
    return found + children + [each for text in texts if text for each in of_content(text)]
