"""Splits the platform's field paths into keys."""

import re

_KEY = re.compile(r"""\.?\[\s*(?:'([^']*)'|"([^"]*)"|([^\]]*))\s*]|\.?([^.\[]+)""")


def keys_of(path: str) -> list[str]:
    """`a.b`, `a[0].b`, `a.0.b`, `a.[B C]` and `a['b.c']` all name one value."""
    return [next(group for group in match.groups() if group is not None) for match in _KEY.finditer(path)]
