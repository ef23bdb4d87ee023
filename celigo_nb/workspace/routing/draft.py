"""A router as it is being edited."""

import json
from typing import Any

from msgspec import Struct

from celigo_nb.errors import CeligoError
from celigo_nb.flows.cells.conditions import ConditionError, parse_condition


class Branch(Struct, frozen=True):
    key: int
    """Stays the same through renames and moves. For a branch that the router had, it is its position there."""
    name: str
    condition: str
    """A condition, rules as JSON, or nothing for a branch that takes every record."""


class Draft(Struct, frozen=True, rename="camel"):
    branches: tuple[Branch, ...]
    all_matching: bool
    by_script: bool
    script: str

    @property
    def keys(self) -> list[int]:
        return [branch.key for branch in self.branches]

    def name_problems(self) -> dict[int, str]:
        names = [branch.name.strip() for branch in self.branches]
        return {
            branch.key: f'Another branch is named "{name}".' if name else "The branch needs a name."
            for number, (branch, name) in enumerate(zip(self.branches, names, strict=True))
            if not name or name in names[:number]
        }


def read_rules(text: str) -> list[Any] | None:
    """The filter rules for a branch's condition, or None if it takes every record."""
    text = text.strip()
    if not text:
        return None
    if text.startswith("[") or (text.startswith("{") and not text.startswith("{{")):
        return _json_rules(text)
    try:
        return parse_condition(text)
    except ConditionError as error:
        raise CeligoError(error.sentence) from None


def _json_rules(text: str) -> list[Any] | None:
    try:
        value = json.loads(text)
        json.dumps(value, allow_nan=False)
    except (ValueError, RecursionError) as error:
        raise CeligoError(f"It is not whole JSON: {error}.") from None
    rules = value.get("rules") if isinstance(value, dict) else value
    if not isinstance(rules, list):
        raise CeligoError('Expected rules such as ["equals", ["string", ["extract", "status"]], "paid"].')
    return rules if any(rules) else None
