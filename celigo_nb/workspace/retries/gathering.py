"""Packs a run's failures as its segments arrive, on the core that would otherwise wait for the engine."""

from array import array
from collections import defaultdict

from celigo_nb.flows.plan.model import Plan, Route
from celigo_nb.trace.storage.details import Details
from celigo_nb.trace.storage.segment import Segment
from celigo_nb.trace.trace import Trace
from celigo_nb.workspace.retries.failures import Failure, FailureReader, StepRef
from celigo_nb.workspace.retries.fingerprints import KeyRule
from celigo_nb.workspace.retries.identities import Identities
from celigo_nb.workspace.retries.open_errors import OWN_RUN, PACK_SIZE, FailurePack
from celigo_nb.workspace.retries.versions import Versions


class Gathering:
    """A run gets its number, and its errors their ids, only as it ends: see `FailurePack.number`."""

    def __init__(self, plan: Plan) -> None:
        self._plan, self._rule = plan, KeyRule.of(plan)
        self.versions = Versions(plan)
        self._reader = FailureReader(plan)
        self._retry: Identities | None = None
        self._arrived: list[Segment] = []
        self._parts_read = 0
        self._unpacked: list[Failure] = []
        self._forks = any(isinstance(stage, Route) and stage.all_matching for _, stage in plan.slots())
        self._failed_at: dict[StepRef, set[int]] = defaultdict(set)
        """Record ids, kept only if a router makes copies."""
        self.packs: list[FailurePack] = []
        self.retriable = array("q")
        """The ids of the failed records that can be retried."""

    def arrived(self, segment: Segment, details: Details) -> None:
        """A run costs nothing here until a record fails. A retry waits for its end, which tells what it took in."""
        self._arrived.append(segment)
        if not self._plan.retry and (self._parts_read or details.failures):
            self.versions.read_on(self._arrived)
            self._read(self._arrived[self._parts_read : -1])
            self._take(self._reader.read(segment, details))
            self._parts_read += 1

    def finish(self, trace: Trace, records: Identities) -> None:
        """`versions` has read the whole trace by now."""
        if self._plan.retry:
            self._retry, self._rule = records, records.rule
        if trace.total("failed"):
            self._read(trace.segments[self._parts_read :])
        self._take(self._reader.rest(trace.source_failure), at_least=1)

    def _read(self, segments: list[Segment]) -> None:
        for segment in segments:
            self._take(self._reader.read(segment, segment.opened_details()))
            self._parts_read += 1

    def _take(self, failures: list[Failure], at_least: int = PACK_SIZE) -> None:
        self._identify(failures)
        if self._forks and failures:
            self._note_copies(failures)
        self._unpacked += failures
        while len(self._unpacked) >= at_least:
            self.packs.append(FailurePack(self._unpacked[:PACK_SIZE]))
            del self._unpacked[:PACK_SIZE]

    def _note_copies(self, failures: list[Failure]) -> None:
        """A record can fail on several branches, and an edit of the flow can then lead one into another."""
        for record, place in self._reader.waiting():
            self._failed_at[place].add(int(self.versions.parent[record]))
        for each in failures:
            self._failed_at[each.place].add(each.record)
        ahead = self._reader.routes.imports_ahead
        for place, records in self._failed_at.items():
            for each in failures:
                if each.place != place and each.record >= 0 and each.record in records:
                    # Where branches meet, the flow itself sends both copies.
                    each.note_copy(ahead(place) - ahead(each.place))

    def _identify(self, failures: list[Failure]) -> None:
        """Fills in what the failures are known by."""
        versions, retry, is_own_key = self.versions, self._retry, self._rule.is_own_key
        of_records = [each for each in failures if each.record >= 0]
        for step in versions.refusing_steps:
            own = [each for each in of_records if each.step == step and each.can_retry]
            for each, sent in zip(own, versions.refused_versions(step, [each.record for each in own]), strict=True):
                each.payload = sent
        parents = versions.parent[[each.record for each in of_records]].tolist()
        for each, parent, origin in zip(of_records, parents, versions.first_versions(parents), strict=True):
            each.record, each.origin = parent, origin
        for each in failures:
            each.read_in, data = OWN_RUN, each.errors[0].data
            if retry:
                retry.carry_over(each)
            each.origin = each.origin or data
            each.own_key = is_own_key(each.key, each.origin)
            if each.can_retry:
                self.retriable.append(each.record)
            else:
                each.origin = None
            if each.payload and each.payload in (each.origin, data):
                each.payload = None
