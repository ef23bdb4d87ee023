"""Looks into nested values without recursion, which is what too much nesting would break."""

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


def value_at(value: Any, *keys: str) -> Any:
    """None where the keys lead through anything but objects."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value
