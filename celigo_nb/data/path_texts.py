"""The ways to write a column's path: as a label, in a condition, as a mapping's extract and in JavaScript."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress

from celigo_nb.flows.cells.condition_text import path_text
from celigo_nb.flows.cells.conditions import ConditionError, parse_condition
from celigo_nb.flows.documents.field_keys import keys_of
from celigo_nb.flows.plan.paths import EVERY, FieldPath, json_path

_PLAIN_KEY = re.compile(r"[^.\[\]*]+")
_JAVASCRIPT_NAME = re.compile(r"[A-Za-z_$][A-Za-z0-9_$]*")


def extract_text(keys: Sequence[str | int | None]) -> str:
    """A JSONPath, such as `$.lines[*].sku`. A number is a position in an array."""
    text = "$"
    for key in keys:
        if not isinstance(key, str):
            text += "[*]" if key is EVERY else f"[{key}]"
        elif _PLAIN_KEY.fullmatch(key):
            text += f".{key}"
        else:
            text += f'["{key}"]' if "'" in key else f"['{key}']"
    return text


def path_label(path: FieldPath) -> str:
    """`lines[*].sku`. A key with a dot is quoted, so no two paths share a label. The record itself is `$`."""
    return "$" if not path else "['$']" if path == ("$",) else extract_text(path)[1:].removeprefix(".")


def as_extract(path: FieldPath) -> str | None:
    """What a mapping extracts to get the path's values, or None if a JSONPath cannot name one of its keys."""
    text = extract_text(path)
    return text if json_path(text) == list(path) else None


def as_condition(path: FieldPath) -> str | None:
    """How a condition names the field, or None if it cannot. A rule reads one element of an array: here, the first."""
    keys = ["0" if key is EVERY else key for key in path]
    text = path_text(keys)
    with suppress(ConditionError):
        match parse_condition(f"{text} is None"):
            case ["empty", ["string", ["extract", str(read)]]] if list(keys_of(read)) == keys:
                return text
    return None


def as_javascript(path: FieldPath, subject: str = "record") -> str:
    """An expression that gives the value, or an array of them all, and does not throw where the path is absent."""
    for at, key in enumerate(path):
        if key is EVERY:
            elements, rest = f"Object.values({subject} ?? [])", path[at + 1 :]
            method = "flatMap" if EVERY in rest else "map"
            return f"{elements}.{method}(each => {as_javascript(rest, 'each')})" if rest else elements
        subject += _member(key, optional=subject != "record")
    return subject


def _member(key: str, *, optional: bool) -> str:
    if _JAVASCRIPT_NAME.fullmatch(key):
        return f"{'?' * optional}.{key}"
    return f"{'?.' * optional}[{json.dumps(key, ensure_ascii=not key.isprintable())}]"
