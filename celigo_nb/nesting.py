"""Measures nesting without recursion, which is what too much of it would break."""

from typing import Any

MAX_DEPTH = 200
"""Of a record that enters a run."""


def deeper_than(levels: int, value: Any) -> bool:
    level = [value]
    for _ in range(levels):
        holders = (each.values() if isinstance(each, dict) else each for each in level if isinstance(each, dict | list))
        if not (level := [member for holder in holders for member in holder]):
            return False
    return True
