"""JSON values cut to a size that a browser can take, with enough left to ask for the rest."""

import json
from itertools import islice
from typing import Any

from celigo_nb.display.blocks import clipped, clipped_json
from celigo_nb.redactor import redactor
from celigo_nb.secret_names import label_of
from celigo_nb.trace.changes import Change

_CELL_CHARACTERS = 200
_TEXT_CHARACTERS = 1000
_WHOLE_TEXT_CHARACTERS = 200_000
_MAX_MEMBERS = 200
_MAX_VALUES = 2000
_MAX_DEPTH = 12
_KINDS = {str: "string", int: "number", float: "number", bool: "boolean", dict: "object", list: "array"}


def _kind_of(value: Any) -> str:
    return _KINDS.get(type(value), "null")


def as_json(value: Any, path: str = "") -> str:
    return clipped_json(value, _CELL_CHARACTERS, path)


def shown_change(change: Change) -> dict[str, str | None]:
    return {
        "kind": change.kind,
        "field": change.field,
        "before": None if change.kind == "added" else as_json(change.before, change.field),
        "after": None if change.kind == "removed" else as_json(change.after, change.field),
    }


def cell(fields: dict[str, Any], name: str) -> tuple[str, str]:
    if name not in fields:
        return "", "absent"
    value = redactor.value(fields[name], label_of(fields, name))
    return clipped(value, _CELL_CHARACTERS) if isinstance(value, str) else as_json(value), _kind_of(value)


def tree(value: Any, offset: int = 0) -> dict[str, Any]:
    """Its members or characters from `offset` on. Outer levels are filled first."""
    value = redactor.value(value)
    if isinstance(value, str):
        return {"kind": "string", "size": len(value), "text": value[offset : offset + _WHOLE_TEXT_CHARACTERS]}
    root = _node(value)
    level, room = [(root, value)], _MAX_VALUES
    for _ in range(_MAX_DEPTH):
        containers, level = [pair for pair in level if isinstance(pair[1], dict | list)], []
        for node, container in containers:
            members = container.items() if isinstance(container, dict) else enumerate(container)
            start = offset if node is root else 0
            for key, member in islice(members, start, start + min(_MAX_MEMBERS, room)):
                node["members"].append((key, child := _node(member)))
                level.append((child, member))
                room -= 1
    return root


def _node(value: Any) -> dict[str, Any]:
    if isinstance(value, dict | list):
        return {"kind": _kind_of(value), "size": len(value), "members": []}
    text = value if isinstance(value, str) else json.dumps(value)
    return {"kind": _kind_of(value), "size": len(text), "text": text[:_TEXT_CHARACTERS]}
