"""Says in plain words why a filter rule held or did not. Every value and every verdict comes from the engine."""

import json
import re
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime, timedelta
from typing import Any

from celigo_nb.flows.cells.condition_text import CONVERSIONS, SIGNS, path_text
from celigo_nb.redactor import redactor
from celigo_nb.trace.probes import RuleValue

# What a test needs of its first operand in order to hold, and in order not to.
_NEEDS = {
    "equals": ("{}", "anything but {}"),
    "greaterthan": ("more than {}", "at most {}"),
    "greaterthanequals": ("at least {}", "less than {}"),
    "contains": ("text containing {}", "text without {}"),
    "startswith": ("text starting with {}", "text not starting with {}"),
    "endswith": ("text ending with {}", "text not ending with {}"),
    "matches": ("text matching {}", "text not matching {}"),
    "empty": ('it to be missing, null or ""', "a value"),
}
_OPPOSITES = {"notequals": "equals", "lessthanequals": "greaterthan", "lessthan": "greaterthanequals"}
_OPPOSITES |= {"doesnotcontain": "contains", "notempty": "empty"}
_NEEDS |= {name: (_NEEDS[other][1], _NEEDS[other][0]) for name, other in _OPPOSITES.items()}
_FIELDS = ("extract", "settings")
_UNREPEATABLE = re.compile(r"(?<![\w.])(?:lookup|random|timestamp|fileMeta)\b", re.IGNORECASE)
"""What a template may read that is not the same when the engine is asked again."""
_json = json.JSONEncoder(ensure_ascii=False).encode


def parts_of(rule: Any) -> Iterator[list[Any]]:
    """The rule and every part of it that an explanation needs the value of, with each field's parents."""
    if not isinstance(rule, list):
        return
    yield rule
    if rule[0] == "extract":
        yield from _parents(rule)
    elif rule[0] not in ("settings", "template"):
        for operand in rule[1:]:
            yield from parts_of(operand)


def part_key(part: Any) -> str:
    """A part of a rule as a dict's key: its text, because Python holds True equal to 1."""
    return repr(part)


def value_words(name: str, value: Any) -> str:
    return f"{name} is {_json(redactor.value(value, name))}"


