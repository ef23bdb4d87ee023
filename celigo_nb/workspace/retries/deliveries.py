"""Notes which records a run delivered, for as long as an open error could send them again."""

from array import array
from collections.abc import Iterator

import numpy as np

from celigo_nb.trace.storage.memory import StoredBytes
from celigo_nb.workspace.retries.failures import FlowShape
from celigo_nb.workspace.retries.fingerprints import FINGERPRINT, KeyRule, is_group, of_content, of_key
from celigo_nb.workspace.retries.identities import Identities
from celigo_nb.workspace.retries.open_errors import Delivery, Job
from celigo_nb.workspace.retries.versions import Mask


def deliveries_of(records: Identities, shape: FlowShape, failed: Mask, jobs: list[Job]) -> Iterator[Delivery]:
    """`jobs` are those with open errors, the run's own included. `failed` marks the run's records that are in them."""
    progress, rule = records.progress, records.rule
    jobs = [job for job in jobs if job.shape.meets(shape)]
    older = [job for job in jobs if job.number != records.number]
    watched = set().union(*(shape.imports if job.shape.id == shape.id else job.shape.imports for job in older))
    delivered = {step: mask if step in watched else mask & failed for step, mask in progress.delivered.items()}
    wanted = np.any([progress.mask(), *delivered.values()], axis=0)
    if not wanted.any():
        return
    keys_suffice = all(job.shape.id == shape.id and job.key_rule == rule and not job.has_keyless for job in jobs)
    by_content = wanted & ~records.keyed if keys_suffice else wanted
    other_rules = {KeyRule(job.key_rule.field) for job in jobs} - {rule}
    owners, joined = array("q"), bytearray()
    for record_id, fingerprint in _fingerprints(records, wanted, by_content, other_rules):
        owners.append(record_id)
        joined += fingerprint
    fingerprints = np.frombuffer(joined, FINGERPRINT)
    order = fingerprints.argsort()
    ids, fingerprints = np.frombuffer(owners, np.int64)[order], fingerprints[order]
    read_in = np.full(progress.count, records.first_run)
    for record_id, failure in records.retried.items():
        # One that was sent before may have other errors from the same run, which must not send it once more.
        read_in[record_id] = 0 if records.was_resent(failure) else failure.read_in
    for step, mask in delivered.items():
        for run_number in np.unique(read_in[mask]).tolist():
            for keyed in (True, False):
                chosen = (mask & (read_in == run_number) & (records.keyed == keyed))[ids]
                if chosen.any():
                    kept = StoredBytes(fingerprints[chosen].tobytes())
                    yield Delivery(records.number, run_number, shape, step, rule, keyed, kept)


def _fingerprints(
    records: Identities, wanted: Mask, by_content: Mask, other_rules: set[KeyRule]
) -> Iterator[tuple[int, bytes]]:
    """Record ids, each with everything that an open error may know that record by."""
    progress, rule = records.progress, records.rule
    for record_id in np.flatnonzero(wanted & records.has_own_key).tolist():
        yield record_id, rule.of_key(progress.keys[record_id])
        if rule.derived and not by_content[record_id] and (origin := records.origin(record_id)):
            yield record_id, of_content(origin)[0]
    for record_id, failure in records.retried.items():
        if failure.edited and wanted[record_id]:
            yield from ((record_id, each) for each in rule.of_keys_in(failure.edited))
    for record_id in np.flatnonzero(by_content).tolist():
        origin = records.origin(record_id)
        for text in filter(None, {origin, progress.first_version(record_id)} if records.retried else [origin]):
            for each in of_content(text):
                yield record_id, each
        for other in other_rules | {rule} if is_group(origin) else other_rules:
            yield from ((record_id, each) for each in other.of_keys_in(origin))
    for record_id, text in progress.versions(by_content):
        for each in of_content(text):
            yield record_id, each
    children = by_content[progress.parent] & (progress.parent != np.arange(progress.count))
    for child_id in np.flatnonzero(children).tolist():
        yield int(progress.parent[child_id]), of_key(progress.keys[child_id], "child")
