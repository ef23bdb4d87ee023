"""Picks the places that may name a secret out of JSON text, without parsing it. The worker imports this too."""

import re
from collections.abc import Callable
from functools import cache

from celigo_nb.redaction.names import NAME_PARTS, is_secret_name

_STRING = rb'"[^"\\]*+(?:\\.[^"\\]*+)*+"'
# A text. If it names a value, that too: an array or an object is taken to the end of its line.
_FRAGMENT = re.compile(rb'(%b)(?:(?:, ?"value")?: ?(%b|[-\d][\w.+-]*|[\[{].*))?' % (_STRING, _STRING))


def secret_candidates(json_lines: bytes) -> list[tuple[bytes, bytes]]:
    """Each distinct JSON string that holds a secret's name, and the JSON that it names, or b"" for none."""
    found, done = set(), 0
    for _, start, _ in _name_finder()(json_lines):
        if start >= done and (fragment := _FRAGMENT.match(json_lines, json_lines.rfind(b'"', 0, start))):
            found.add(fragment.groups(b""))
            done = fragment.end(1)
    return [(text, named) for text, named in found if is_secret_name(text.decode()) or b"earer " in text]


@cache
def _name_finder() -> Callable[[bytes], list[tuple[int, int, int]]]:
    # Imported on use, because the build reads the hook points before any dependency is installed.
    from ahocorasick_rs import BytesAhoCorasick, MatchKind

    spellings = [each.encode() for part in NAME_PARTS for each in (part, part.title(), part.upper())]
    return BytesAhoCorasick([*spellings, b"passWord"], matchkind=MatchKind.LeftmostFirst).find_matches_as_indexes
