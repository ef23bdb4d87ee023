"""Completes a condition as it is typed, with the fields and values of the records."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from celigo_nb.data.values import field_value
from celigo_nb.flows.cells.condition_text import literal_text, path_text
from celigo_nb.redactor import redactor

Keys = tuple[str, ...]

_MAX_RECORDS = 2000
_MAX_DEPTH = 6
_MAX_OPTIONS = 8
_MAX_CHARACTERS = 80
_KINDS = {str: "text", int: "number", float: "number", bool: "boolean"}

_FIELD = r"(?:`[^`]*`|\w+)(?:\.(?:`[^`]*`|\w+)|\[\d+])*"
_TEXT = r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'"""
_VALUE_BEGUN = re.compile(
    rf"(?<![\w.])(?P<field>{_FIELD})"
    rf"(?:\s*(?:[=!<>]=|[<>])|\s+(?:not\s+)?in\s*[\[(](?:\s*(?:{_TEXT}|[\w.-]+)\s*,)*|\.(?:startswith|endswith|contains)\()"
    r"""\s*(?P<typed>"[^"]*|'[^']*|[\w.-]*)$"""
)
_FIELD_BEGUN = re.compile(
    r"(?:^|[(+*/%<>=-]|\b(?:and|or|not|in)\s)\s*(?P<typed>(?:`[^`]*`|[\w.]|\[\d+])*(?:`[^`]*)?)$",
)


class Completer:
    def __init__(self, rows: list[bytes]) -> None:
        found: dict[Keys, Counter[tuple[type, Any]]] = defaultdict(Counter)
        for row in rows[:: len(rows) // _MAX_RECORDS + 1]:
            record = json.loads(row)
            # Rules read a group's first row.
            for keys, value in _leaves(record[0] if record and isinstance(record, list) else record, ()):
                # Only paths at which a rule finds this value: a group's `length` hides that of its first row.
                if field_value(record, keys, ...) == value:
                    found[keys][type(value), value] += 1
        self._values = {path_text(keys): values for keys, values in found.items() if keys}

    def complete(self, before: str, limit: int = _MAX_OPTIONS) -> tuple[str, list[tuple[str, str]]]:
        """The end of `before` that an option would replace, and each option with its type or its share."""
        recent = before[-400:]
        if (begun := _VALUE_BEGUN.search(recent)) and begun["field"] in self._values:
            options = self._value_options(begun["field"], begun["typed"])
            if options or not begun["typed"].isidentifier():
                return begun["typed"], options
        in_text = re.search("[\"']", re.sub(rf"{_TEXT}|`[^`]*`?", "", before))
        if in_text or not (begun := _FIELD_BEGUN.search(recent)):
            return "", []
        typed = begun["typed"].replace("`", "").casefold()
        names = (
            [] if typed[:1].isdigit() else [name for name in self._values if typed in name.replace("`", "").casefold()]
        )
        names.sort(key=lambda name: not name.lstrip("`").casefold().startswith(typed))
        if names == [begun["typed"]]:
            return "", []
        return begun["typed"], [(name, self._kind(name)) for name in names[:limit]]

    def _kind(self, field: str) -> str:
        return " or ".join(dict.fromkeys(_KINDS[kind] for kind, _ in self._values[field] if kind in _KINDS))

    def _value_options(self, field: str, typed: str) -> list[tuple[str, str]]:
        values, start = self._values[field], typed.lstrip("\"'").casefold()
        total, options = values.total(), list[tuple[str, str]]()
        for (_, value), times in values.most_common():
            fits = value is not None and str(value).casefold().startswith(start) and len(str(value)) <= _MAX_CHARACTERS
            fits = fits and len(options) < _MAX_OPTIONS and redactor.value(value, field) == value
            if fits and literal_text(value) != typed:
                options.append((literal_text(value), f"{times / total:.0%}" if times * 100 >= total else "<1%"))
        return options


def _leaves(value: Any, keys: Keys) -> Iterator[tuple[Keys, Any]]:
    if not isinstance(value, dict | list):
        yield keys, value
    elif len(keys) < _MAX_DEPTH:
        members = value.items() if isinstance(value, dict) else [*enumerate(value[:1]), ("length", len(value))]
        for key, member in members:
            yield from _leaves(member, (*keys, str(key)))
