"""How one JSON value differs from another, field by field."""

import json
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from celigo_nb.flows.plan.model import FindExisting, FindResults, Request, RunSearches, Stage, Upsert

ABSENT: Any = object()


class Change(NamedTuple):
    kind: Literal["added", "changed", "removed"]
    field: str
    before: Any
    after: Any


def reshapes(stage: Stage) -> bool:
    """Whether the stage's output is a changed record, and not another thing, as a request or a result is."""
    return not isinstance(stage, Request | FindResults | FindExisting | RunSearches | Upsert)


def field_path(parent: str, key: str | int) -> str:
    if isinstance(key, int):
        return f"{parent}[{key}]"
    if not key or any(character in key for character in ".[]"):
        return f"{parent}[{json.dumps(key, ensure_ascii=False)}]"
    return f"{parent}.{key}" if parent else key


def changes(before: Any, after: Any, field: str = "") -> Iterator[Change]:
    """Each field that differs. Arrays are compared by position. As in JSON, true is not 1, and 1.0 is."""
    if before is ABSENT or after is ABSENT:
        if before is not after:
            yield Change("added", field, None, after) if before is ABSENT else Change("removed", field, before, None)
    elif isinstance(before, dict | list) and type(before) is type(after):
        old, new = (each if isinstance(each, dict) else dict(enumerate(each)) for each in (before, after))
        for key in old | new:
            yield from changes(old.get(key, ABSENT), new.get(key, ABSENT), field_path(field, key))
    elif before != after or isinstance(before, bool) != isinstance(after, bool):
        yield Change("changed", field, before, after)
