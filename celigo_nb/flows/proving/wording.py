"""What a proof found, in words that the lab and lint share."""

import json
from collections.abc import Sequence
from typing import Any

from celigo_nb.flows.proving.routers import Fact
from celigo_nb.redactor import redactor

_MAX_EXAMPLE = 300


def example_text(example: dict[str, Any] | None) -> str:
    text = "" if example is None else json.dumps(redactor.value(example), ensure_ascii=False)
    return text if len(text) <= _MAX_EXAMPLE else f"{text[:_MAX_EXAMPLE]}…"


def sentence(fact: Fact, names: Sequence[str]) -> str:
    """With no full stop, so that an example can follow."""
    branch, other = (None if at is None else f'"{names[at]}"' for at in (fact.branch, fact.other))
    match fact.kind:
        case "gap":
            return "No branch takes a record"
        case "overlap":
            return f"{branch} and {other} both match a record"
        case "impossible":
            return f"No record can meet the condition of {branch}"
        case "unreachable":
            words = f"{branch} gets nothing, as each record that it matches is taken earlier or fails"
            if fact.example is None:
                return words
            return f"{words}. {other} matches a record" if other else f"{words}. It misses a record"
    subject = (
        f"Whether {branch} and {other} overlap"
        if other
        else f"What {branch} takes"
        if branch
        else "Whether records are lost"
    )
    return f"{subject} is not proved: {fact.reason}"


def with_example(fact: Fact, names: Sequence[str]) -> str:
    return sentence(fact, names) + ("." if fact.example is None else f" such as {example_text(fact.example)}.")
