"""What a run asked of Python: bound functions and tables, and the scripts' `integrator-api` calls."""

import json
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from celigo_nb.data.lines import cut_to_line
from celigo_nb.flows.plan.model import Plan, Step
from celigo_nb.trace.storage.memory import StoredBytes

_CALLS_IN_A_PACK = 100


class ApiResult(NamedTuple):
    result: Any = None
    error: str | None = None
    """What the call throws."""
    run: Any = None
    """The `RunState` of the run that it started."""


class ApiCall(NamedTuple):
    slot: int
    call: str
    options: Any
    outcome: ApiResult


class ApiCalls:
    """A run's `integrator-api` calls in order, compressed in packs. Only `recent` gives the same objects twice."""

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
                yield ApiCall(slot, call, options, ApiResult(result, error, runs.get(at)))
        yield from self.recent


Api = Callable[[Plan, int, str, Any], ApiResult]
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


class Question(NamedTuple):
    """One record that the engine put to a responder or a lookup's binding."""

    step: Step
    lookup: str | None
    """The name of a live lookup; None when the step itself asks."""
    key: str
    record: str
    """As JSON text, with all of its lines."""
    line: Any = None
    """For a search: the parsed record, cut down to the current line. To look at only."""
    blank: bool = False
    """The search is for records whose field is blank."""

    @property
    def value(self) -> Any:
        """What the binding is asked about. To look at only."""
        return json.loads(self.record) if self.line is None else self.line


Answerer = Callable[[Question], bytes]
"""Gives the JSON of an `Answered` or a `Found`, as in pipeline/questions.ts."""


def questions_in(request: dict[str, Any], plan: Plan) -> Iterator[Question]:
    step, lookup = plan.steps[request["step"]], request.get("name")
    if "searches" in request:
        keys, texts = request["keys"], request["records"]
        records = [json.loads(text) for text in texts]
        for at, lines, blank in request["searches"]:
            yield Question(step, lookup, keys[at], texts[at], cut_to_line(records[at], lines), blank)
        return
    for key, record in zip(request["keys"], request["records"], strict=True):
        yield Question(step, lookup, key, record)


def packed(exchanges: Iterable[tuple[str, bytes]]) -> StoredBytes:
    """Compresses the engine's requests, each with the array of its answers."""
    pairs = (b"[%b,%b]" % (request.encode(errors="surrogatepass"), answers) for request, answers in exchanges)
    return StoredBytes.compressed(b"[%b]" % b",".join(pairs))


def unpacked(packs: Iterable[StoredBytes], plan: Plan) -> Iterator[tuple[Question, Any]]:
    for pack in packs:
        for request, answers in json.loads(pack.decompressed()):
            yield from zip(questions_in(request, plan), answers, strict=True)
