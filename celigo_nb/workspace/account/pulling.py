"""Makes an account's open errors open errors of the workspace."""

import json
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, suppress
from typing import Any

from celigo_nb.data.encode import Encoder
from celigo_nb.data.keys import key_of
from celigo_nb.display.account import PulledErrors, PulledRow
from celigo_nb.display.blocks import counted
from celigo_nb.display.notebook import ProgressBar
from celigo_nb.errors import CeligoError, DataError
from celigo_nb.flows.documents.model import Document
from celigo_nb.flows.documents.store import name_of
from celigo_nb.flows.downloads.account_errors import AccountError, ErrorReader
from celigo_nb.flows.downloads.api_client import UnavailableError, client_for
from celigo_nb.flows.hook_points import HOOK_POINTS
from celigo_nb.flows.plan.build import build_plan
from celigo_nb.flows.plan.model import Plan
from celigo_nb.flows.plan.run_options import DEFAULT_RUN_OPTIONS
from celigo_nb.redactor import redactor
from celigo_nb.workspace.account.masking import masking
from celigo_nb.workspace.retries.failures import Failure, FlowShape, OpenError, step_refs
from celigo_nb.workspace.retries.fingerprints import KeyRule
from celigo_nb.workspace.retries.open_errors import PulledJob, packed
from celigo_nb.workspace.state import WorkspaceState

_ACCOUNT_KEYS = KeyRule(None, ("the account's own",), derived=True)
"""Equal to no run's rule, so that a pulled record is recognised by its content and the key fields in it."""


def pull_errors(state: WorkspaceState, name: str, region: str, limit: int, account: Any) -> PulledErrors:
    """See `Workspace.pull_errors`."""
    if not isinstance(name, str):
        raise CeligoError("pull_errors takes a flow's name or id.")
    if not isinstance(limit, int) or isinstance(limit, bool) or limit < 1:
        raise CeligoError(f"limit is the most errors to pull, a whole number from 1 up, not {limit!r:.60}.")
    with closing(client_for(region, account)) as client:
        if not state.store.all("flows"):
            raise CeligoError(f'The workspace has no flows yet. Pull or load the integration of "{name}" first.')
        flow = state.store.find("flows", name)
        reader, bar = ErrorReader(client, flow["_id"]), ProgressBar(name_of(flow), None, "Pulling the errors of")
        try:
            reader.read(limit, bar.update)
        except KeyboardInterrupt:
            report = _keep(state, flow, reader)
            print(f"Interrupted. {report.read:,} of {counted(report.total, 'open error')} were read, and are kept.")
            raise
        except UnavailableError as error:
            raise CeligoError(
                f'{error} Is "{name_of(flow)}" a flow of this account, and may the token read it?'
            ) from None
        except CeligoError as error:
            raise CeligoError(f"{error} The workspace's open errors are as they were.") from None
        finally:
            bar.close()
    return _keep(state, flow, reader)


def _keep(state: WorkspaceState, flow: Document, reader: ErrorReader) -> PulledErrors:
    """Lays what was read over the flow's earlier pulls. An error keeps its `error_id` from one to the next."""
    open_errors, plan = state.errors, _plan_of(state, flow)
    with open_errors.lock:
        earlier = open_errors.pulled.get(flow["_id"])
        held = dict(_held(earlier)) if earlier else {}
        errors = _merged(held, reader, open_errors.error_ids)
        number = earlier.number if earlier else next(open_errors.run_numbers)
        failures = list(_failures(errors, plan, state, number))
        open_errors.pulled[flow["_id"]] = job = PulledJob(
            number=number,
            shape=FlowShape(flow, plan),
            flow=name_of(flow),
            key_rule=_ACCOUNT_KEYS,
            data=earlier.data if earlier else {},
            responses=earlier.responses if earlier else {},
            lineage=frozenset({number}),
            run_options=DEFAULT_RUN_OPTIONS,
            packs=list(packed(failures)),
            details={error_id: error._replace(record=None) for error_id, error in errors.items()},
            reproduced=earlier.reproduced if earlier else {},
        )
    rows = [_row(failure, error, job, errors[error.id].record) for failure in failures for error in failure.errors]
    mask = masking([row.trace_key, row.retry_data] for row in rows)
    notes = list(_notes(reader, closed=len(held.keys() - errors.keys()), kept=len(errors) - len(reader.errors)))
    return PulledErrors(job.flow, rows, mask, len(reader.errors), sum(reader.totals.values()), notes)