class RuleExplanation:
    """One rule on one record. `values` has what the engine gave for each of `parts_of(rule)`, by `part_key`."""

    def __init__(self, rule: list[Any], values: Mapping[str, RuleValue]) -> None:
        self._rule, self._values = rule, values

    @property
    def holds(self) -> bool | None:
        """Whether the rule is true of the record, or None if it fails the record."""
        return None if self._value(self._rule).kind == "error" else self._is(self._rule, True)

    @property
    def bad_dates(self) -> str:
        """The fields that fail the record because they hold no date."""
        dates = (x for x in parts_of(self._rule) if x[0] == "epochtime" and self._value(x).kind == "error")
        return " and ".join(dict.fromkeys(each for part in dates for each in self._seen(part[1], "")))

    def words(self, subject: str) -> str:
        """The values that decided it and, where it did not hold, what `subject` wanted of them."""
        if self.holds is None:
            error = self._value(self._rule).value.partition("; record=")[0].rstrip(".")
            return _joined(self.bad_dates, f"its rule fails on this record ({error})")
        said = []
        for part, wanted in self._deciding(self._rule, True):
            seen = dict.fromkeys(self._seen_in(part, wanted))
            needs = f"{subject} needs {self._needed(part, wanted, named=len(seen) > 1)}"
            said.append((" and ".join(seen) or needs) if self.holds else _joined(" and ".join(seen), needs))
        return "; ".join(dict.fromkeys(said))

    def _value(self, part: Any) -> RuleValue:
        return self._values[part_key(part)] if isinstance(part, list) else RuleValue("value", part)

    def _is(self, part: Any, wanted: bool) -> bool:
        return (self._value(part).value is True) == wanted

    def _settling(self, part: list[Any], wanted: bool) -> list[Any]:
        """The operands of an `and` or an `or` that went the way that it went."""
        return [each for each in part[1:] if self._is(each, wanted) == self._is(part, wanted)]

    def _deciding(self, part: Any, wanted: bool) -> Iterator[tuple[Any, bool]]:
        """The tests that decided the rule, each with the answer wanted. Failed alternatives stay together."""
        if _operator(part) == "not":
            yield from self._deciding(part[1], not wanted)
        elif _operator(part) in ("and", "or") and (_needs_all(part, wanted) or self._is(part, wanted)):
            for operand in self._settling(part, wanted):
                yield from self._deciding(operand, wanted)
        else:
            yield part, wanted

    def _needed(self, part: Any, wanted: bool, *, named: bool, nested: bool = False) -> str:
        """What a part of the rule needs, as in "more than 5". `named` says of which field."""
        operator = _operator(part)
        if operator == "not":
            return self._needed(part[1], not wanted, named=named, nested=nested)
        if operator in ("and", "or"):
            needs = [self._needed(each, wanted, named=named, nested=True) for each in self._settling(part, wanted)]
            if not _needs_all(part, wanted):
                return f"({' or '.join(needs)})" if nested else " or ".join(needs)
            return f"({' and '.join(needs)})" if len(needs) > 1 else needs[0]
        if operator not in _NEEDS:
            return f"{_words(part)} to be {'true' if wanted else 'anything but true'}"
        dated = any(_operator(each) == "epochtime" for each in part[1:])
        left, *right = (_date(each) if dated else _words(each) for each in part[1:])
        need = _NEEDS[operator][not wanted].replace("{}", "".join(right))
        return need if _is_field(part[1]) and not named else f"{left} to be {need.removeprefix('it to be ')}"

    def _seen_in(self, part: Any, wanted: bool) -> Iterator[str]:
        """What the record holds in the fields that decided this part."""
        operator = _operator(part)
        if operator == "not":
            yield from self._seen_in(part[1], not wanted)
        elif operator in ("and", "or"):
            for operand in self._settling(part, wanted):
                yield from self._seen_in(operand, wanted)
        else:
            yield from self._seen(part, "")

    def _seen(self, part: Any, test: str) -> Iterator[str]:
        """The fields under `part`, each as it is and as the operator `test` was given it."""
        operator = _operator(part)
        if operator in _FIELDS:
            yield self._field(part)
        elif operator == "template":
            if not _UNREPEATABLE.search(part[1]):
                yield f"{part[1]} gives {_json(self._value(part).value)}"
        elif operator in CONVERSIONS and _operator(part[1]) in _FIELDS:
            yield self._field(part[1], self._conversion(part, test))
        elif operator:
            both_missing = operator in ("equals", "notequals") and all(map(self._is_nothing, part[1:]))
            for operand in part[1:]:
                yield from self._seen(operand, "both missing" if both_missing else operator)

    def _is_nothing(self, part: Any) -> bool:
        return self._value(part).value is None

    def _field(self, field: list[Any], conversion: str = "") -> str:
        name, (kind, value) = _words(field), self._value(field)
        arrays = [
            f"{_words(each)} is an array" for each in _parents(field) if isinstance(self._value(each).value, list)
        ]
        notes = ", ".join(filter(None, [*arrays[:1], conversion]))
        return (value_words(name, value) if kind == "value" else f"{name} is missing") + f" ({notes})" * bool(notes)

    def _conversion(self, part: list[Any], test: str) -> str:
        """What a conversion made of its field, where that is not plain to see."""
        given, made = self._value(part[1]), self._value(part)
        # These two look at a number's field itself.
        if test in ("empty", "notempty") and (part[0] == "number" or given.value is None):
            return ""
        if made.kind == "unmatchable":
            return "which fits no comparison"
        if made.kind == "not a number":
            return f"read as {made.value}"
        if made.kind == "missing" and given.value is not None:
            return "neither true nor false"
        if made.value is None and test == "both missing":
            return "which equals nothing"
        if made.value is None and test == "matches":
            return f'read as "{"null" if made.kind == "value" else "undefined"}"'
        unchanged = made.value is None or part[0] == "epochtime" or _json(made.value) == _json(given.value)
        return "" if unchanged else f"read as {_json(redactor.value(made.value, _words(part[1])))}"


def _operator(part: Any) -> str:
    return str(part[0]) if isinstance(part, list) else ""


def _parents(field: list[Any]) -> list[list[Any]]:
    """The shorter paths that a name is read from, which an array would not have."""
    named = [end for end in range(2, len(field)) if not field[end].isdecimal() and field[end] != "length"]
    return [field[:end] for end in named if field[0] == "extract"]


def _needs_all(part: list[Any], wanted: bool) -> bool:
    return (_operator(part) == "and") == wanted


def _joined(seen: str, rest: str) -> str:
    return f"{seen}, and {rest}" if seen else rest


def _is_field(operand: Any) -> bool:
    return _operator(operand) == "extract" or (_operator(operand) in CONVERSIONS and _is_field(operand[1]))


def _date(operand: Any) -> str:
    if type(operand) is int and 0 <= operand < 2e14:
        # Windows converts no timestamp past the year 3000.
        moment = datetime.fromtimestamp(0, UTC) + timedelta(milliseconds=operand)
        return moment.isoformat().replace("+00:00", "Z")
    return _words(operand)


def _words(operand: Any) -> str:
    if not isinstance(operand, list):
        return _json(operand)
    operator, *given = operand
    if operator in _FIELDS:
        return path_text([operator] * (operator == "settings") + given)
    if operator == "template":
        return str(given[0])
    if operator in CONVERSIONS:
        return _words(given[0])
    if operator in SIGNS:
        return f"({_words(given[0])} {SIGNS[operator]} {_words(given[1])})"
    return f"{operator}({', '.join(map(_words, given))})"
