"""What the engine asked bound functions and tables, and what they answered."""

import json
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import zstandard

from celigo_nb.plan.model import Plan, Step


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


def packed(exchanges: Iterable[tuple[str, bytes]]) -> bytes:
    """Requests, each with the array of its answers."""
    pairs = (b"[%b,%b]" % (request.encode(errors="surrogatepass"), answers) for request, answers in exchanges)
    return zstandard.compress(b"[%b]" % b",".join(pairs), 1)


def unpacked(packs: Iterable[bytes], plan: Plan) -> Iterator[tuple[Question, Any]]:
    for pack in packs:
        for request, answers in json.loads(zstandard.decompress(pack)):
            yield from zip(questions_in(request, plan), answers, strict=True)
