"""A record as it came into a step, which is the form that it can be run again from."""

import json
from typing import Any, NamedTuple

from celigo_nb.errors import CeligoError
from celigo_nb.flows.plan.model import Group, PostAggregate, Read, Step
from celigo_nb.trace.key_search import ids_with_key
from celigo_nb.trace.record_path import Visit, record_path
from celigo_nb.trace.trace import Trace


class Arrival(NamedTuple):
    """One record, or one copy of it, at one step."""

    visits: list[Visit]
    """With those of its children and lookup results, in order."""
    text: bytes | None
    """None for a file, and for a record that a source's hook made or that a retry put back within a source."""

    @property
    def step(self) -> Step:
        return self.visits[0].step

    def check_runnable(self) -> None:
        if self.text is None:
            raise CeligoError(
                f'"{self.step.name}" was not given this as a record: it is a file, a hook made it, or it was retried. '
                "Choose a record that this run read, or one at a later step."
            )

    def records(self) -> list[Any]:
        """What to give the step for it: itself or, for a source's group, its rows."""
        self.check_runnable()
        record = json.loads(self.text or b"")
        is_group = self.step.kind == "source" and isinstance(self.visits[0].stage, Group)
        return list(record) if is_group else [record]


def visits_with_key(trace: Trace, key: str) -> list[Visit]:
    """In order, and without those of automatic retries."""
    path = record_path(trace, key, ids_with_key(trace, key))
    return sorted((visit for visit in path.all_visits() if not visit.attempt), key=lambda visit: visit.number)


def arrivals_of(trace: Trace, key: str) -> list[Arrival]:
    """Of every record that has the key, at every step, in the order that they happened."""
    visits = {visit.number: visit for visit in visits_with_key(trace, key)}
    by_visit: dict[int, Arrival] = {}
    by_origin: dict[tuple[int | None, int | None], Arrival] = {}
    for number, visit in visits.items():
        previous = visits.get(visit.previous) if visit.previous is not None else None
        if previous and previous.step is visit.step:
            arrival = by_visit[previous.number]
        else:
            # A step can make several children or copies of a record at its first stage.
            origin = (previous.number, None) if previous else (None, visit.record_id)
            arrival = by_origin.setdefault(origin, Arrival([], previous.after if previous else _first_text(visit)))
        arrival.visits.append(visit)
        by_visit[number] = arrival
    arrivals = list(by_origin.values())
    groups = [each for each in arrivals if each.step.kind == "source" and isinstance(each.visits[0].stage, Group)]
    # A row that went into a group runs again with that group.
    return [each for each in arrivals if not groups or each.step.kind != "source" or not _was_grouped(each)]


def _was_grouped(arrival: Arrival) -> bool:
    return arrival.visits[-1].outcome == "grouped"


def _first_text(visit: Visit) -> bytes | None:
    if isinstance(visit.stage, PostAggregate):
        return None
    if visit.step.kind != "source" or isinstance(visit.stage, Read):
        return visit.before
    return visit.after if isinstance(visit.stage, Group) else None
