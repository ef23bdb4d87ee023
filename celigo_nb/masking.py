"""Keeps credentials out of what a notebook saves."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

MASK = "******"

_NAMES = r"authorization|cookie|token|passw(?:or)?d|secret|api[-_ ]?key"
_SECRET_NAME = re.compile(_NAMES, re.IGNORECASE)
_LOWER_CASE_SECRET_NAME = re.compile(_NAMES)
_SHORTEST_SECRET = 4
# A secret's name, then its value: in JSON (even JSON within JSON, or cut short), a query string or a header.
_IN_TEXT = re.compile(
    rf"""(?P<lead>(?:{_NAMES})[\w-]{{0,40}}(?P<quote>\\*["'])\s*:\s*(?P=quote))(?:(?!(?P=quote))\\?.)*"""
    rf"""|(?P<bare>(?:{_NAMES})[\w-]{{0,40}}(?:\\*["']\s*:\s*(?=\d)|=))[^\s&,;"'}}\\]+"""
    r"""|(?P<header>\b(?:authorization|cookie|password): *|\bbearer +)[^\n"'\\]+""",
    re.IGNORECASE,
)
_IN_CODE = re.compile(
    rf"""(?P<lead>(?:{_NAMES})\w{{0,40}}["']?]?\s*[:=]\s*(?P<quote>["'`])(?:(?:bearer|basic) )?+)"""
    r"""(?:(?!(?P=quote))\\?.)+"""
    rf"""|(?P<bare>\bbearer +|[?&][\w-]{{0,40}}(?:{_NAMES})=)[\w.~+/=%-]+""",
    re.IGNORECASE,
)


def _is_secret(holder: dict[str, Any], name: str) -> bool:
    # Headers are stored as {name, value}.
    label = holder.get("name") if name == "value" else name
    return isinstance(label, str) and is_secret_name(label) and holder[name] not in (None, "")


def masked(value: Any) -> Any:
    # A comprehension would double the stack that the deepest record needs.
    if isinstance(value, dict):
        fields = {}
        for name, each in value.items():
            fields[name] = MASK if _is_secret(value, name) else masked(each)
        return fields
    if isinstance(value, list):
        return list(map(masked, value))
    return masked_text(value) if isinstance(value, str) else value


def masked_field(name: str, value: Any) -> Any:
    """A value that is shown apart from its record, where it had this name or path."""
    return masked({name: value})[name]


def is_secret_name(name: str) -> bool:
    return bool(_SECRET_NAME.search(name))


def masked_text(text: str, secrets: Iterable[str] = ()) -> str:
    """`secrets` are values known to be such, for a message that quotes one without its name."""
    # Longest first, or one that holds another would be left in part.
    for secret in sorted(secrets, key=len, reverse=True):
        text = text.replace(secret, MASK)
    if not _SECRET_NAME.search(text) and "earer" not in text:
        return text
    return _IN_TEXT.sub(lambda match: (match["lead"] or match["bare"] or match["header"]) + MASK, text)


def masked_code(code: str) -> str:
    """JavaScript without the literals that it gives to a secret's name. `token = other.token` stays."""
    return _IN_CODE.sub(lambda match: (match["lead"] or match["bare"]) + MASK, code)


def masked_json(field: str, value: Any, secrets: Iterable[str]) -> str:
    escaped = (json.dumps(secret, ensure_ascii=False)[1:-1] for secret in secrets)
    return masked_text(json.dumps(masked_field(field, value), ensure_ascii=False), escaped)


def may_hold_secrets(json_text: str) -> bool:
    """Much quicker than parsing it for `secrets_in`."""
    return bool(_LOWER_CASE_SECRET_NAME.search(json_text.casefold()))


def secrets_in(value: Any, *, secret: bool = False) -> Iterator[str]:
    if isinstance(value, dict):
        for name, each in value.items():
            yield from secrets_in(each, secret=secret or _is_secret(value, name))
    elif isinstance(value, list):
        for each in value:
            yield from secrets_in(each, secret=secret)
    elif secret and isinstance(value, str) and len(value) >= _SHORTEST_SECRET:
        yield value
