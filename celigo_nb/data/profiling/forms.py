"""Tells the form of each value: its JSON type and, for a text, whether it spells a number or a date."""

import re
import string
from enum import IntFlag, auto
from functools import lru_cache
from operator import ne
from typing import Any

import numpy as np

from celigo_nb.data.columns import Numbers, json_type


class Form(IntFlag):
    STRING = auto()
    NUMBER = auto()
    BOOLEAN = auto()
    NULL = auto()
    OBJECT = auto()
    ARRAY = auto()
    EMPTY = auto()
    SPACED = auto()
    """It starts or ends with white space."""
    WHOLE = auto()
    DECIMAL = auto()
    PADDED = auto()
    """Digits after a 0, which a number would lose."""
    ISO = auto()
    MONTH_FIRST = auto()
    DAY_FIRST = auto()
    EITHER_FIRST = auto()
    YEAR_FIRST = auto()
    DOTTED = auto()
    DASHED = auto()
    NAMED_MONTH = auto()


TYPES = {name: Form[name.upper()] for name in ("string", "number", "boolean", "null", "object", "array")}

# A text's outline has 9 for each digit and a for each letter, so a column has few outlines, and each is read once.
# A leading zero is marked first.
_ZERO = b"\x01"
_OUTLINE = bytes.maketrans(f"{string.digits}{string.ascii_letters}".encode(), b"9" * 10 + b"a" * 52)
_MAX_LENGTH = 40
_BY_OUTLINE = {
    Form.PADDED: re.compile(rb"\x019+(\.9+)?"),
    Form.WHOLE: re.compile(rb"\x01|-?9{1,15}"),
    Form.DECIMAL: re.compile(rb"(\x01|-?9+)\.9+|-?9{1,3}(,999)+(\.9+)?"),
    Form.ISO: re.compile(rb"9999-99-99([a ]99(:99(:99([.,]9+)?)?)? ?(a|[+-]99(:?99)?)?)?"),
}
_MAY_BE_DATE = re.compile(rb"[\x019]9{0,3}[/.-]99?[/.-]9|(a+,? )?([\x019]9?[ -]a{3,9}\.?|a{3,9}\.? 99?(aa)?),?[ -]9999")
_DAY, _MONTH, _YEAR = "(?:0?[1-9]|[12][0-9]|3[01])", "(?:0?[1-9]|1[0-2])", "(?:19|20)[0-9]{2}"
_NAME = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\\.?"
_DATES = {
    Form.EITHER_FIRST: f"{_MONTH}/{_MONTH}/(?:19|20)?[0-9]{{2}}",
    Form.MONTH_FIRST: f"{_MONTH}/{_DAY}/(?:19|20)?[0-9]{{2}}",
    Form.DAY_FIRST: f"{_DAY}/{_MONTH}/(?:19|20)?[0-9]{{2}}",
    Form.YEAR_FIRST: f"{_YEAR}[/.-]{_MONTH}[/.-]{_DAY}",
    Form.DOTTED: rf"{_DAY}\.{_MONTH}\.{_YEAR}",
    Form.DASHED: f"{_DAY}-{_DAY}-{_YEAR}",
    Form.NAMED_MONTH: f"(?:[a-z]{{3,9}},? )?(?:{_DAY}[ -]{_NAME}|{_NAME} {_DAY}(?:st|nd|rd|th)?),?[ -]{_YEAR}",
}
_DATE = re.compile(
    "(?:" + "|".join(f"(?P<{form.name}>{text})" for form, text in _DATES.items()) + ")(?:,?[ T][0-9]{1,2}:[0-9]{2}.*)?",
    re.IGNORECASE,
)
_UNSURE = -1


def forms_of(values: list[Any], types: set[type]) -> Numbers:
    """A `Form` for each of a column's values, which are of no other `types`."""
    if types == {str}:
        return _text_forms(values)
    if types <= {int, float}:
        return np.full(len(values), Form.NUMBER, np.intp)
    forms = np.array([TYPES[json_type(each)] for each in values], np.intp)
    forms[[at for at, each in enumerate(values) if getattr(each, "size", None) == 0]] |= Form.EMPTY
    if str in types:
        texts = np.flatnonzero(forms == Form.STRING)
        forms[texts] = _text_forms([values[at] for at in texts.tolist()])
    return forms


def _text_forms(texts: list[str]) -> Numbers:
    stripped = list(map(str.strip, texts))
    joined = "\0".join(["", *stripped])
    if joined.count("\0") > len(texts):
        joined = "\0".join(["", *(each.replace("\0", "?") for each in stripped)])
    outlines = joined.encode(errors="replace").replace(b"\x000", b"\0" + _ZERO).translate(_OUTLINE).split(b"\0")[1:]
    known = {each: _outline_form(each) if len(each) <= _MAX_LENGTH else 0 for each in set(outlines)}
    if len(set(known.values())) == 1:
        forms = np.full(len(texts), known[outlines[0]], np.intp)
    else:
        forms = np.fromiter(map(known.__getitem__, outlines), np.intp, len(texts))
    for at in np.flatnonzero(forms == _UNSURE).tolist():
        date = _DATE.fullmatch(stripped[at])
        forms[at] = Form[str(date.lastgroup)] if date else 0
    if stripped != texts:
        forms[np.fromiter(map(ne, stripped, texts), np.bool_)] |= Form.SPACED
    if "" in texts:
        forms[texts.index("")] |= Form.EMPTY
    return forms | Form.STRING


@lru_cache(maxsize=4096)
def _outline_form(outline: bytes) -> int:
    for form, pattern in _BY_OUTLINE.items():
        if pattern.fullmatch(outline):
            return int(form)
    return _UNSURE if _MAY_BE_DATE.match(outline) else 0
