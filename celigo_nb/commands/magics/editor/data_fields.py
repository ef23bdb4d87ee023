"""Offers the fields of sample records, written as each place in a flow reads them."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from celigo_nb.commands.magics.editor.samples import Sample
from celigo_nb.flows.plan.reads import TEMPLATE_NAME
from celigo_nb.workspace.routing.completion import Completer

Keys = tuple[str | None, ...]
"""None stands for an array's elements."""

_MAX_OFFERS = 500
_KINDS = {str: "text", int: "number", float: "number", bool: "boolean", dict: "object", list: "array"}
_PATH_BEGUN = re.compile(r"(?:\[[^\]]*]|[^\s{}()\[=])*(?:\[[^\]]*)?\Z")


class Offers(NamedTuple):
    typed: str
    """The text before the cursor that an offer replaces."""
    meanings: dict[str, str]


def in_condition(before: str, samples: list[Sample]) -> Offers:
    typed, meanings = "", dict[str, str]()
    for origin, records in samples:
        start, options = Completer([json.dumps(each).encode() for each in records]).complete(before, _MAX_OFFERS)
        if options and (start == typed or not meanings):
            typed = start
            for text, detail in options:
                meanings.setdefault(text, f"{detail.capitalize() or 'Null'}, in {origin}")
    return Offers(typed, meanings)


def in_template(before: str, samples: list[Sample], *, bare: bool) -> Offers:
    """`before` ends inside a tag. With `bare`, the template reads fields by their names alone."""

    def written(keys: Keys) -> str:
        parts = ("[0]" if key is None else key if _is_template_name(key) else f"[{key}]" for key in keys)
        return ".".join([*([] if bare else ["rows" if keys[0] is None else "record"]), *parts])

    return _paths(_PATH_BEGUN.findall(before[-400:])[0], samples, written)


def as_json_path(before: str, samples: list[Sample], loops: list[str]) -> Offers:
    """`loops` holds the extracts of the `buildArrayHelper` entries around it, whose rows read the current element."""

    def written(keys: Keys) -> str:
        whole = text = "$"
        for key in keys:
            part = "[*]" if key is None else f".{key}" if re.fullmatch(r"\w+( \w+)*", key) else f"[{key!r}]"
            whole += part
            text += "" if key is None and any(loop.startswith(whole) for loop in loops) else part
        return text

    return _paths(before, samples, written)


def as_bare_path(before: str, samples: list[Sample], element: str = "[*]") -> Offers:
    """As Mapper 1.0 and a step's own fields name it."""

    def written(keys: Keys) -> str:
        parts = (element if key is None else f".{key}" if re.fullmatch(r"\w+", key) else f".[{key}]" for key in keys)
        return re.sub(r"^\[\*]", "*", "".join(parts)).removeprefix(".")

    return _paths(before, samples, written)


def _is_template_name(key: str) -> bool:
    return bool(re.fullmatch(TEMPLATE_NAME, key)) and not key[0].isdigit() and key not in ("this", "true", "false")


def _paths(typed: str, samples: list[Sample], written: Callable[[Keys], str]) -> Offers:
    meanings: dict[str, str] = {}
    for origin, records in samples:
        kinds: dict[Keys, dict[str, None]] = {}
        for record in records:
            for keys, value in _members(record, ()):
                kinds.setdefault(keys, {})[_KINDS.get(type(value), "null")] = None
        for keys, found in kinds.items():
            text = written(keys)
            # `$.` and `record.` need not be typed first.
            fits = text.startswith(typed) or _dotted(text).startswith(_dotted(typed))
            fits = fits or (keys[0] or "").startswith(typed)
            if fits and len(meanings) < _MAX_OFFERS:
                meanings.setdefault(text, f"{' or '.join(found).capitalize()}, in {origin}")
    return Offers(typed, meanings)


def _dotted(path: str) -> str:
    """With a dot for what opens a name in brackets, since nobody knows to type that before seeing the name."""
    return re.sub(r"""\.?\[(?![*\d])['"]?""", ".", path)


def _members(value: Any, keys: Keys) -> Iterator[tuple[Keys, Any]]:
    if isinstance(value, dict | list):
        for key, member in value.items() if isinstance(value, dict) else ((None, each) for each in value):
            yield (*keys, key), member
            yield from _members(member, (*keys, key))
