"""Finds the line that lacks a colon, or the space after one. YAML itself stumbles only on a later line."""

import re
from collections.abc import Iterator

_MAX_LINES_MENDED = 8
_COLONLESS = re.compile(
    r"""(?P<key>[ ]*(?:-[ ]+)*[\w$][\w$.*\[\]-]*)
    (?: :(?!//)(?=\S) | [ ]*=[ ]* | [ ]+(?![ :]) | $ )
    (?P<value>.*)""",
    re.VERBOSE,
)
_SPACED_KEY = re.compile(r"[\w .-]+:(\s|$)")


def with_colon(line: str) -> str | None:
    """The line with a colon and a space after its first word. None if it has a key already, or starts with no word."""
    if _SPACED_KEY.match(line) or not (match := _COLONLESS.fullmatch(line.rstrip())):
        return None
    return f"{match['key']}: {match['value']}".rstrip()


def colon_advice(line: str) -> str:
    mended = (with_colon(line) or line).strip()
    return f"A field needs a colon after its name, and a space before its value. Write:\n    {mended}\nin place of"


def colonless_runs(lines: list[str], last: int) -> Iterator[tuple[int, list[str]]]:
    """Mends one more line each time, upwards from line `last`. Gives that line's number, and all the lines."""
    mended = list(lines)
    written = [number for number in range(last, 0, -1) if lines[number - 1].strip()[:1] not in ("", "#")]
    for number in written[:_MAX_LINES_MENDED]:
        if line := with_colon(lines[number - 1]):
            mended[number - 1] = line
            yield number, list(mended)
