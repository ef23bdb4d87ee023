"""Documents from JSON to a script's maps and lists, and back."""

import json
import math
from collections.abc import Mapping, Set, ValuesView
from datetime import date, time
from typing import Any

from celigo_nb.nesting import MAX_DEPTH
from celigo_nb.platforms.script_snap.python_host.java_collections import ArrayList, LinkedHashMap

Trail = tuple[str | int, ...]


def _listed(value: Any) -> Any:
    return ArrayList(map(_listed, value)) if type(value) is list else value


_decoder = json.JSONDecoder(object_pairs_hook=lambda pairs: LinkedHashMap((key, _listed(v)) for key, v in pairs))


def parsed(line: bytes) -> Any:
    return _listed(_decoder.decode(line.decode()))


def _unwritable(value: object, trail: Trail, reason: str) -> TypeError:
    path = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in trail)
    return TypeError(f"Cannot write the {type(value).__name__} at ${path}: {reason}.")


def plain(value: object, trail: Trail = (), within: tuple[int, ...] = ()) -> object:
    """The value in JSON's own types. `within` has the ids of the containers around it."""
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, BaseException):
        return str(value) or type(value).__name__
    if isinstance(value, date | time):
        return value.isoformat()
    if not isinstance(value, Mapping | list | tuple | Set | ValuesView | range):
        raise _unwritable(value, trail, "JSON has no such type")
    if id(value) in within:
        raise _unwritable(value, trail, "it contains itself")
    if len(within) >= MAX_DEPTH:
        raise _unwritable(value, trail[:5], f"it is nested more than {MAX_DEPTH} deep below there")
    within = (*within, id(value))
    if not isinstance(value, Mapping):
        return [plain(item, (*trail, index), within) for index, item in enumerate(value)]
    fields = {}
    for key, item in value.items():
        if not isinstance(key, str | int | float):
            raise _unwritable(value, trail, f"it has a key of type {type(key).__name__}")
        name = key if isinstance(key, str) else json.dumps(key)
        if name in fields:
            raise _unwritable(value, trail, f"two of its keys are both written as {name}")
        fields[name] = plain(item, (*trail, name), within)
    return fields
