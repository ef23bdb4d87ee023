"""Closes the older errors of records that a run has brought to a success or an error at the same step."""

from collections import Counter, defaultdict
from functools import cached_property, partial
from itertools import compress

import numpy as np

from celigo_nb.data.columns import hashes_of
from celigo_nb.flows.plan.model import Step
from celigo_nb.trace.storage.key_index import Hashes
from celigo_nb.workspace.retries.failures import Failure, OpenError, StepRef, step_refs
from celigo_nb.workspace.retries.fingerprints import Fingerprints, as_array, of_content
from celigo_nb.workspace.retries.identities import Identities
from celigo_nb.workspace.retries.open_errors import FailurePack, Job, OpenErrors


class _Decided:
    """The records that a run decided at one step."""

    def __init__(self, records: Identities, step: Step) -> None:
        self._records, self._result = records, records.progress.result_at(step)

    @cached_property
    def keys(self) -> set[str | None]:
        records = self._records
        return set(compress(records.progress.keys, (self._result.decided & records.has_own_key).tolist()))

    @cached_property
    def origins(self) -> Counter[bytes]:
        """Of those decided as a whole: a record says nothing of its children that were left out."""
        records, progress = self._records, self._records.progress
        whole = progress.by_parent(self._result.decided) & ~progress.by_parent(self._result.skipped)
        whole[[record_id for record_id, failure in records.retried.items() if failure.parent]] = False
        return Counter(of_content(text)[0] for text in map(records.origin, np.flatnonzero(whole).tolist()) if text)

    @cached_property
    def key_hashes(self) -> Hashes:
        return np.sort(hashes_of(self.keys))

    @cached_property
    def ordered_origins(self) -> Fingerprints:
        return np.sort(as_array(self.origins))

    def may_close(self, pack: FailurePack, *, by_content: bool) -> bool:
        """A quick test that leaves the pack unopened."""
        return pack.may_have_key(self.key_hashes) or (by_content and pack.has_origin(self.ordered_origins))


def resolve_matching(open_errors: OpenErrors, records: Identities, jobs: list[Job]) -> None:
    plan = records.progress.trace.plan
    steps = dict(zip(step_refs(plan), plan.steps, strict=True))
    places = {place for job in jobs for pack in job.packs for place in pack.places} & steps.keys()
    decided = {place: _Decided(records, steps[place]) for place in places}
    closed: dict[tuple[int, StepRef, bytes], set[tuple[int, int]]] = defaultdict(set)

    def keys_suffice(job: Job) -> bool:
        return job.key_rule == records.rule and not records.rule.derived

    def is_matched(job: Job, failure: Failure, error: OpenError) -> bool:
        if (step := decided.get(failure.place)) is None:
            return False
        if job.key_rule.field == plan.key_field and failure.has_own_key(error) and error.key in step.keys:
            return True
        if failure.origin is None or (failure.own_key and keys_suffice(job)):
            return False
        # Of two equal records that failed, one that comes again closes the errors of one.
        origin, record = of_content(failure.origin)[0], (job.number, failure.record)
        if not step.origins[origin]:
            return False
        if len(alike := closed[failure.read_in, failure.place, origin]) < step.origins[origin]:
            alike.add(record)
        return record in alike

    def closes(job: Job, failure: Failure, error: OpenError) -> bool:
        if not is_matched(job, failure, error):
            return False
        step = steps[failure.place]
        if step.id in job.responses and step.answer != "binding":
            unanswered.add(failure.place)
        return True

    unanswered: set[StepRef] = set()
    for job in jobs:
        for pack in job.packs:
            by_content = pack.has_keyless or not keys_suffice(job)
            if any(decided[place].may_close(pack, by_content=by_content) for place in pack.places & places):
                open_errors.close(job, pack, partial(closes, job))
    for place in sorted(unanswered):
        plan.note_once(plan.steps.index(steps[place]), "resolved-without-responder")
