"""Checks filter rules as the platform does on saving them, and readies them for the engine."""

import re
from collections.abc import Callable
from typing import Any, NoReturn

from celigo_nb.errors import DocumentError, Place, nearest
from celigo_nb.flows.documents.field_keys import keys_of

_MAX_DEPTH = 100
_MAX_QUOTED = 300
_ONE_EXPRESSION = re.compile(r"\{\{((?!}}[^}]).)*}}", re.DOTALL)
_FIELDS = ("extract", "settings")
_CONVERSIONS = {"string": "string", "number": "number", "boolean": "boolean", "epochtime": "number"}

# Operator: how many operands (None for one or more), their type (None for any one type), the result's type.
_Signature = tuple[int | None, str | None, str]
_GROUPS: dict[str, _Signature] = {
    "equals notequals greaterthan greaterthanequals lessthan lessthanequals": (2, None, "boolean"),
    "contains doesnotcontain startswith endswith matches": (2, "string", "boolean"),
    "empty notempty": (1, None, "boolean"),
    "and or": (None, "boolean", "boolean"),
    "not": (1, "boolean", "boolean"),
    "lowercase uppercase": (1, "string", "string"),
    "floor ceiling abs": (1, "number", "number"),
    "add subtract multiply divide modulo": (2, "number", "number"),
}
_SIGNATURES = {name: signature for names, signature in _GROUPS.items() for name in names.split()}
_SIGNATURES |= {name: (1, None, result) for name, result in _CONVERSIONS.items()}

ProblemIn = Callable[[str, str], str | None]
"""What is wrong with a "template" or a "pattern", if anything."""


def plan_rules(rules: list[Any], place: Place, problem_in: ProblemIn) -> list[Any]:
    planned, result = _Checker(place, problem_in).operand(rules, "the filter", 0)
    if result != "boolean":
        raise DocumentError(f"A filter must be a test, but {rules[0]} gives a {result}.", place)
    return list(planned)


class _Checker:
    def __init__(self, place: Place, problem_in: ProblemIn) -> None:
        self._place = place
        self._problem_in = problem_in

    def _refuse(self, reason: str) -> NoReturn:
        raise DocumentError(reason, self._place)

    def operand(self, rule: Any, caller: str, depth: int) -> tuple[Any, str]:
        """The rule as the engine takes it, and its type."""
        if not isinstance(rule, list):
            return self._literal(rule, caller)
        if depth > _MAX_DEPTH:
            self._refuse(f"Filter rules can be nested {_MAX_DEPTH} deep at most.")
        if not rule or not isinstance(rule[0], str):
            self._refuse('A rule starts with its operator, as in ["equals", ["string", ["extract", "a"]], "b"].')
        operator, *given = rule
        if operator in _FIELDS:
            return self._field(operator, given, caller)
        if operator not in _SIGNATURES:
            match = nearest(operator, _SIGNATURES, 0.75)
            self._refuse(f"Invalid operation: {operator}." + (f' Did you mean "{match}"?' if match else ""))
        count, wanted, result = _SIGNATURES[operator]
        if not given or count not in (None, len(given)):
            self._refuse(f"Operation {operator} takes {count or 'one or more'} argument(s), not {len(given)}.")
        operands = [self.operand(each, operator, depth + 1) for each in given]
        for number, (_, found) in enumerate(operands, 1):
            if found != (wanted or operands[0][1]):
                self._refuse(f"Argument #{number} for operation {operator} is a different data type: {found}.")
        pattern = operands[-1][0]
        if operator == "matches" and isinstance(pattern, str) and (problem := self._problem_in("pattern", pattern)):
            self._refuse(f"{problem}.")
        return [operator, *(planned for planned, _ in operands)], result

    def _field(self, operator: str, given: list[Any], caller: str) -> tuple[Any, str]:
        if caller not in _CONVERSIONS:
            self._refuse(
                f"Field operation {operator} must be called by a Type Conversion Operation but was called by "
                f"{caller}. Wrap it in string, number, boolean or epochtime."
            )
        if len(given) != 1 or not isinstance(given[0], str) or not keys_of(given[0]):
            self._refuse(f"Operation {operator} takes one path.")
        return [operator, *keys_of(given[0])], "field"

    def _literal(self, value: Any, caller: str) -> tuple[Any, str]:
        if isinstance(value, str) and _ONE_EXPRESSION.fullmatch(value):
            return self._template(value, caller)
        types = {str: "string", bool: "boolean", int: "number", float: "number", dict: "object"}
        return value, types.get(type(value), "null")

    def _template(self, source: str, caller: str) -> tuple[Any, str]:
        if caller == "epochtime":
            self._refuse(
                "invalid datetime format: epochtime does not render a template. "
                'Use number on one that gives milliseconds, as {{dateFormat "x" record.date}} does.'
            )
        if problem := self._problem_in("template", source):
            self._refuse(f'Failed to evaluate handlebars expression "{source[:_MAX_QUOTED]}". {problem}')
        return ["template", source], "string"
