"""Writes JSON values as YAML, quoted wherever a flow cell's reader would cut or convert them."""

import json
import re
from collections.abc import Iterator
from typing import Any

_PLAIN = re.compile(r"(?!(?:true|false|null)$)(?!.*(?:: | #|[: ]$))(?:[^\W\d]|[$(/]).*", re.IGNORECASE)
_PLAIN_IN_BRACES = re.compile(r"[\w$. -]+")
_SYNTAX = re.compile(r"[,:?\[\]{}]")
_WIDEST_BRACES = 60


def yaml_text(value: dict[str, Any]) -> str:
    return "".join(f"{line}\n" for line in _block(value))


def _block(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        for key, member in value.items():
            if (short := one_line(member)) is not None:
                yield f"{scalar_text(key)}: {short}"
            else:
                yield f"{scalar_text(key)}:"
                yield from (f"  {line}" for line in _block(member))
    else:
        for member in value:
            lines = _block(member) if member and isinstance(member, dict) else [one_line(member) or _json(member)]
            yield from (f"{'  ' if number else '- '}{line}" for number, line in enumerate(lines))


def one_line(value: Any) -> str | None:
    """The value on one line, or None if it reads better on several."""
    if isinstance(value, list):
        return None if any(isinstance(each, dict) for each in value) else _json(value)
    if not isinstance(value, dict):
        return scalar_text(value)
    if any(isinstance(each, dict | list) for each in value.values()):
        return None
    pairs = [(scalar_text(key), scalar_text(member)) for key, member in value.items()]
    text = "{" + ", ".join(map(": ".join, pairs)) + "}"
    simple = all(_PLAIN_IN_BRACES.fullmatch(each) for pair in pairs for each in pair)
    return text if simple and len(text) <= _WIDEST_BRACES else None


def scalar_text(value: Any, in_brackets: bool = False, quote: str | None = None) -> str:
    """Text is quoted where it must be, or always if a `quote` is given."""
    if not isinstance(value, str) or not value.isprintable() or quote == '"':
        return _json(value)
    is_cut = value.count('"') % 2 or value.count("{{") > value.count("}}") or (in_brackets and _SYNTAX.search(value))
    return value if _PLAIN.fullmatch(value) and not is_cut and not quote else "'" + value.replace("'", "''") + "'"


def _json(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if text.isprintable() else json.dumps(value)
