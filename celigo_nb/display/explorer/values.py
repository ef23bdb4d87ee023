"""JSON values cut to a size that a browser can take, with enough left to ask for the rest."""

import json
from collections.abc import Sequence
from itertools import islice
from typing import Any

from celigo_nb.display.blocks import clipped, clipped_json
from celigo_nb.display.protocol import Container, Kind, Path, Scalar, TableRow, Value
from celigo_nb.redactor import redactor
from celigo_nb.secret_names import MASK, label_of

MAX_COLUMNS = 30

_MAX_CELL_CHARACTERS = 200
_MAX_MEMBER_CHARACTERS = 1000
_MAX_TEXT_CHARACTERS = 200_000
_MAX_MEMBERS = 200
_MAX_VALUES = 2000
_MAX_DEPTH = 12
_KINDS: dict[type, Any] = {
    str: "string",
    int: "number",
    float: "number",
    bool: "boolean",
    dict: "object",
    list: "array",
}


def table_page(
    window: Sequence[tuple[str, str | None, dict[str, Any]]], leading: Sequence[str] = ()
) -> tuple[list[str], list[TableRow]]:
    """From each row's name, trace key and fields: the columns that fit, from the `leading` ones on, and the rows."""
    columns = list(dict.fromkeys([*leading, *(name for _, _, fields in window for name in fields)]))[:MAX_COLUMNS]
    return columns, [TableRow(row, key, [cell(fields, name) for name in columns]) for row, key, fields in window]


def nested_cell(fields: dict[str, Any], keys: Sequence[str], *, is_secret: bool) -> tuple[str, Kind]:
    """As `cell`, for a field at any depth. What is inside a secret is masked, as is all if the row `is_secret`."""
    for key in keys[:-1]:
        is_secret = is_secret or redactor.is_secret(label_of(fields, key))
        fields = inner if isinstance(inner := fields.get(key), dict) else {}
    return (MASK, "string") if is_secret and keys[-1] in fields else cell(fields, keys[-1])


def cell(fields: dict[str, Any], name: str) -> tuple[str, Kind]:
    """The text and the kind of one field, for a table."""
    if name not in fields:
        return "", "absent"
    value = redactor.value(fields[name], label_of(fields, name))
    clip = clipped if isinstance(value, str) else clipped_json
    return clip(value, _MAX_CELL_CHARACTERS), _KINDS.get(type(value), "null")


def tree(value: Any, offset: int = 0, path: Path | None = None) -> Value:
    """The members or characters of the value at `path`, from `offset` on, as many as fit. Outer levels come first."""
    for key in path or []:
        value = value[key]
    value = redactor.value(value)
    if isinstance(value, str):
        return Scalar("string", len(value), value[offset : offset + _MAX_TEXT_CHARACTERS])
    root = _node(value)
    level, room = [(root, value)], _MAX_VALUES
    for _ in range(_MAX_DEPTH):
        containers, level = [(node, each) for node, each in level if isinstance(node, Container)], []
        for node, container in containers:
            members = container.items() if isinstance(container, dict) else enumerate(container)
            start = offset if node is root else 0
            for key, member in islice(members, start, start + min(_MAX_MEMBERS, room)):
                node.members.append((key, child := _node(member)))
                level.append((child, member))
                room -= 1
    return root


def _node(value: Any) -> Value:
    kind = _KINDS.get(type(value), "null")
    if isinstance(value, dict | list):
        return Container(kind, len(value), [])
    text = value if isinstance(value, str) else json.dumps(value)
    return Scalar(kind, len(text), text[:_MAX_MEMBER_CHARACTERS])
