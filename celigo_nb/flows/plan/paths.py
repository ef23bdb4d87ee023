"""Splits the platform's field paths and JSONPaths into segments."""

import re
from typing import Final

from celigo_nb.flows.documents.field_keys import KEY, key_in, keys_of
from celigo_nb.flows.plan.part import Tagged

EVERY: Final = None
"""The wildcard, as a segment. Any text could be a key, so it is not text."""

_MEMBER = r"""\s*(?:\d+|'[^']*'|"[^"]*")\s*"""
_BOUND = r"-?[0-9]{1,9}"
_SEGMENT = re.compile(
    r"(?P<descent>\.\.)"
    rf"|\.?\[(?P<start>{_BOUND})?(?P<slice>:)(?P<stop>{_BOUND})?(?::(?P<step>[0-9]{{1,9}})?)?]"
    rf"|\.?\[(?P<members>{_MEMBER}(?:,{_MEMBER})+)]"
    r"|(?P<expression>\.?\[\s*\??\()"
    rf"|{KEY.pattern}"
)

FieldPath = tuple[str | None, ...]


class Descent(Tagged):
    """`..`: a value, and everything within it."""


class Slice(Tagged):
    start: int | None
    stop: int | None
    step: int


class Members(Tagged):
    keys: list[str]


Segment = str | Descent | Slice | Members | None


def _key_or_wildcard(match: re.Match[str]) -> str | None:
    return EVERY if "*" in match.group("bracketed", "bare") else key_in(match)


def field_path(path: str) -> FieldPath:
    """As `keys_of`, with `[*]` and `*` as wildcards."""
    return tuple(_key_or_wildcard(match) for match in KEY.finditer(path))


def target_path(path: str) -> tuple[str | int | None, ...]:
    """As `field_path`, for a path that is written to: `[0]` is a number, since it makes an array."""
    return tuple(
        int(match["bracketed"]) if re.fullmatch("[0-9]{1,9}", match["bracketed"] or "") else _key_or_wildcard(match)
        for match in KEY.finditer(path)
    )


def json_path(path: str) -> list[Segment] | None:
    """The segments after `$`, or None if there is a filter or a script among them, which the platform never runs."""
    segments: list[Segment] = []
    for match in _SEGMENT.finditer(re.sub(r"^\$(?=[.\[]|$)", "", path)):
        if match["expression"]:
            return None
        segments.append(_segment(match))
    return segments


def _segment(match: re.Match[str]) -> Segment:
    if match["descent"]:
        return Descent()
    if match["slice"]:
        start, stop, step = (int(bound) if bound else None for bound in match.group("start", "stop", "step"))
        return Slice(start=start, stop=stop, step=step or 1)
    if match["members"]:
        return Members(keys=[keys_of(f"[{member.strip()}]")[0] for member in re.findall(_MEMBER, match["members"])])
    return _key_or_wildcard(match)
