"""Finds the fields of a document that are not simulated, and those that are in no list."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from celigo_nb.flows.documents.model import Document
from celigo_nb.flows.fields.gaps import GAPS, Gap
from celigo_nb.flows.fields.parts import FIELDS

_Keys = tuple[str, ...]
# These are surveyed with the step that they name.
_ENTRIES = ("generator", "processor")


class FieldTest(NamedTuple):
    """One of a gap's paths, taken apart."""

    gap: Gap
    keys: _Keys
    operator: str
    values: list[str]

    def holds_for(self, value: Any) -> bool:
        if not self.operator:
            return not is_empty(value)
        members = value if isinstance(value, list) else [value]
        # The platform takes these in any case of letters, and older documents have "BULK INSERT".
        spelt = {str(each).lower().replace(" ", "_") for each in members if each not in (None, "")}
        listed = {each.lower() for each in self.values}
        return bool(spelt & listed if self.operator == "=" else spelt - listed)


@cache
def tests_of(part: str) -> list[FieldTest]:
    """The tests whose paths start at a part."""
    tests = []
    for gap in GAPS:
        for text in gap.paths.split() if part in gap.parts.split(", ") else []:
            path, operator, values = re.split("(!?=|$)", text, maxsplit=1)
            tests.append(FieldTest(gap, tuple(path.split(".")), operator, values.split("|")))
    return tests


@cache
def known_fields() -> dict[str, list[str]]:
    """Every field of each part, whatever its class."""
    known = {
        part: [*fields.simulated.split(), *fields.without_effect.split(), *fields.children]
        for part, fields in FIELDS.items()
    }
    for start in FIELDS:
        for test in tests_of(start):
            part, (key, *rest) = start, test.keys
            while rest and key in FIELDS[part].children:
                part, (key, *rest) = FIELDS[part].children[key], rest
            if key not in (*known[part], "*"):
                known[part].append(key)
    return known


def is_empty(value: Any) -> bool:
    """Whether a value holds nothing but null, false, 0 and empty text, as the platform's unused settings do."""
    pending = [value]
    while pending:
        each = pending.pop()
        if isinstance(each, dict | list):
            pending += each.values() if isinstance(each, dict) else each
        elif each:
            return False
    return True


def gaps_in(document: Document, part: str) -> dict[Gap, list[str]]:
    """Each feature that the document uses and that is not simulated, with the paths of the fields that ask for it."""
    found: dict[Gap, list[str]] = {}
    for fields, name, start in _objects(document, part):
        for test in tests_of(name):
            for keys, value in _values_at(fields, test.keys, start):
                if test.holds_for(value) and test.gap.applies(document):
                    found.setdefault(test.gap, []).append(".".join(keys))
    return {gap: list(dict.fromkeys(paths)) for gap, paths in found.items()}


def unknown_fields(document: Document, part: str) -> list[str]:
    """The paths of the fields that hold something and are in no list."""
    paths = (
        ".".join((*start, key))
        for fields, name, start in _objects(document, part)
        # An unknown hook has a finding of its own, as have response rules that are wrapped in `{type: [...]}`.
        if name != "hooks" and not (start[:1] == ("responseMapping",) and isinstance(fields.get("type"), list))
        for key, value in fields.items()
        if key not in known_fields()[name] and not _is_bookkeeping(key) and not is_empty(value)
    )
    return list(dict.fromkeys(paths))


def _is_bookkeeping(key: str) -> bool:
    """The platform gives any object an `_id`, and starts the names of its internal fields with two underscores."""
    return key == "_id" or key.startswith("__")


def _objects(document: Document, part: str) -> Iterator[tuple[Document, str, _Keys]]:
    """Each object that can have an effect, with its part and its path. The members of a list share one path."""
    pending: list[tuple[Any, str, _Keys]] = [(document, part, ())]
    while pending:
        value, name, keys = pending.pop()
        if isinstance(value, list):
            pending += ((each, name, keys) for each in reversed(value))
        elif isinstance(value, dict):
            yield value, name, keys
            fields = FIELDS[name]
            for key in reversed(value):
                child = fields.children.get(key)
                if child and child not in _ENTRIES and key not in fields.without_effect.split():
                    pending.append((value[key], child, (*keys, key)))


def _values_at(value: Any, keys: _Keys, start: _Keys) -> Iterator[tuple[_Keys, Any]]:
    if not keys:
        yield start, value
    elif isinstance(value, dict):
        for key in value if keys[0] == "*" else value.keys() & keys[:1]:
            yield from _values_at(value[key], keys[1:], (*start, key))
