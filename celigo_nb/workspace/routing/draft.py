"""A router as it is being edited."""

import json
from typing import Any, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from celigo_nb.errors import CeligoError
from celigo_nb.flows.cells.conditions import ConditionError, parse_condition

_T = TypeVar("_T")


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


def carried_over(draft: Draft, original: Draft, now: Draft) -> Draft:
    """The router as it is `now`, with the edits that led from `original` to `draft`. In a clash, `draft` wins."""
    by_script = _newer(original.by_script, draft.by_script, now.by_script)
    was, unclaimed = dict(enumerate(original.branches)), {each.name: each for each in now.branches}
    counterparts = {each.key: unclaimed.pop(each.name, None) for each in original.branches}
    branches = []
    for number, mine in enumerate(draft.branches):
        base, theirs = was.get(mine.key), counterparts.get(mine.key) or unclaimed.pop(mine.name, None)
        if theirs:
            condition = _newer(base.condition, mine.condition, theirs.condition) if base else mine.condition
            branches.append(Branch(theirs.key, mine.name, condition))
        elif mine != base:
            branches.append(replace(mine, key=len(now.branches) + number))
    # A script knows branches by position, and under conditions nothing gets past a catch-all.
    at = len(branches) - bool(branches and not by_script and not branches[-1].condition.strip())
    branches[at:at] = unclaimed.values()
    if draft.keys == original.keys and not (draft.by_script and draft != original):
        branches.sort(key=lambda each: each.key)
    all_matching = _newer(original.all_matching, draft.all_matching, now.all_matching)
    script = _newer(original.script, draft.script, now.script)
    return Draft(tuple(branches) or now.branches, all_matching, by_script, script)


def _newer(original: _T, edited: _T, now: _T) -> _T:
    return now if edited == original else edited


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
