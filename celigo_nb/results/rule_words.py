"""Says in plain words why filter rules held or did not, given what the engine made of each of their tests."""

import json
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any, NamedTuple

from celigo_nb.documents.condition_text import CONVERSIONS, SIGNS
from celigo_nb.masking import is_secret_name, masked_field
from celigo_nb.plan.reads import rule_reads

_MOST_CHARACTERS = 120
_ABSENT: Any = object()
# What a test needs of its first operand in order to hold, and in order not to.
_NEEDS = {
    "equals": ("{}", "anything but {}"),
    "greaterthan": ("more than {}", "at most {}"),
    "greaterthanequals": ("at least {}", "less than {}"),
    "contains": ("text containing {}", "text without {}"),
    "startswith": ("text starting with {}", "text not starting with {}"),
    "endswith": ("text ending with {}", "text not ending with {}"),
    "matches": ("text matching {}", "text not matching {}"),
    "empty": ("it to be empty", "a value"),
}
_OPPOSITES = {"notequals": "equals", "lessthanequals": "greaterthan", "lessthan": "greaterthanequals"}
_OPPOSITES |= {"doesnotcontain": "contains", "notempty": "empty"}
_NEEDS |= {name: (_NEEDS[other][1], _NEEDS[other][0]) for name, other in _OPPOSITES.items()}


class Reason(NamedTuple):
    seen: str
    needed: str


def tests_in(rule: Any) -> Iterator[Any]:
    """The comparisons under any `and`, `or` and `not`, in order."""
    if isinstance(rule, list) and rule[0] in ("and", "or", "not"):
        for operand in rule[1:]:
            yield from tests_in(operand)
    else:
        yield rule


def decide(rule: Any, results: Iterator[bool], wanted: bool = True) -> tuple[bool, list[list[tuple[Any, bool]]]]:
    """Whether the rule is as wanted, and the tests that settle that, each with the way that it was wanted.

    `results` follows `tests_in`. Tests in one inner list are alternatives.
    """
    operator = rule[0] if isinstance(rule, list) else None
    if operator == "not":
        return decide(rule[1], results, not wanted)
    if operator not in ("and", "or"):
        return next(results) == wanted, [[(rule, wanted)]] if operator else []
    parts = [decide(operand, results, wanted) for operand in rule[1:]]
    needs_all = (operator == "and") == wanted
    holds = (all if needs_all else any)(held for held, _ in parts)
    settling = [tests for held, groups in parts if held == holds for tests in groups]
    return holds, settling if needs_all or holds else [[test for tests in settling for test in tests]]


def reasons(groups: list[list[tuple[Any, bool]]], record: Any, settings: Any) -> list[Reason]:
    said = []
    for alternatives in groups:
        seen = dict.fromkeys(each for test, _ in alternatives for each in _seen(test, record, settings))
        needs = (_needed(test, wanted, named=len(seen) > 1) for test, wanted in alternatives)
        said.append(Reason(" and ".join(seen), " or ".join(needs)))
    return said


def value_words(name: str, value: Any) -> str:
    if value is _ABSENT:
        return f"{name} is missing"
    text = json.dumps(masked_field(name, value), ensure_ascii=False)
    return f"{name} is {text if len(text) <= _MOST_CHARACTERS else text[:_MOST_CHARACTERS] + '…'}"


def _value_at(value: Any, path: tuple[str | None, ...]) -> Any:
    for key in map(str, path):
        if isinstance(value, list) and not key.isdecimal():
            value = len(value) if key == "length" else _value_at(value, ("0", key))
        elif isinstance(value, list):
            value = value[int(key)] if int(key) < len(value) else _ABSENT
        else:
            value = value.get(key, _ABSENT) if isinstance(value, dict) else _ABSENT
    return value


def _seen(rule: Any, record: Any, settings: Any) -> Iterator[str]:
    if not isinstance(rule, list):
        return
    if rule[0] == "settings":
        yield value_words(_words(rule), _value_at(settings, tuple(rule[1:])))
    elif rule[0] in ("extract", "template"):
        yield from (value_words(str(read), _value_at(record, read.path)) for read in rule_reads(rule))
    else:
        for operand in rule[1:]:
            yield from _seen(operand, record, settings)


def _is_field(operand: Any) -> bool:
    return isinstance(operand, list) and (
        operand[0] == "extract" or (operand[0] in CONVERSIONS and _is_field(operand[1]))
    )


def _needed(test: list[Any], wanted: bool, *, named: bool) -> str:
    operator, left, *rest = test
    right = _words(rest[0]) if rest else ""
    if isinstance(left, list) and left[0] == "epochtime" and rest and isinstance(rest[0], int) and 0 <= rest[0] < 2e14:
        right = datetime.fromtimestamp(rest[0] / 1000, UTC).isoformat().replace("+00:00", "Z")
    if is_secret_name(_words(left)):
        right = "a masked value"
    need = _NEEDS[operator][not wanted].replace("{}", right)
    if _is_field(left) and not named:
        return need
    return f"{_words(left)} to be {need.removeprefix('it to be ')}"


def _words(operand: Any) -> str:
    if not isinstance(operand, list):
        return json.dumps(operand, ensure_ascii=False)
    operator, *given = operand
    if operator in ("extract", "settings"):
        return ".".join([operator] * (operator == "settings") + given)
    if operator == "template":
        return str(given[0])
    if operator in CONVERSIONS:
        return _words(given[0])
    if operator in SIGNS:
        return f"({_words(given[0])} {SIGNS[operator]} {_words(given[1])})"
    return f"{operator}({', '.join(map(_words, given))})"
