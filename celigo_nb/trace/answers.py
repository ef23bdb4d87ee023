"""What the engine asked bound functions and tables, and what they answered."""

import json
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from celigo_nb.flows.plan.model import Plan, Step
from celigo_nb.trace.storage.memory import StoredBytes


class Question(NamedTuple):
    step: Step
    lookup: str | None
    """The name of a live lookup; None when the step itself asks."""
    key: str
    record: str
    """As JSON text."""


Answerer = Callable[[Question], bytes]
"""Gives the JSON of an `Answered` or a `Found`, as in pipeline/questions.ts."""


def questions_in(request: dict[str, Any], plan: Plan) -> Iterator[Question]:
    step, lookup = plan.steps[request["step"]], request.get("name")
    for key, record in zip(request["keys"], request["records"], strict=True):
        yield Question(step, lookup, key, record)


def packed(exchanges: Iterable[tuple[str, bytes]]) -> StoredBytes:
    """Requests, each with the array of its answers."""
    pairs = (b"[%b,%b]" % (request.encode(errors="surrogatepass"), answers) for request, answers in exchanges)
    return StoredBytes.compressed(b"[%b]" % b",".join(pairs))


def unpacked(packs: Iterable[StoredBytes], plan: Plan) -> Iterator[tuple[Question, Any]]:
    for pack in packs:
        for request, answers in json.loads(pack.decompressed()):
            yield from zip(questions_in(request, plan), answers, strict=True)
