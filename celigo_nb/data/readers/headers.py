"""Judges whether a table's row holds names or values, by comparing it with the rows below."""

import re
from itertools import pairwise, zip_longest
from typing import Any, Literal

_NUMBER = re.compile(r"(?!\d\d?\.\d\d?\.\d+$)[-+]?[$€£]?\d[\d.,]*(e[-+]?\d+)?%?", re.IGNORECASE)
_EMAIL = re.compile(r"[^@\s]+@[^@\s]+\.\w+")
_PERIOD = re.compile(r"(19|20)\d\d((0[1-9]|1[0-2])([0-3]\d)?)?")
_NO_VALUE = {"", "-", "n/a", "na", "nan", "none", "null", "#n/a"}


def _text(cell: Any) -> str:
    text = "" if cell is None else str(cell).strip()
    return "" if text.lower() in _NO_VALUE else text


def _pattern(text: str) -> str | None:
    """What values of one kind share, as `SO-0` for `SO-1001`. Plain words have none."""
    if _NUMBER.fullmatch(text):
        return "0"
    if _EMAIL.fullmatch(text):
        return "@"
    if text.lower() in ("true", "false"):
        return "true"
    pattern, numbers = re.subn(r"\d+", "0", text)
    return pattern if numbers else None


def _columns(row: list[Any], below: list[list[Any]]) -> list[tuple[str, list[str]]]:
    """Each filled cell of the row, with the values under it."""
    return [
        (text, [value for cells in below if at < len(cells) and (value := _text(cells[at]))])
        for at, cell in enumerate(row)
        if (text := _text(cell))
    ]


def _names_column(text: str, values: list[str]) -> bool:
    patterns = set(map(_pattern, values))
    return _pattern(text) is None and len(patterns) == 1 and None not in patterns


def holds_names(row: list[Any], below: list[list[Any]]) -> bool:
    """Whether a word of the row stands above a column of numbers, dates or codes."""
    return any(_names_column(*column) for column in _columns(row, below))


def holds_units(row: list[Any], below: list[list[Any]]) -> bool:
    """Whether the row has nothing but words or dashes above columns of numbers, as a header's second row does."""
    columns = _columns(["unit" if cell == "-" else cell for cell in row], below)
    return len(row) > 1 and bool(columns) and all(len(each[1]) > 1 and _names_column(*each) for each in columns)


def continues_header(top: list[Any], row: list[Any], below: list[list[Any]]) -> bool:
    """Whether the row under the header names the columns too, as `id, city, zip` does under `Order, Ship, Ship`."""
    columns = _columns(row, below)
    if len(row) < 2 or not below or any(_pattern(text) or text in values for text, values in columns):
        return False
    has_groups = any(_text(left) and left == right for left, right in pairwise(top))
    if has_groups and len({text for text, _ in columns}) == len(row):
        return True
    # One word among numbers is more often a value, such as "pending", unless it stands above the ids.
    named = [text for text, values in columns if len(values) > 1 and _names_column(text, values)]
    return len(named) > 1 or named == [_text(row[0])]


def column_patterns(rows: list[list[Any]]) -> dict[int, str]:
    """By position, the pattern of each column whose values all have the same one."""
    found = {}
    for at, cells in enumerate(zip_longest(*rows)):
        patterns = {_pattern(text) for text in map(_text, cells) if text}
        if len(patterns) == 1 and (pattern := patterns.pop()):
            found[at] = pattern
    return found


def fits(row: list[Any], patterns: dict[int, str]) -> bool:
    """Whether the row shows itself to be a record of the table that has these `column_patterns`."""
    texts = dict(enumerate(map(_text, row)))
    matches = [_pattern(texts.get(at, "")) == pattern for at, pattern in patterns.items() if texts.get(at) or at == 0]
    return bool(matches) and all(matches)


def holds_values(row: list[Any], below: list[list[Any]]) -> Literal["yes", "maybe", "no"]:
    """Whether the row is a record like those below it."""
    below = [cells for cells in below if cells != row]
    columns = _columns(row, below)
    alike = [
        text
        for text, values in columns
        if (pattern := _pattern(text))
        and (pattern in map(_pattern, values) if below else not re.search("[A-Za-z]", pattern))
        # A year, month or day names a column, unless the column holds such.
        and not (_PERIOD.fullmatch(text) and not (values and all(map(_PERIOD.fullmatch, values))))
    ]
    if holds_names(row, below) and alike[:1] != [columns[0][0]]:
        return "maybe" if any(_pattern(text) != "0" for text in alike) else "no"
    if not alike:
        return "maybe" if any(text in values for text, values in columns) else "no"
    if alike == [str(at) for at in range(len(columns))]:
        # How pandas names columns that have no names.
        return "maybe" if len(columns) == 1 else "no"
    if _pattern(columns[0][0]) is None and all(each.isdecimal() and len(each) < 9 for each in alike):
        # Sizes, weeks or quantities after a label.
        steps = [int(after) - int(before) for before, after in pairwise(alike)]
        if steps == [1] or (len(steps) > 1 and min(steps) > 0):
            return "no" if len(steps) > 1 and len(set(steps)) == 1 else "maybe"
    return "yes"
