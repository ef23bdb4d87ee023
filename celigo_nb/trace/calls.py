"""What a run asked of Python: bound functions and tables, and the scripts' `integrator-api` calls."""

import json
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import msgspec

from celigo_nb.data.encode import parse_json
from celigo_nb.data.lines import cut_to_line
from celigo_nb.data.responders import in_full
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


class Request(msgspec.Struct):
    """What the engine asks of a responder, a lookup's binding or a stand-in: see `Run.ask` in pipeline/run.ts."""

    kind: str
    slot: int
    turn: int
    step: int = -1
    name: str | None = None
    """Of a live lookup."""
    keys: list[str] = []
    positions: list[int] = []
    searches: list[Any] | None = None
    records: list[str] = []
    """As JSON text. A stand-in has one, which is its whole page."""
    text: str = ""
    """All of it, as it came."""


def read_request(text: str) -> Request:
    head, *records = text.split("\n")
    request = msgspec.convert(parse_json(head), Request)
    request.records, request.text = records, text
    return request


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
        return parse_json(self.record) if self.line is None else self.line


Answerer = Callable[[Question], bytes]
"""Gives the JSON of an `Answered` or a `Found`, as in pipeline/questions.ts."""


def questions_in(request: Request, plan: Plan) -> Iterator[Question]:
    step, lookup, keys, texts = plan.steps[request.step], request.name, request.keys, request.records
    if request.searches is not None:
        records = list(map(parse_json, texts))
        for at, lines, blank in request.searches:
            yield Question(step, lookup, keys[at], texts[at], cut_to_line(records[at], lines), blank)
        return
    for key, record in zip(keys, texts, strict=True):
        yield Question(step, lookup, key, record)


def packed(exchanges: Iterable[tuple[str, bytes]]) -> StoredBytes:
    """Compresses the engine's requests, each followed by the array of its answers. JSON text holds no NUL."""
    parts = [part for request, answers in exchanges for part in (request.encode(errors="surrogatepass"), answers)]
    return StoredBytes.compressed(b"\0".join(parts))


def unpacked(packs: Iterable[StoredBytes], plan: Plan) -> Iterator[tuple[int, Question, Any]]:
    """Each question that Python answered, after the engine's turn and before the answer."""
    for pack in packs:
        parts = pack.decompressed().split(b"\0")
        for text, answers in zip(parts[::2], parts[1::2], strict=True):
            request = read_request(text.decode(errors="surrogatepass"))
            for question, answer in zip(questions_in(request, plan), parse_json(answers), strict=True):
                yield request.turn, question, in_full(answer)
