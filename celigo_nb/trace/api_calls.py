"""The `integrator-api` calls that a run's scripts made."""

import json
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from celigo_nb.flows.plan.model import Plan
from celigo_nb.trace.storage.memory import StoredBytes

_CALLS_IN_A_PACK = 100


class Outcome(NamedTuple):
    result: Any = None
    error: str | None = None
    """What the call throws."""
    run: Any = None
    """The `RunState` of the run that it started."""


class ApiCall(NamedTuple):
    slot: int
    call: str
    options: Any
    outcome: Outcome


class ApiCalls:
    """In the order that they were made. Reading gives new objects, but for those that are not packed yet."""

    def __init__(self) -> None:
        self.recent: list[ApiCall] = []
        self._packs: list[tuple[StoredBytes, dict[int, Any]]] = []
        """Each with the runs that its calls started, by their place in it."""

    def pack_if_many(self) -> None:
        if len(self.recent) >= _CALLS_IN_A_PACK:
            self.pack()

    def pack(self) -> None:
        if calls := self.recent:
            text = json.dumps([(*call[:3], *call.outcome[:2]) for call in calls])
            runs = {at: call.outcome.run for at, call in enumerate(calls) if call.outcome.run}
            self._packs, self.recent = [*self._packs, (StoredBytes.compressed(text.encode()), runs)], []

    def __iter__(self) -> Iterator[ApiCall]:
        for pack, runs in self._packs:
            for at, (slot, call, options, result, error) in enumerate(json.loads(pack.decompressed())):
                yield ApiCall(slot, call, options, Outcome(result, error, runs.get(at)))
        yield from self.recent


Api = Callable[[Plan, int, str, Any], Outcome]
"""Takes the calling plan and stage, the call's name and its argument."""


class ApiCallRow(NamedTuple):
    step: str
    stage: str
    call: str
    options: Any
    result: Any
    error: str | None
    run: Any


def api_call_rows(plan: Plan, calls: ApiCalls) -> Iterator[ApiCallRow]:
    slots = plan.slots()
    for slot, call, options, (result, error, run) in calls:
        step, stage = slots[slot]
        yield ApiCallRow(step.name, stage.name, call, options, result, error, run)
