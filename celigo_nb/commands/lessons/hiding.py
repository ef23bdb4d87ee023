"""What a lesson leaves out. A notebook shows what its author types or prints, but a lesson is for other people."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from celigo_nb.redactor import redactor
from celigo_nb.workspace.account.masking import masking
from celigo_nb.workspace.cases.secrecy import leaves

_COMMONPLACE = re.compile(r"[a-z]{,10}|-?[\d.]{,5}")
"""A value such as "paid" or 1001, which is in any text about orders and says nothing of a customer."""
_START_LENGTH = 24
_TEXT_TYPES = ("text/plain", "text/markdown")
_NOT_CODE = re.compile(r"\A\s*%%(?:writefile|bash|sh)\b[\s\S]*|^[ \t]*(?:!|%env\b).*", re.MULTILINE)
"""Files and commands, where what follows `password=` is the password itself and no expression."""


class Hider:
    """Masks secrets, and the values of one notebook's private mocks and pulled records."""

    def __init__(self, private: Iterable[Any]) -> None:
        values = {str(value) for _, value in leaves(list(private)) if not isinstance(value, bool | None)}
        telling = [value for value in values if not _COMMONPLACE.fullmatch(value)]
        self.printed = masking(_spellings(values))
        """For what Python has printed or displayed, which may be a private record itself."""
        self.prose = masking(_spellings(telling))
        self.code = masking(_spellings(telling), code=True)

    def source(self, cell: str) -> str:
        return _NOT_CODE.sub(lambda match: self.prose(match[0]), self.code(cell))

    def finds_in(self, data: Any) -> bool:
        """Whether a JSON value holds anything to hide. A text in it may be code, or more JSON."""
        texts = {str(value) for _, value in leaves(data)}
        return any(self.code(text) != text for text in texts)


def learn_from(cell: Any) -> None:
    """What is masked in one place of a lesson must be masked in all."""
    is_code = cell.cell_type == "code"
    redactor.learn_text(cell.source, code=is_code)
    outputs = cell.get("outputs", [])
    texts = [*_NOT_CODE.findall(cell.source if is_code else ""), "".join(each.get("text", "") for each in outputs)]
    for each in outputs:
        texts += [each.get("evalue", ""), *(each.get("data", {}).get(kind, "") for kind in _TEXT_TYPES)]
    for text in texts:
        redactor.learn_text(text)


def _spellings(values: Iterable[str]) -> Iterator[str]:
    """As it is, as JSON and `repr` escape it, line by line, and cut short as in a DataFrame."""
    for value in values:
        yield from (value, json.dumps(value)[1:-1], repr(value)[1:-1], value[:_START_LENGTH], *value.splitlines())
