"""Updates the open errors after a run: closes those that it mended, opens its own, and notes what it delivered."""

from collections.abc import Mapping
from typing import Any

from celigo_nb.collector import collector_paused
from celigo_nb.data.bindings import is_responder
from celigo_nb.flows.documents.model import Document
from celigo_nb.flows.documents.store import Store, name_of
from celigo_nb.flows.plan.model import Plan, live_lookup_key
from celigo_nb.flows.plan.run_options import RunOptions, as_time
from celigo_nb.workspace.retries.deliveries import deliveries_of
from celigo_nb.workspace.retries.failures import FlowShape
from celigo_nb.workspace.retries.gathering import Gathering
from celigo_nb.workspace.retries.identities import Identities
from celigo_nb.workspace.retries.open_errors import Job, OpenErrors
from celigo_nb.workspace.retries.progress import Progress
from celigo_nb.workspace.retries.resolving import resolve_matching
from celigo_nb.workspace.retries.retry_input import RetryInput
from celigo_nb.workspace.retries.versions import Mask
from celigo_nb.workspace.run_state import RunState


def resolves_by_itself(flow: Document) -> bool:
    return flow.get("autoResolveMatchingTraceKeys") is not False


@collector_paused()
def update_open_errors(
    open_errors: OpenErrors,
    run: RunState,
    gathering: Gathering,
    flow: Document,
    bound: Mapping[str, Any],
    retry_input: RetryInput | None,
) -> None:
    trace, plan = run.trace, run.trace.plan
    with open_errors.lock:
        number = open_errors.numbers[run] = next(open_errors.run_numbers)
        shape = FlowShape(flow, plan)
        if not (
            trace.total("failed") or trace.source_failure or any(job.shape.meets(shape) for job in open_errors.jobs)
        ):
            return
        records = Identities(Progress(trace, gathering.versions), number, retry_input)
        retried = {each.job for each in retry_input.chosen} if retry_input else set()
        lineage = frozenset({number}.union(*(job.lineage for job in retried)))
        failed = records.progress.mask()
        if plan.retry and plan.retry.pulled:
            # It opens and closes nothing, but an ordinary error must not send again what it delivered.
            open_errors.keep_deliveries(deliveries_of(records, shape, failed, open_errors.jobs))
            return
        gathering.finish(trace, records)
        failed[gathering.retriable] = True
        packs = open_errors.numbered(gathering.packs, number)
        if resolves_by_itself(flow):
            # Records of one run can share a key, and one's retry says nothing of another.
            earlier = [job for job in open_errors.jobs if job.shape.id == shape.id and not job.lineage & lineage]
            resolve_matching(open_errors, records, earlier)
        if packs:
            bindings = kept_bindings(plan, bound, run.origin.store)
            job = Job(number, shape, plan.flow, records.rule, *bindings, lineage, repeated_options(plan), packs)
            job.private = any(step.private_mock for step in plan.steps if step.kind == "source")
            open_errors.jobs = [*open_errors.jobs, job]
        if retry_input:
            _close_retried(open_errors, records, shape, retried, failed)
        open_errors.keep_deliveries(deliveries_of(records, shape, failed, open_errors.jobs))


def repeated_options(plan: Plan) -> RunOptions:
    """What a run's records see again when they are retried or run again. With these, a plan has the same stages."""
    return RunOptions(
        now=as_time(plan.now),
        windows={step.id: step.window for step in plan.steps if step.window},
        starts={step.id: () for step in plan.starts},
        only=plan.only,
        settings=plan.settings,
    )


def _close_retried(
    open_errors: OpenErrors, records: Identities, shape: FlowShape, jobs: set[Job], failed: Mask
) -> None:
    """A record that the retry did not take all the way keeps its error, so that it is not lost with the retry."""
    progress = records.progress
    finished: set[int] = set()
    doubtful: set[int] = set()
    for record_id, failure in records.retried.items():
        if not progress.in_flight[record_id]:
            finished.update(error.id for error in failure.errors)
        elif failed[record_id] or any(mask[record_id] for mask in progress.delivered.values()):
            doubtful.update(error.id for error in failure.errors)
    open_errors.close_ids(finished)
    for job in jobs if doubtful else ():
        for pack in [each for each in job.packs if each.may_hold(doubtful)]:
            failures = pack.failures()
            for failure in failures:
                for error in (each for each in failure.errors if each.id in doubtful):
                    error.risk = error.risk or "cut short"
                    failure.note_copy(shape.imports_ahead(failure.place))
            job.repack(pack, failures)


def kept_bindings(plan: Plan, values: Mapping[str, Any], store: Store) -> tuple[dict[str, Any], dict[str, Any]]:
    """As `data` and `responses`. A retry reads no source, so their data is let go, unless a script may run them."""
    runs_steps = any(script.calls_api for script in plan.scripts)
    unread = set() if runs_steps else {step.id for step in plan.steps if step.kind == "source"}
    data = {name: () if name in unread else value for name, value in as_data(values, store).items()}
    data |= {key: value for key, value in values.items() if runs_steps and store.get("connections", key)}
    return data, {key: value for key, value in values.items() if is_responder(key, store)}


def as_data(values: Mapping[str, Any], store: Store) -> dict[str, Any]:
    """The exports and live lookups among `Bindings.values`, under names that bind them again."""
    prefix = live_lookup_key("")
    live = {name.removeprefix(prefix): value for name, value in values.items() if name.startswith(prefix)}
    exports = {
        step_id: value
        for step_id, value in values.items()
        # A live lookup's name binds an export of that name too.
        if (export := store.get("exports", step_id)) and name_of(export) not in live
    }
    return exports | live
