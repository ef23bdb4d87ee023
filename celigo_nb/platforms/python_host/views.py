"""A script's `input`, `output` and `error`, which turn JSON into its maps and lists, and back."""

import io
import json
import math
from collections.abc import Mapping, Set, ValuesView
from datetime import date, time
from typing import Any, Self
from weakref import WeakValueDictionary

from celigo_nb.nesting import MAX_DEPTH
from celigo_nb.platforms.python_host.java import ArrayList, LinkedHashMap, NoSuchElementException
from celigo_nb.platforms.python_host.journal import report
from celigo_nb.platforms.python_host.python2 import DictIterator

_Path = tuple[str | int, ...]


def _as_java(value: Any) -> Any:
    return ArrayList(map(_as_java, value)) if type(value) is list else value


_decoder = json.JSONDecoder(object_pairs_hook=lambda pairs: LinkedHashMap((key, _as_java(v)) for key, v in pairs))


def _unwritable(value: object, path: _Path, reason: str) -> TypeError:
    place = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in path)
    return TypeError(f"Cannot write the {type(value).__name__} at ${place}: {reason}.")


def _as_json(value: object, path: _Path = (), within: tuple[int, ...] = ()) -> object:
    """The value in JSON's own types. `within` has the ids of the containers around it."""
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, BaseException):
        return str(value) or type(value).__name__
    if isinstance(value, date | time):
        return value.isoformat()
    if not isinstance(value, Mapping | list | tuple | Set | ValuesView | DictIterator | range):
        raise _unwritable(value, path, "JSON has no such type")
    if id(value) in within:
        raise _unwritable(value, path, "it contains itself")
    if len(within) >= MAX_DEPTH:
        raise _unwritable(value, path[:5], f"it is nested more than {MAX_DEPTH} deep below there")
    within = (*within, id(value))
    if not isinstance(value, Mapping):
        return [_as_json(item, (*path, index), within) for index, item in enumerate(value)]
    fields = {}
    for key, item in value.items():
        if not isinstance(key, str | int | float):
            raise _unwritable(value, path, f"it has a key of type {type(key).__name__}")
        name = key if isinstance(key, str) else json.dumps(key)
        if name in fields:
            raise _unwritable(value, path, f"two of its keys are both written as {name}")
        fields[name] = _as_json(item, (*path, name), within)
    return fields


class Input:
    """The script's `input`."""

    def __init__(self, lines: io.BufferedReader) -> None:
        self._lines, self._count, self._ended = lines, 0, False
        self._alive: WeakValueDictionary[int, Any] = WeakValueDictionary()

    def hasNext(self) -> bool:
        if not self._ended and not self._lines.peek(1):
            self._ended = True
            report("next", 0)
        return not self._ended

    def next(self) -> Any:
        line = self._lines.readline()
        if not line:
            raise NoSuchElementException("The input view has no more documents.")
        report("next", 1)
        number, self._count = self._count, self._count + 1
        document = _as_java(_decoder.decode(line.decode()))
        if isinstance(document, dict | list):
            vars(document)["_number"] = number
            self._alive[number] = document
        return document

    def number_of(self, document: object) -> int | None:
        """Which input document this is, if any. A copy carries its original's number, so the object must match too."""
        number = getattr(document, "_number", -1)
        return number if number in self._alive and self._alive[number] is document else None

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Any:
        if not self.hasNext():
            raise StopIteration
        return self.next()


class Output:
    """The script's `output` or `error`."""

    def __init__(self, view: str, documents: Input) -> None:
        self._view, self._documents = view, documents

    def write(self, *arguments: object) -> None:
        if len(arguments) not in (1, 2):
            raise TypeError(f"{self._view}.write takes (data) or (document, data), not {len(arguments)} arguments.")
        data, number = _as_json(arguments[-1]), self._documents.number_of(arguments[0])
        if len(arguments) == 1 or number is None:
            report("finding", "snap-write-without-lineage", {})
        report(self._view, number, data)
