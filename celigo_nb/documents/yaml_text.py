"""Writes JSON values as YAML, quoted wherever a flow cell's reader would cut or convert them."""

import json
import re
from collections.abc import Iterator
from typing import Any

_PLAIN = re.compile(r"(?!(?:true|false|null)$)(?!.*(?:: | #|[: ]$))(?:[^\W\d]|[$(/]).*", re.IGNORECASE)
_PLAIN_IN_BRACES = re.compile(r"[\w$. -]+")
_WIDEST_BRACES = 60


def yaml_text(value: dict[str, Any]) -> str:
    return "".join(f"{line}\n" for line in _block(value))


def _block(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        for key, member in value.items():
            if (short := _one_line(member)) is not None:
                yield f"{_scalar(key)}: {short}"
            else:
                yield f"{_scalar(key)}:"
                yield from (f"  {line}" for line in _block(member))
    else:
        for member in value:
            lines = _block(member) if member and isinstance(member, dict) else [_one_line(member) or _json(member)]
            yield from (f"{'  ' if number else '- '}{line}" for number, line in enumerate(lines))


def _one_line(value: Any) -> str | None:
    if isinstance(value, list):
        return None if any(isinstance(each, dict) for each in value) else _json(value)
    if not isinstance(value, dict):
        return _scalar(value)
    if any(isinstance(each, dict | list) for each in value.values()):
        return None
    pairs = [(_scalar(key), _scalar(member)) for key, member in value.items()]
    text = "{" + ", ".join(map(": ".join, pairs)) + "}"
    simple = all(_PLAIN_IN_BRACES.fullmatch(each) for pair in pairs for each in pair)
    return text if simple and len(text) <= _WIDEST_BRACES else None


def _scalar(value: Any) -> str:
    if not isinstance(value, str) or not value.isprintable():
        return _json(value)
    return value if _PLAIN.fullmatch(value) else "'" + value.replace("'", "''") + "'"


def _json(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if text.isprintable() else json.dumps(value)