def _plan_of(state: WorkspaceState, flow: Document) -> Plan:
    # The errors of a flow that cannot run here are still worth reading, and its retry says what is wrong.
    with suppress(CeligoError):
        return build_plan(flow, state.store, state.pool)
    return Plan(flow=name_of(flow), steps=[], scripts=[], notes=[], timezone=None, used=[])


def _held(job: PulledJob) -> Iterator[tuple[int, AccountError]]:
    for error in (error for pack in job.packs for failure in pack.failures() for error in failure.errors):
        yield error.id, job.details[error.id]._replace(record=json.loads(error.data or "null"))


def _merged(held: dict[int, AccountError], reader: ErrorReader, new_ids: Iterator[int]) -> dict[int, AccountError]:
    """By `error_id`: those read now, and those held already that the account may still have open."""
    ids = {(error.step_id, error.id): error_id for error_id, error in held.items()}
    # A record that fails again in the account has a new error under the same retry key.
    new = (error for error in reader.errors if (error.step_id, error.id) not in ids)
    failed_again = {(error.step_id, error.retry_key) for error in new if error.retry_key}
    merged = {
        error_id: error
        for error_id, error in held.items()
        if not reader.has_all_of(error.step_id) and (error.step_id, error.retry_key) not in failed_again
    }
    with_record = {(error.step_id, error.retry_key): error for error in held.values() if not error.no_record}
    for error in reader.errors:
        before = with_record.get((error.step_id, error.retry_key)) if error.no_record else None
        error_id = ids.get((error.step_id, error.id)) or next(new_ids)
        merged[error_id] = error._replace(record=before.record, stage=before.stage, no_record="") if before else error
    return dict(sorted(merged.items()))


def _failures(errors: dict[int, AccountError], plan: Plan, state: WorkspaceState, number: int) -> Iterator[Failure]:
    """One for each record. An error whose record no run could take is left without it, and says why."""
    by_record: dict[tuple[str, str | int], list[int]] = defaultdict(list)
    for error_id, error in errors.items():
        by_record[error.step_id, error.retry_key or error_id].append(error_id)
    encoder, places = Encoder(), step_refs(plan)
    for ids in by_record.values():
        first, data = errors[ids[0]], None
        redactor.learn(first.record)
        redactor.learn_private([first.record, first.trace_key])
        try:
            data = None if first.no_record else encoder.encode_record(first.record, "The retry data", 1)
        except DataError:
            errors.update({each: errors[each]._replace(record=None, no_record="No run can take it.") for each in ids})
        text = data.decode() if data else None
        own_key = first.trace_key or (key_of(data, None) if data else None)
        key = own_key or (f"#{ids[0]}" if data else None)
        if (at := _step_number(first, plan)) is None:
            family = "exports" if state.store.get("exports", first.step_id) else "imports"
            place, step = (first.step_id, 0), state.store.name_or_id(family, first.step_id)
        else:
            place, step = places[at], plan.steps[at].name
        own = [_open_error(each, errors[each], key, text) for each in ids]
        paged = first.source == HOOK_POINTS["preSavePage"].error_source
        yield Failure(place, step, key, own, paged, read_in=number, own_key=bool(own_key), origin=text)


def _step_number(error: AccountError, plan: Plan) -> int | None:
    """The account lists errors by export and import, so a router's stand under a step beside it."""
    number = next((at for at, step in enumerate(plan.steps) if step.id == error.step_id), None)
    if number is None or error.source != HOOK_POINTS["branching"].error_source or plan.steps[number].kind == "router":
        return number
    before = [at for at, step in enumerate(plan.steps) if number in step.successors]
    return next((at for at in (*plan.steps[number].successors, *before) if plan.steps[at].kind == "router"), number)


def _open_error(error_id: int, error: AccountError, key: str | None, data: str | None) -> OpenError:
    said = error.stage, error.source, error.code, error.message
    return OpenError(error_id, *said, key, classification=error.classification or None, data=data)


def _row(failure: Failure, error: OpenError, job: PulledJob, record: Any) -> PulledRow:
    theirs = job.details[error.id]
    said = theirs.source, theirs.code, theirs.message, theirs.occurred_at or None
    return PulledRow(error.id, theirs.id, failure.step, *said, failure.key, record, theirs.no_record or None)


def _notes(reader: ErrorReader, closed: int, kept: int) -> Iterator[str]:
    if reader.capped:
        yield "The limit was reached. For more, raise limit= or --limit."
    yield from (f"A step's errors could not be read. {reason}" for reason in reader.unread.values())
    if kept:
        yield f"Also listed: {counted(kept, 'error')} from an earlier pull."
    if closed:
        yield f"Closed here, as in the account: {counted(closed, 'error')} from an earlier pull."
