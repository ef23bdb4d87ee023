"""Which open errors a call means, and the retry data that it gives them."""

from collections.abc import Callable, Iterable, Iterator
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from celigo_nb.data.columns import hashes_of
from celigo_nb.data.encode import Encoder, parse_json
from celigo_nb.data.keys import trace_keys
from celigo_nb.errors import CeligoError, suggest
from celigo_nb.flows.documents.store import Store
from celigo_nb.workspace.retries.failures import Failure, OpenError
from celigo_nb.workspace.retries.open_errors import FailurePack, Job, OpenErrors
from celigo_nb.workspace.run_state import RunState

Errors = RunState | str | pd.DataFrame | int | Iterable[int]


class ChosenFailure(NamedTuple):
    job: Job
    failure: Failure
    errors: list[OpenError]
    """Those of the record's errors that were asked for."""


def jobs_of(open_errors: OpenErrors, run: RunState) -> list[Job]:
    """Its own, and those of its retries."""
    if run not in open_errors.numbers:
        raise CeligoError("That run keeps no open errors here: it is a test, one hook, or another workspace's.")
    return [job for job in open_errors.jobs if open_errors.numbers[run] in job.lineage]


def each_chosen(
    open_errors: OpenErrors, store: Store, errors: Errors, step: str | None = None, keys: Any = None
) -> Iterator[ChosenFailure]:
    """Holds one pack at a time. What matches nothing is refused at the end, so act on none before that."""
    jobs, ids = open_errors.all_jobs, None
    if isinstance(errors, RunState):
        jobs = jobs_of(open_errors, errors)
    elif isinstance(errors, str):
        flow_id = store.find("flows", errors)["_id"]
        jobs = [job for job in jobs if job.shape.id == flow_id]
    else:
        ids = _ids_in(errors)
    packs = [(job, pack) for job in jobs for pack in job.packs]
    names = {name for _, pack in packs for name in pack.steps}
    if step is not None and not any(_has_step(pack, step) for _, pack in packs):
        raise _no_such_step(step, names)
    wanted = None if keys is None else trace_keys(keys)
    hashes = np.sort(hashes_of(wanted or ()))
    closed, unknown, at_step = set(ids or ()), set(wanted or ()), wanted is not None and ids is None
    for job, pack in packs:
        if not (pack.may_hold(ids) if ids is not None else wanted is None or pack.may_have_key(hashes)):
            continue
        for failure in pack.failures():
            asked = failure.errors[:] if ids is None else [error for error in failure.errors if error.id in ids]
            if closed:
                closed.difference_update(error.id for error in asked)
            if not asked or step not in (None, failure.step, failure.place[0]):
                continue
            at_step = True
            if wanted is not None:
                asked = [error for error in asked if error.key in wanted or failure.key in wanted]
                unknown.difference_update(key for error in asked for key in (error.key, failure.key))
            if asked:
                yield ChosenFailure(job, failure, asked)
    if closed:
        raise CeligoError(f"Error {min(closed)} is not open: it was resolved or retried. See open_errors().")
    if step is not None and not at_step:
        raise _no_such_step(step, names - {step})
    if unknown:
        raise CeligoError(f'There is no open error with the trace key "{min(unknown)}".')


def _has_step(pack: FailurePack, step: str) -> bool:
    return step in pack.steps or any(step == step_id for step_id, _ in pack.places)


def _no_such_step(step: str, names: set[str]) -> CeligoError:
    return CeligoError(f'There is no open error at a step "{step}". {suggest(str(step), names)}')


def _ids_in(errors: Any) -> set[int]:
    if isinstance(errors, pd.DataFrame):
        errors = errors.get("error_id")
    given = list(errors) if isinstance(errors, Iterable) else [errors]
    if not all(isinstance(each, Integral) and not isinstance(each, bool) for each in given):
        raise CeligoError("Say which errors with a Run, a flow's name, rows of open_errors(), or their error_id.")
    return {int(each) for each in given}


def edit_data(chosen: list[ChosenFailure], errors: Errors, edit: Callable[[Any], Any] | None) -> None:
    """Takes the changes in a table's `retry_data`, then applies `edit`. The open errors' own copy stays as it is."""
    if edit is not None and not callable(edit):
        raise CeligoError("edit is a function that takes a record's retry data and returns the record to send.")
    table = {}
    if isinstance(errors, pd.DataFrame) and "retry_data" in errors:
        table = dict(zip(errors["error_id"], errors["retry_data"], strict=True))
    encoder = Encoder()
    for number, (_, failure, asked) in enumerate(chosen if table or edit else [], 1):
        # By its error's id, as the key of a pulled record is private.
        which = f"error_id {asked[0].id}"
        label = f"The retry data of {which}"
        for child in dict.fromkeys(error.child for error in asked):
            own = [error for error in failure.errors if error.child == child]
            record = parse_json(own[0].data or "null")
            changed = [table[error.id] for error in own if error.id in table and _differs(table[error.id], record)]
            if any(_differs(each, changed[0]) for each in changed):
                raise CeligoError(f"{label} is edited in two ways, and the record is retried once.")
            if changed or edit:
                record = changed[0] if changed else record
                try:
                    record = edit(record) if edit else record
                except Exception as raised:
                    cause = f"{type(raised).__name__}: {raised}"
                    raise CeligoError(f"edit failed for {which}, so nothing was retried. {cause}") from raised
                text = encoder.encode_record(record, label, number).decode()
                for error in own:
                    error.data = text
                if child is None:
                    failure.edited = text


def _differs(first: Any, second: Any) -> bool:
    """As text, because to Python 1 equals True."""
    return repr(first) != repr(second)
