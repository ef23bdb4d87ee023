"""Splits planned rules into clauses, and says how each reads its field. What a clause gives is the engine's to say."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

Path = tuple[str, ...]
Test = Literal["empty", "equal", "order", "startswith", "endswith", "contains"]

_TESTS: dict[str, Test] = {
    **dict.fromkeys(("equals", "notequals"), "equal"),
    **dict.fromkeys(("greaterthan", "greaterthanequals", "lessthan", "lessthanequals"), "order"),
    **dict.fromkeys(("contains", "doesnotcontain"), "contains"),
    **dict.fromkeys(("empty", "notempty"), "empty"),
    "startswith": "startswith",
    "endswith": "endswith",
}
_CASES = ("lowercase", "uppercase")
_ROUNDINGS = ("abs", "floor", "ceiling")
_CONVERSIONS = ("string", "number", "boolean", "epochtime")


@dataclass(eq=False)
class Clause:
    """A test with no `and`, `or` or `not` in it. A list, as in `status in [...]`, is one clause."""

    rule: list[Any]
    paths: list[Path]
    obstacle: str | None
    """What keeps it from being reasoned about, such as "a pattern". The next two fields then say nothing."""
    test: Test = "empty"
    changes: tuple[str, ...] = ()
    """What is done to the field before the test, such as `lowercase`."""
    operands: list[Any] = field(default_factory=list)
    """The parts of it that read no field."""
    constants: list[Any] = field(default_factory=list)
    """Their values."""

    @property
    def conversions(self) -> set[str]:
        return {part[0] for part in parts_of(self.rule) if part[0] in _CONVERSIONS and _is_field(part[1])}

    @property
    def reads_one_field(self) -> bool:
        return len(self.paths) <= 1 and not uses(self.rule, "template")


def parts_of(rule: Any) -> Iterator[list[Any]]:
    if isinstance(rule, list):
        yield rule
        for operand in rule[1:]:
            yield from parts_of(operand)


def uses(rule: Any, *operators: str) -> bool:
    return any(part[0] in operators for part in parts_of(rule))


def is_clause(rule: Any) -> bool:
    if not isinstance(rule, list) or rule[0] not in ("and", "or", "not"):
        return True
    member, first = {"or": "equals", "and": "notequals"}.get(rule[0]), rule[1]
    return all(
        isinstance(each, list) and each[0] == member and each[1] == first[1] and not isinstance(each[2], list)
        for each in rule[1:]
    )


def key_of(rule: Any) -> str:
    return json.dumps(rule)


def clauses_in(rule: Any) -> Iterator[Any]:
    if is_clause(rule):
        yield rule
    else:
        for operand in rule[1:]:
            yield from clauses_in(operand)


def read_clause(rule: Any) -> Clause:
    paths = list(dict.fromkeys(tuple(part[1:]) for part in parts_of(rule) if _is_field(part)))
    clause = Clause(rule, paths, None, operands=list(_fixed_parts(rule)) if paths else [])
    if uses(rule, "template"):
        clause.obstacle = "a template"
    elif len(paths) > 1:
        clause.obstacle = "a clause that reads several fields"
    elif paths:
        _read_test(clause, *(rule[1] if rule[0] in ("and", "or") else rule))
    return clause


def _read_test(clause: Clause, operator: str, *operands: Any) -> None:
    subject, *others = (each for each in operands if uses(each, "extract"))
    is_first, changes = subject is operands[0], []
    while subject[0] in (*_CASES, *_ROUNDINGS):
        changes.append(subject[0])
        subject = subject[1]
    if operator == "matches":
        clause.obstacle = "a pattern"
    elif others or subject[0] not in _CONVERSIONS or not _is_field(subject[1]):
        clause.obstacle = "a calculation"
    elif not is_first and _TESTS[operator] not in ("equal", "order"):
        clause.obstacle = "a search for a field in a text"
    elif subject[0] == "string" and len(changes) + (_TESTS[operator] == "order") > 1:
        clause.obstacle = "this change of case"
    else:
        clause.test, clause.changes = _TESTS[operator], tuple(changes)


def _is_field(rule: Any) -> bool:
    return isinstance(rule, list) and rule[0] == "extract"


def _fixed_parts(rule: Any) -> Iterator[Any]:
    if not uses(rule, "extract", "template"):
        yield rule
    elif rule[0] not in ("extract", "template"):
        for operand in rule[1:]:
            yield from _fixed_parts(operand)
