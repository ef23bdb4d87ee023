"""What a spreadsheet's number format means for the value that is read."""

import operator
import re
from functools import lru_cache

from openpyxl.styles.numbers import is_date_format

_TOKEN = re.compile(r'"[^"]*"|\[[^\]]*\]|[\\_*].|.')
_CONDITION = re.compile(r"\[([<>]=?|=)(\d+)\]")
_COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq}
_PLACEHOLDERS = ("0", "#")


@lru_cache
def _sections(code: str) -> list[list[str]]:
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(code):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    return sections


def _pads(section: list[str]) -> bool:
    placeholders = [token for token in section if token in _PLACEHOLDERS]
    return len(placeholders) > 1 and placeholders[0] == "0" and not set(section) & set(".,%/Ee")


def changes_value(code: str) -> bool:
    """Whether a number in this format is read as something else: a date, a time, or text with leading zeros."""
    return is_date_format(code) or any(map(_pads, _sections(code)))


@lru_cache
def shows_time(code: str) -> bool:
    return _shows(code, "hHsS")


@lru_cache
def shows_date(code: str) -> bool:
    return _shows(code, "dDyY")


def _shows(code: str, letters: str) -> bool:
    tokens = _sections(code)[0]
    # Letters after a number, as in `0.00 USD`, are a unit.
    return next((token for token in tokens if token in letters or token in _PLACEHOLDERS), "0") in letters


def padded(number: int, code: str) -> str | None:
    """The number as a format such as `00000` or `000-00-0000` shows it, or None if the format adds no zeros."""
    section = next((each for each in _sections(code) if _applies(each, number)), [])
    if number < 0 or not _pads(section):
        return None
    first = section.index("0")
    digits, parts = str(number), []
    for at, token in reversed(list(enumerate(section))):
        if at == first:
            parts.append(digits or "0")
        elif token in _PLACEHOLDERS:
            parts.append(digits[-1:] or token.strip("#"))
            digits = digits[:-1]
        elif token[0] not in "[_*":
            parts.append(token[1:-1] if token[0] == '"' else token[-1])
    return "".join(reversed(parts))


def _applies(section: list[str], number: int) -> bool:
    conditions = filter(None, map(_CONDITION.fullmatch, section))
    return all(_COMPARISONS[each[1]](number, int(each[2])) for each in conditions)
