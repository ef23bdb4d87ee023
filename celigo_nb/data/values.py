"""Python's one way to read a record's field, to turn a value into text or a number, and to sort values.

All but the sorting are the engine's rules, for work that Python does on each record. The tests hold them
equal to the engine's.
"""

import json
import math
import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import Any, TypeVar

Item = TypeVar("Item")

_POSITION = re.compile("0|[1-9][0-9]{0,9}")
_NAMES_A_ROW = re.compile("[0-9]+|length")
_DECIMAL = re.compile(r"[+-]?(?:(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?|Infinity)")
_PLAIN_NUMBER = re.compile(r"[+-]?(?:(?:[0-9]+|[0-9]{1,3}(?:,[0-9]{3})+)(?:\.[0-9]*)?|\.[0-9]+)")
_IN_OTHER_BASE = re.compile("0(?:[xX][0-9a-fA-F]+|[oO][0-7]+|[bB][01]+)")
_SPACES = "\t\n\v\f\r \xa0\u1680\u2028\u2029\u202f\u205f\u3000\ufeff" + "".join(map(chr, range(0x2000, 0x200B)))


def field_value(record: Any, keys: Sequence[str], default: Any = None) -> Any:
    """What a filter rule finds at a path, or `default`: see `compileExtract` in pipeline/rules/extract.ts.

    An array has only its positions and its `length`. A record that is an array of rows has its first row's fields.
    """
    value = record
    if isinstance(record, list) and record and keys and not _NAMES_A_ROW.fullmatch(keys[0]):
        value = record[0]
    for key in keys:
        if isinstance(value, dict) and key in value:
            value = value[key]
        elif isinstance(value, list) and key == "length":
            value = len(value)
        elif isinstance(value, list) and _POSITION.fullmatch(key) and int(key) < len(value):
            value = value[int(key)]
        else:
            return default
    return value


def key_value(record: Any, name: str, keys: Sequence[str]) -> Any:
    """The value to match or sort a record by: its field called `name`, dots and all, or else the one at `keys`."""
    value = field_value(record, (name,), ...)
    return field_value(record, keys) if value is ... else value


def as_text(value: Any) -> str:
    """A JSON value as the engine's `asText` writes it: text as it is, and "1001" for the float 1001.0."""
    return value if isinstance(value, str) else _stringify(value)


def as_number(value: Any) -> float:
    """A value that is not null as a filter's `number` reads it: commas do not count, and the rest may be NaN."""
    if type(value) is not str:
        return float(value) if type(value) in (int, float) else math.nan
    text = value.replace(",", "").strip(_SPACES) or "0"
    if _IN_OTHER_BASE.fullmatch(text):
        return float(Decimal(int(text, 0)))
    return float(text) if _DECIMAL.fullmatch(text) else math.nan


def _stringify(value: Any) -> str:
    """As `JSON.stringify`, which puts whole-number field names first, and writes fewer numbers with an exponent."""
    if type(value) is int:
        return str(value)
    if isinstance(value, float):
        digits = Decimal(repr(value)).normalize()
        return format(digits, "f" if 1e-6 <= abs(value) < 1e21 else "e") if value else "0"
    if isinstance(value, dict):
        numbered = sorted((name for name in value if _POSITION.fullmatch(name) and int(name) < 2**32 - 1), key=int)
        names = dict.fromkeys([*numbered, *value])
        return "{" + ",".join(f"{_stringify(name)}:{_stringify(value[name])}" for name in names) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(_stringify, value)) + "]"
    return _dumps(value).encode(errors="backslashreplace").decode()


_dumps = json.JSONEncoder(ensure_ascii=False).encode


def sorted_by_value(pairs: Iterable[tuple[Item, Any]], *, descending: bool, lenient: bool = True) -> list[Item]:
    """The items in the order of their values: numbers, text, then objects and arrays. Nulls come last either way.

    If `lenient`, case does not count, and a number that is held as text goes among the numbers.
    """
    items, ranks, nulls = [], list[tuple[int, Any]](), []
    for item, value in pairs:
        # Only NaN differs from itself.
        if value is None or value != value:
            nulls.append(item)
        else:
            items.append(item)
            ranks.append(_rank(value, lenient))
    return [items[at] for at in sorted(range(len(items)), key=ranks.__getitem__, reverse=descending)] + nulls


def _rank(value: Any, lenient: bool) -> tuple[int, Any]:
    if isinstance(value, int | float | Decimal):
        return 0, value
    if isinstance(value, dict | list):
        return 2, json.dumps(value, default=str)
    if isinstance(value, tuple):
        return 3, value
    if lenient and isinstance(value, str) and _PLAIN_NUMBER.fullmatch(text := value.strip()):
        return 0, Decimal(text.replace(",", ""))
    return 1, str(value).casefold() if lenient else str(value)
