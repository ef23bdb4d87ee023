"""How to recognise a run's records in another run: by their trace keys, or by their content as it was read."""

from functools import cached_property

import numpy as np

from celigo_nb.flows.plan.model import Group
from celigo_nb.workspace.retries.failures import Failure
from celigo_nb.workspace.retries.fingerprints import KeyRule, is_group, looks_made_up
from celigo_nb.workspace.retries.progress import Progress
from celigo_nb.workspace.retries.retry_input import RetryInput
from celigo_nb.workspace.retries.versions import Mask


class Identities:
    """A retried record keeps the identity that it had in the run that read it."""

    def __init__(self, progress: Progress, number: int, retry_input: RetryInput | None) -> None:
        self.progress, self.number = progress, number
        chosen = retry_input.in_order if retry_input else []
        self._resent = retry_input.resent if retry_input else set()
        self.rule = chosen[0].job.key_rule if chosen else KeyRule.of(progress.trace.plan)
        self.retried = dict(zip(progress.admitted(), (each.failure for each in chosen), strict=False)) if chosen else {}
        """By id. A retry that was cut short may not have admitted them all."""
        self.first_run = min((each.failure.read_in for each in chosen), default=number)
        """The run that read the records which are not in `retried`, or what a hook made them from."""

    def origin(self, record_id: int) -> str | None:
        """The record's JSON text as its source gave it."""
        earlier = self.retried.get(record_id)
        return earlier.origin if earlier else self.progress.first_version(record_id)

    @cached_property
    def has_own_key(self) -> Mask:
        keys, parents = self.progress.keys, self.progress.parent
        own = np.ones(len(keys), bool)
        for record_id, key in enumerate(keys):
            if key is None or (looks_made_up(key) and parents[record_id] == record_id):
                own[record_id] = self.rule.is_own_key(key, self.origin(record_id))
        return own

    @cached_property
    def keyed(self) -> Mask:
        """The records whose key alone tells them from others. A group's key is only that of its first row."""
        keyed = self.has_own_key.copy()
        if self.retried or any(isinstance(stage, Group) for _, stage in self.progress.trace.slots):
            keyed[[each for each in range(len(keyed)) if is_group(self.origin(each))]] = False
        return keyed

    def carry_over(self, failure: Failure) -> None:
        """Gives a failure of a retry what its record was known by before."""
        failure.read_in = self.first_run
        if earlier := self.retried.get(failure.record):
            failure.origin, failure.read_in, failure.edited = earlier.origin, earlier.read_in, earlier.edited
            # A retry of the whole record would also send the children that had succeeded.
            now_whole = bool(earlier.parent) and earlier.place == failure.place and failure.is_whole
            failure.sent_before = earlier.sent_before or now_whole or self.was_resent(earlier)
            failure.note_copy(earlier.copied_to)

    def was_resent(self, failure: Failure) -> bool:
        """Whether it needed `resend=True` to be in this retry."""
        return failure.errors[0].id in self._resent
