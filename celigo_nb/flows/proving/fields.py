"""The values to try in a field, so that every value that a record could hold acts as one of them does."""

from collections.abc import Iterator
from copy import copy
from enum import IntEnum
from typing import Any, NamedTuple

from celigo_nb.flows.cells.conditions import FALSY
from celigo_nb.flows.proving.clauses import Clause, Path
from celigo_nb.flows.proving.numbers import as_date, numbers_for
from celigo_nb.flows.proving.texts import Texts, constants_of, go_together, spellings

ABSENT = ...
_MAX_ELEMENTS = 20


class Sort(IntEnum):
    """How a value strikes a reader. An example takes the lowest that will do."""

    ORDINARY = 1
    HOLDER = 2
    """An object that is there for the fields inside it."""
    MISSING = 4
    MISTYPED = 8


class Value(NamedTuple):
    value: Any
    sort: Sort


class Field:
    def __init__(self, path: Path, clauses: list[Clause], *, is_holder: bool) -> None:
        """`is_holder` says that a rule also reads a path under this one."""
        self.path, self.clauses, self._is_holder = path, clauses, is_holder
        self._conversions = {each for clause in clauses for each in clause.conversions}
        self._is_numeric = bool(self._conversions & {"number", "epochtime"})
        texts = [each for each in clauses if "string" in each.conversions and each.test != "empty"]
        self.listings = [
            each for each in texts if each.test == "equal" and not each.changes and not self._is_json(each)
        ]
        """The clauses that only ask whether it is one of some texts."""
        self._listed = {*constants_of(self.listings), *(["true", "false"] if "boolean" in self._conversions else [])}
        self._texts = Texts([each for each in clauses if "string" in each.conversions])
        shapes = [each for each in texts if each not in self.listings]
        self._loose_shapes = [] if self._covers(shapes) else shapes
        self.loose = [each for each in clauses if each.obstacle or not each.reads_one_field] + self._loose_shapes
        """The clauses for which some value may act as none of `values` does."""
        unique: dict[str, Value] = {}
        for each in self._values():
            unique.setdefault(repr(each.value), each)
        self.values = list(unique.values())

    def covers_pair(self, first: Clause, second: Clause) -> bool:
        """Whether `values` shows all that two loose clauses can answer together."""
        pair = [first, second]
        return self._texts.has_every_pair and all(each in self._loose_shapes for each in pair) and go_together(pair)

    def _is_json(self, clause: Clause) -> bool:
        """Whether it could equal the text of an object that holds another tested field."""
        return self._is_holder and any(each[:1] in "{[" and len(each) > 2 for each in constants_of([clause]))

    def _covers(self, shapes: list[Clause]) -> bool:
        if self._is_numeric or self._is_holder or not self._texts.has_every_mix or not go_together(shapes):
            return False
        # A text that is equal only once its case is changed needs a spelling that no listing names.
        folded = constants_of([each for each in shapes if each.changes], "equal")
        return all(each.lower() == each.upper() or self._has_other_spelling(each) for each in folded)

    def _has_other_spelling(self, text: str) -> bool:
        cases = text.lower(), text.upper()
        return any(each not in self._listed and (each.lower(), each.upper()) == cases for each in spellings(text))

    def _values(self) -> Iterator[Value]:
        """The absent value is first, which makes it class 0."""
        yield from (Value(each, Sort.MISSING) for each in (ABSENT, None, ""))
        if self._is_holder:
            yield Value({"other": 1}, Sort.HOLDER)
            yield from (Value({}, Sort.ORDINARY), Value([], Sort.ORDINARY))
        if "boolean" in self._conversions:
            yield from (Value(each, Sort.ORDINARY) for each in (True, False))
        numbers = numbers_for(self.clauses) if self._is_numeric else []
        if "epochtime" in self._conversions:
            yield from (Value(self._unlisted_date(date), Sort.ORDINARY) for date in filter(None, map(as_date, numbers)))
        is_length = self.path[-1:] == ("length",)
        for number in numbers:
            yield Value(number, Sort.MISTYPED if is_length and (number < 0 or number % 1) else Sort.ORDINARY)
        if "string" in self._conversions:
            yield from (Value(text, self._sort_of(text)) for text in self._texts)
        if self._conversions - {"string"}:
            for text in ("n/a", *map(str, numbers), *(["Infinity", "-Infinity"] if numbers else [])):
                # Only a field that is read in two ways can tell 5 from "5".
                if len(self._conversions) > 1 or not text[-1].isdigit():
                    yield Value(self._unlisted(text), Sort.MISTYPED)

    def _sort_of(self, text: str) -> Sort:
        # A field that stands alone as a condition is compared with these, which nobody thinks of as its values.
        if text in FALSY and self._listed >= {*FALSY}:
            return Sort.MISTYPED
        is_meant = text in self._listed or self._loose_shapes or not self._is_numeric
        return Sort.ORDINARY if is_meant else Sort.MISTYPED

    def _unlisted(self, text: str) -> str:
        while text in self._listed:
            text += " "
        return text

    def _unlisted_date(self, date: str) -> str:
        return date if date not in self._listed else f"{date}T00:00Z" if "T" not in date else date.replace("T", " ")


def record_of(values: dict[Path, Any]) -> dict[str, Any]:
    """A record with these values. One that has another under it gives way, as it has to be an object or an array."""
    record: dict[str, Any] = {}
    for key in dict.fromkeys(path[0] for path, value in values.items() if path and value is not ABSENT):
        inside = record_of({path[1:]: value for path, value in values.items() if path[:1] == (key,)})
        array = _as_array(inside, needs_length=(key, "length") in values)
        record[key] = copy(values[key,]) if not inside else inside if array is None else array
    return record


def _as_array(fields: dict[str, Any], *, needs_length: bool) -> list[Any] | None:
    """The array in which paths find the same as in this object, if there is one."""
    positions = [str(each) for each in range(_MAX_ELEMENTS)]
    if not set(fields) <= {*positions, "length"} or (needs_length and "length" not in fields):
        return None
    least = max((int(key) + 1 for key in fields if key != "length"), default=0)
    length = fields.get("length", least)
    if type(length) is not int or not least <= length <= _MAX_ELEMENTS:
        return None
    return [fields.get(key, {}) for key in positions[:length]]
