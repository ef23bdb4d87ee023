"""A script's `input`, `output` and `error`."""

import io
from typing import Any, Self
from weakref import WeakValueDictionary

from celigo_nb.platforms.script_snap.python_host.documents import parsed, plain
from celigo_nb.platforms.script_snap.python_host.java_collections import NoSuchElementException
from celigo_nb.platforms.script_snap.python_host.journal import Journal


class Input:
    def __init__(self, lines: io.BufferedReader, journal: Journal) -> None:
        self._lines, self._journal = lines, journal
        self._count, self._ended = 0, False
        self._alive: WeakValueDictionary[int, Any] = WeakValueDictionary()

    def hasNext(self) -> bool:
        if not self._ended and not self._lines.peek(1):
            self._ended = True
            self._journal.write("next", 0)
        return not self._ended

    def next(self) -> Any:
        line = self._lines.readline()
        if not line:
            raise NoSuchElementException("The input view has no more documents.")
        self._journal.write("next", 1)
        number, self._count = self._count, self._count + 1
        document = parsed(line)
        if isinstance(document, dict | list):
            vars(document)["_number"] = number
            self._alive[number] = document
        return document

    def number_of(self, document: object) -> int | None:
        """A copy carries its original's number, so the object itself must match too."""
        number = getattr(document, "_number", -1)
        return number if number in self._alive and self._alive[number] is document else None

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Any:
        if not self.hasNext():
            raise StopIteration
        return self.next()


class Output:
    def __init__(self, view: str, documents: Input, journal: Journal) -> None:
        self._view, self._documents, self._journal = view, documents, journal

    def write(self, *arguments: object) -> None:
        if len(arguments) not in (1, 2):
            raise TypeError(f"{self._view}.write takes (data) or (document, data), not {len(arguments)} arguments.")
        data, number = plain(arguments[-1]), self._documents.number_of(arguments[0])
        if len(arguments) == 1 or number is None:
            self._journal.write("finding", "snap-write-without-lineage", {})
        self._journal.write(self._view, number, data)
