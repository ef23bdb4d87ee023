"""Which open errors a call means, and the retry data that it gives them."""

import json
from collections.abc import Callable, Iterable
from numbers import Integral
from typing import Any, NamedTuple

import pandas as pd

from celigo_nb.data.encode import Encoder
from celigo_nb.documents.store import Store
from celigo_nb.errors import CeligoError, suggest
from celigo_nb.results.run import Run
from celigo_nb.retries.failures import Failure, OpenError
from celigo_nb.retries.ledger import Job, Ledger

Errors = Run | str | pd.DataFrame | int | Iterable[int]


class Chosen(NamedTuple):
    job: Job
    failure: Failure
    errors: list[OpenError]
    """Those of the record's errors that were asked for."""


def choose(ledger: Ledger, store: Store, errors: Errors, step: str | None = None, keys: Any = None) -> list[Chosen]:
    jobs, ids = ledger.jobs, None
    if isinstance(errors, Run):
        if errors not in ledger.numbers:
            raise CeligoError("That run keeps no open errors here: it is a test, one hook, or another workspace's.")
        jobs = [job for job in jobs if ledger.numbers[errors] in job.lineage]
    elif isinstance(errors, str):
        flow_id = store.find("flows", errors)["_id"]
        jobs = [job for job in jobs if job.flow_id == flow_id]
    else:
        ids = _ids_in(errors)
    chosen = [
        Chosen(job, failure, wanted)
        for job in jobs
        for failure in job.failures()
        if (wanted := [error for error in failure.errors if ids is None or error.id in ids])
    ]
    if ids and (closed := ids - {error.id for each in chosen for error in each.errors}):
        raise CeligoError(f"Error {min(closed)} is not open: it was resolved or retried. See open_errors().")
    if step is not None:
        names = {each.failure.step for each in chosen}
        chosen = [each for each in chosen if step in (each.failure.step, each.failure.place[0])]
        if not chosen:
            raise CeligoError(f'There is no open error at a step "{step}". {suggest(str(step), names)}')
    return chosen if keys is None else _with_keys(chosen, keys)


def _ids_in(errors: Any) -> set[int]:
    if isinstance(errors, pd.DataFrame):
        errors = errors.get("error_id")
    given = list(errors) if isinstance(errors, Iterable) else [errors]
    if not all(isinstance(each, Integral) and not isinstance(each, bool) for each in given):
        raise CeligoError("Say which errors with a Run, a flow's name, rows of open_errors(), or their error_id.")
    return {int(each) for each in given}


def _with_keys(chosen: list[Chosen], keys: Any) -> list[Chosen]:
    wanted = {str(key) for key in (keys if isinstance(keys, Iterable) and not isinstance(keys, str) else [keys])}
    known = {key for each in chosen for error in each.errors for key in (error.key, each.failure.key) if key}
    if unknown := wanted - known:
        raise CeligoError(f'There is no open error with the trace key "{min(unknown)}".')
    return [
        Chosen(job, failure, matching)
        for job, failure, errors in chosen
        if (matching := [error for error in errors if error.key in wanted or failure.key in wanted])
    ]


def edit_data(chosen: list[Chosen], errors: Errors, edit: Callable[[Any], Any] | None) -> None:
    """Takes the changes in a table's `retry_data`, then applies `edit`. The ledger's own copy stays as it is."""
    if edit is not None and not callable(edit):
        raise CeligoError("edit is a function that takes a record's retry data and returns the record to send.")
    table = {}
    if isinstance(errors, pd.DataFrame) and "retry_data" in errors:
        table = dict(zip(errors["error_id"], errors["retry_data"], strict=True))
    encoder = Encoder()
    for number, (_, failure, asked) in enumerate(chosen if table or edit else [], 1):
        label = f'The retry data for "{failure.key}"'
        for child in dict.fromkeys(error.child for error in asked):
            own = [error for error in failure.errors if error.child == child]
            record = json.loads(own[0].data or "null")
            changed = [table[error.id] for error in own if error.id in table and _differs(table[error.id], record)]
            if any(_differs(each, changed[0]) for each in changed):
                raise CeligoError(f"{label} is edited in two ways, and the record is retried once.")
            if changed or edit:
                record = changed[0] if changed else record
                text = encoder.encode_record(edit(record) if edit else record, label, number).decode()
                for error in own:
                    error.data = text


def _differs(first: Any, second: Any) -> bool:
    """As text, because to Python 1 equals True."""
    return repr(first) != repr(second)
