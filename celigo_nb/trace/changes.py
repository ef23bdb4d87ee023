"""How one JSON value differs from another, field by field."""

import json
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, Literal, NamedTuple

from celigo_nb.flows.plan.model import FindExisting, FindResults, Request, RunSearches, Stage, Upsert

ABSENT: Any = object()
_PLAIN = frozenset({str, int, float, bool, type(None)})


class Change(NamedTuple):
    kind: Literal["added", "changed", "removed"]
    field: str
    before: Any
    after: Any


def reshapes(stage: Stage) -> bool:
    """Whether the stage's output is a changed record, and not another thing, as a request or a result is."""
    return not isinstance(stage, Request | FindResults | FindExisting | RunSearches | Upsert)


@lru_cache(maxsize=10_000)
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
            was, now = old.get(key, ABSENT), new.get(key, ABSENT)
            # Most fields are plain values that keep their type, and a call for each would take most of the time.
            if type(was) is not type(now) or type(was) not in _PLAIN:
                yield from changes(was, now, field_path(field, key))
            elif was != now:
                yield Change("changed", field_path(field, key), was, now)
    elif before != after or isinstance(before, bool) != isinstance(after, bool):
        yield Change("changed", field, before, after)
