"""The platform's filter rules as the condition that parses back to them."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any

from celigo_nb.flows.cells.conditions import RESERVED_WORDS, ConditionError, parse_condition
from celigo_nb.flows.documents.field_keys import keys_of

_COMPARISONS = {"equals": "==", "notequals": "!=", "greaterthan": ">", "greaterthanequals": ">="}
_COMPARISONS |= {"lessthan": "<", "lessthanequals": "<="}
SIGNS = {"add": "+", "subtract": "-", "multiply": "*", "divide": "/", "modulo": "%"}
CONVERSIONS = ("string", "number", "boolean", "epochtime")


def condition_text(rules: Any) -> str | None:
    """The condition that parses to exactly these rules, or None if there is none."""
    with suppress(ConditionError, RecursionError):
        return _test(rules)[0]
    return None


def is_one_clause(rules: Any) -> bool:
    """Whether a condition says these rules with no `and` or `or` outermost."""
    with suppress(ConditionError, RecursionError):
        return _test(rules)[1] is None
    return False


def path_text(keys: Sequence[str]) -> str:
    """How a condition names a field."""
    text = ""
    for key in keys:
        if text and re.fullmatch("0|[1-9][0-9]*", key):
            text += f"[{key}]"
        elif text and (not key or "`" in key):
            text += f"[{literal_text(key)}]"
        else:
            text += ("." if text else "") + (key if key.isidentifier() and key not in RESERVED_WORDS else f"`{key}`")
    return text


def literal_text(value: Any) -> str:
    if not isinstance(value, str):
        return repr(value)
    escaped = (f"\\{each}" if each in '"\\' else each if each.isprintable() else ascii(each)[1:-1] for each in value)
    return f'"{"".join(escaped)}"'


def _test(rule: Any) -> tuple[str, str | None]:
    """A rule as a condition, and the `and` or `or` that stands outermost in that."""
    for text, joiner in _wordings(rule):
        with suppress(ConditionError):
            # As JSON, because Python holds True equal to 1.
            if json.dumps(parse_condition(text)) == json.dumps(rule):
                return text, joiner
    raise ConditionError("No condition says this")


def _wordings(rule: Any) -> Iterator[tuple[str, str | None]]:
    """Ways to say a rule, the plainest first. Some may mean something else."""
    match rule:
        case ["and" | "or" as joiner, first, *rest] if rest:
            yield from ((text, None) for text in _idioms(joiner, [first, *rest]))
            parts = (f"({text})" if inner else text for text, inner in map(_test, [first, *rest]))
            yield f" {joiner} ".join(parts), joiner
        case ["not", operand]:
            text, _ = _test(operand)
            yield f"not ({text})" if " " in text else f"not {text}", None
        case [str(operator), *operands]:
            for bare in (True, False):
                for dates in (True, False):
                    dated = dates and any(isinstance(each, list) and each[:1] == ["epochtime"] for each in operands)
                    texts = [(dated and _date(each)) or _operand(each, bare=bare) for each in operands]
                    yield _comparison(operator, texts), None


def _idioms(joiner: str, parts: list[Any]) -> Iterator[str]:
    match parts[0]:
        case ["notempty", subject]:
            yield _operand(subject, bare=True)
        case ["equals" | "notequals", subject, _] if all(isinstance(each, list) and len(each) == 3 for each in parts):
            options = ", ".join(_operand(each[2], bare=True) for each in parts)
            yield f"{_operand(subject, bare=True)} {'in' if joiner == 'or' else 'not in'} [{options}]"


def _comparison(operator: str, operands: list[str]) -> str:
    match operator, operands:
        case _, [left, right] if operator in _COMPARISONS:
            return f"{left} {_COMPARISONS[operator]} {right}"
        case "contains" | "doesnotcontain", [whole, part]:
            if operator == "contains" and whole.startswith('"'):
                return f"{whole}.contains({part})"
            return f"{part} {'in' if operator == 'contains' else 'not in'} {whole}"
        case "startswith" | "endswith" | "matches", [subject, argument]:
            return f"{subject}.{operator}({argument})"
        case "empty" | "notempty", [subject]:
            return f"{subject} {'is' if operator == 'empty' else 'is not'} None"
    raise ConditionError("No condition says this")


def _operand(rule: Any, *, bare: bool) -> str:
    """One side of a comparison. `bare` leaves out the conversions of fields, which a comparison usually implies."""
    match rule:
        case ["extract", str(path)]:
            return path_text(keys_of(path))
        case ["settings", str(path)]:
            return path_text(["settings", *keys_of(path)])
        case [kind, ["extract" | "settings", _] as field] if bare and kind in CONVERSIONS:
            return _operand(field, bare=True)
        case ["lowercase" | "uppercase" as case, subject]:
            return f"{_operand(subject, bare=bare)}.{case.removesuffix('case')}()"
        case [str(function), argument]:
            return f"{function}({_operand(argument, bare=bare)})"
        case [str(operator), *sides] if operator in SIGNS:
            terms = ((_operand(each, bare=bare), isinstance(each, list) and len(each) == 3) for each in sides)
            return f" {SIGNS[operator]} ".join(f"({text})" if nested else text for text, nested in terms)
    return literal_text(rule)


def _date(milliseconds: Any) -> str | None:
    if type(milliseconds) is int:
        with suppress(OverflowError):
            moment = datetime.fromtimestamp(0, UTC) + timedelta(milliseconds=milliseconds)
            return f'"{moment.isoformat().replace("+00:00", "Z").removesuffix("T00:00:00Z")}"'
    return None
