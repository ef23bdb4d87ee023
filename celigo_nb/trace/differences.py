"""Finds where two runs treated the same record differently."""

import json
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

import pandas as pd

from celigo_nb.trace.changes import ABSENT, changes
from celigo_nb.trace.fates import Fates, Identity, StepFates, listed

NOT_REACHED = "not reached"
NO_STEP = "no such step"
NO_RECORD = "no such record"


class Difference(NamedTuple):
    record: Identity
    step: str
    what: Literal["branch", "outcome", "sent"]
    field: str | None
    before: Any
    after: Any


def differences(before: Fates, after: Fates, routers: set[str], sources: set[str]) -> list[Difference]:
    """Record by record, and for each in the order of the steps."""
    records = list(before.ids | after.ids)
    pairs = [(before.ids.get(record), after.ids.get(record)) for record in records]
    old_numbers, new_numbers = ({pair[side]: number for number, pair in enumerate(pairs)} for side in (0, 1))
    found: dict[int, list[Difference]] = {}
    for step in before.steps | after.steps:
        old, new = before.steps.get(step), after.steps.get(step)
        reached = {old_numbers.get(each) for each in old.reached} if old else set()
        reached |= {new_numbers.get(each) for each in new.reached} if new else set()
        for number in reached:
            if number is None:
                continue
            record, (old_id, new_id) = records[number], pairs[number]
            if old_id is None or new_id is None:
                if number not in found:
                    found[number] = [
                        Difference(record, step, "outcome", None, _outcome(old, old_id), _outcome(new, new_id))
                    ]
                continue
            is_followed = step in sources or (old_id not in before.lost and new_id not in after.lost)
            if is_followed and (rows := _at_step(record, step, step in routers, (old, old_id), (new, new_id))):
                found.setdefault(number, []).extend(rows)
    return [difference for number in sorted(found) for difference in found[number]]


_Side = tuple[StepFates | None, int]


def _at_step(record: Identity, step: str, is_router: bool, old: _Side, new: _Side) -> list[Difference]:
    found = []
    if is_router and (was := _branch(*old)) != (now := _branch(*new)):
        found.append(Difference(record, step, "branch", None, was, now))
    was, now = _outcome(*old), _outcome(*new)
    # At a router, the branch has said already that the record did not come.
    if was != now and not (found and {was, now} & {NOT_REACHED, NO_STEP}):
        found.append(Difference(record, step, "outcome", None, was, now))
    old_sent, new_sent = _sent(*old), _sent(*new)
    # Likewise, the outcome says why one side sent nothing.
    if old_sent != new_sent and ((old_sent and new_sent) or was == now):
        found += _fields(record, step, old_sent, new_sent)
    return found


def _outcome(fates: StepFates | None, record_id: int | None) -> str:
    if record_id is None:
        return NO_RECORD
    if fates is None:
        return NO_STEP
    if verdicts := fates.verdicts.get(record_id):
        return listed(verdicts)
    return "passed" if record_id in fates.reached else NOT_REACHED


def _branch(fates: StepFates | None, record_id: int) -> str:
    if fates is None or record_id not in fates.reached:
        return _outcome(fates, record_id)
    return listed(branches) if (branches := fates.branches.get(record_id)) else "no branch"


def _sent(fates: StepFates | None, record_id: int) -> list[bytes] | None:
    return fates.sent.get(record_id) if fates else None


def _fields(record: Identity, step: str, old: list[bytes] | None, new: list[bytes] | None) -> Iterator[Difference]:
    """A record that was sent several times, as children or copies, has its sendings compared in order."""
    old, new = old or [], new or []
    count = max(len(old), len(new))
    for at in range(count):
        if (was := old[at : at + 1]) == (now := new[at : at + 1]):
            continue
        values = [json.loads(side[0].decode()) if side else ABSENT for side in (was, now)]
        for kind, field, before, after in changes(values[0], values[1], f"[{at}]" * (count > 1)):
            sides = pd.NA if kind == "added" else before, pd.NA if kind == "removed" else after
            yield Difference(record, step, "sent", field, *sides)
