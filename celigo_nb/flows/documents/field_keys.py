"""Splits a path to one field into its keys."""

import re

_QUOTED = r"""'(?P<single>[^']*)'|"(?P<double>[^"]*)\""""
KEY = re.compile(rf"\.?\[\s*+(?:{_QUOTED}|(?P<bracketed>[^\]]*+))\s*]|\.?(?P<bare>[^.\[]+)")


def key_in(match: re.Match[str]) -> str:
    return next(key for key in match.group("single", "double", "bracketed", "bare") if key is not None)


def keys_of(path: str) -> list[str]:
    """The keys in a path to one value, such as `a.b`, `a[0].b`, `a.0.b`, `a.[B C]` or `a['b.c']`."""
    return [key_in(match) for match in KEY.finditer(path)]
