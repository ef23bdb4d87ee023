"""Cuts a record down to the line that a search is made for."""

from collections.abc import Sequence
from typing import Any

LinePath = Sequence[str | int]
"""Leads from a record to a line. A number is the line's position in its array."""


def cut_to_line(value: Any, paths: Sequence[LinePath]) -> Any:
    """`value` with only the current line in each array that `paths` go through.

    It shares all else with `value`, so it costs the same however many lines there are. Paths are read as in
    pipeline/mappers/references.ts.
    """
    if not (paths := [path for path in paths if path]):
        return value
    if isinstance(value, list):
        return _cut_array(value, paths)
    if not isinstance(value, dict):
        return value
    within: dict[str | int, list[LinePath]] = {}
    for path in paths:
        # A lone object counts as an array of one, and `$` is the record itself.
        while path and (isinstance(path[0], int) or (path[0] == "$" and "$" not in value)):
            path = path[1:]
        if path and path[0] in value:
            within.setdefault(path[0], []).append(path[1:])
    return value | {key: cut_to_line(value[key], rest) for key, rest in within.items()}


def _cut_array(array: list[Any], paths: Sequence[LinePath]) -> list[Any]:
    paths = [path[1:] if path[0] == "$" and len(path) > 1 else path for path in paths]
    at = next((path[0] for path in paths if isinstance(path[0], int)), None)
    if at is not None:
        return [cut_to_line(line, [path[1:] for path in paths if path[0] == at]) for line in array[at : at + 1]]
    cut = list(array)
    # A name that is no position is a field of the first row.
    placed = [path if str(path[0]).isdecimal() else ("0", *path) for path in paths]
    for at in {int(path[0]) for path in placed if int(path[0]) < len(cut)}:
        cut[at] = cut_to_line(cut[at], [path[1:] for path in placed if int(path[0]) == at])
    return cut
