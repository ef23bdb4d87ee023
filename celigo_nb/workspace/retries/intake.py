"""What a finished run does to the open errors: it closes some, opens its own, and notes what it delivered."""

from collections.abc import Iterator, Mapping
from typing import Any

from celigo_nb.flows.documents.model import Document
from celigo_nb.flows.documents.store import Store, name_of
from celigo_nb.flows.plan.model import Plan, live_lookup_key
from celigo_nb.flows.plan.run_options import RunOptions, as_time
from celigo_nb.workspace.retries.deliveries import deliveries_of
from celigo_nb.workspace.retries.failures import Failure, failures_in
from celigo_nb.workspace.retries.identities import Identities
from celigo_nb.workspace.retries.ledger import Job, Ledger
from celigo_nb.workspace.retries.packs import packed
from celigo_nb.workspace.retries.progress import Mask, Progress
from celigo_nb.workspace.retries.reentry import Reentry
from celigo_nb.workspace.retries.resolving import resolve_matching
from celigo_nb.workspace.retries.shapes import FlowShape
from celigo_nb.workspace.run_state import RunState


def resolves_by_itself(flow: Document) -> bool:
    return flow.get("autoResolveMatchingTraceKeys") is not False


def take_in(ledger: Ledger, run: RunState, flow: Document, bound: Mapping[str, Any], reentry: Reentry | None) -> None:
    trace, plan = run.trace, run.trace.plan
    with ledger.lock:
        number = ledger.numbers[run] = next(ledger.run_numbers)
        shape = FlowShape(flow, plan)
        if not (trace.total("failed") or trace.source_failure or any(job.shape.meets(shape) for job in ledger.jobs)):
            return
        records = Identities(Progress(trace), number, reentry)
        retried = {each.job for each in reentry.chosen} if reentry else set()
        lineage = frozenset({number}.union(*(job.lineage for job in retried)))
        failed = records.progress.mask()
        packs = list(packed(_new_failures(ledger, records, reentry, failed)))
        if resolves_by_itself(flow):
            # Records of one run can share a key, and one's retry says nothing of another.
            earlier = [job for job in ledger.jobs if job.shape.id == shape.id and not job.lineage & lineage]
            resolve_matching(ledger, records, earlier)
        if packs:
            windows = {step.id: step.window for step in plan.steps if step.window}
            run_options = RunOptions(now=as_time(plan.now), windows=windows)
            bindings = _kept_bindings(plan, bound, run.origin.store)
            job = Job(number, shape, plan.flow, records.rule, *bindings, lineage, run_options, packs)
            ledger.jobs = [*ledger.jobs, job]
        if reentry:
            _close_retried(ledger, records, retried, failed)
        ledger.keep_deliveries(deliveries_of(records, shape, failed, ledger.jobs))


def _new_failures(ledger: Ledger, records: Identities, reentry: Reentry | None, failed: Mask) -> Iterator[Failure]:
    """Marks in `failed` the records that can be retried."""
    for failure in failures_in(records.progress.trace, ledger.error_ids):
        records.identify(failure)
        if failure.can_retry:
            failed[failure.record] = True
        if reentry and (earlier := records.retried.get(failure.record)):
            # A retry of the whole record would also send the children that had succeeded.
            now_whole = bool(earlier.parent) and earlier.place == failure.place and failure.is_whole
            failure.sent_before = earlier.sent_before or now_whole or earlier.errors[0].id in reentry.resent
        yield failure


def _close_retried(ledger: Ledger, records: Identities, jobs: set[Job], failed: Mask) -> None:
    """A record that the retry did not take all the way keeps its error, so that it is not lost with the retry."""
    progress = records.progress
    finished: set[int] = set()
    doubtful: set[int] = set()
    for record_id, failure in records.retried.items():
        if not progress.in_flight[record_id]:
            finished.update(error.id for error in failure.errors)
        elif failed[record_id] or any(mask[record_id] for mask in progress.delivered.values()):
            doubtful.update(error.id for error in failure.errors)
    ledger.close_ids(finished)
    for job in jobs if doubtful else ():
        for pack in [each for each in job.packs if each.may_hold(doubtful)]:
            failures = pack.failures()
            for error in (error for failure in failures for error in failure.errors if error.id in doubtful):
                error.risk = error.risk or "cut short"
            job.repack(pack, failures)


def _kept_bindings(plan: Plan, values: Mapping[str, Any], store: Store) -> tuple[dict[str, Any], dict[str, Any]]:
    """As `data` and `responses`. A retry reads no source, so their data is let go, unless a script may run them."""
    runs_steps = any(script.calls_api for script in plan.scripts)
    unread = set() if runs_steps else {step.id for step in plan.steps if step.kind == "source"}
    prefix = live_lookup_key("")
    live = {name.removeprefix(prefix): value for name, value in values.items() if name.startswith(prefix)}
    data = {
        step_id: () if step_id in unread else value
        for step_id, value in values.items()
        # A live lookup's name binds an export of that name too.
        if (export := store.get("exports", step_id)) and name_of(export) not in live
    }
    return data | live, {step_id: value for step_id, value in values.items() if store.get("imports", step_id)}
