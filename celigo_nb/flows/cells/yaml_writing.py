"""Writes JSON values as YAML, quoted wherever a flow cell's reader would cut or convert them."""

import json
import re
from typing import Any, NamedTuple

MAX_BRACES_WIDTH = 60

_PLAIN = re.compile(r"(?!(?:true|false|null)$)(?!.*(?:: | #|[: ]$))(?:[^\W\d]|[$(/]).*", re.IGNORECASE)
_PLAIN_IN_BRACES = re.compile(r"[\w$. -]+")
_SYNTAX = re.compile(r"[,:?\[\]{}]")


class Slot(NamedTuple):
    """The place in a cell where a value is written."""

    column: int
    """The column of its key or dash."""
    in_brackets: bool = False
    spread: bool = False
    """Within brackets, whether each member has a line of its own."""


def yaml_text(fields: dict[str, Any]) -> str:
    writer = YamlWriter()
    return "".join(writer.new_member(key, each, Slot(0), is_list=False) + "\n" for key, each in fields.items())


class YamlWriter:
    """Writes values in the manner of the cell `text`: as YAML or as JSON, and with its indentation."""

    def __init__(self, text: str = "", is_json: bool = False) -> None:
        self._text, self._json = text, is_json
        self._json_indent = min(re.findall(r"(?m)^[ \t]+(?=\S)", text), key=len, default="  ")
        self._dash_indent = 0 if re.search(r"(?m)^( *)\w+:[ \t]*(?:#.*)?\n(?:\s*#.*\n)*\1- ", text) else 2

    def value(self, value: Any, slot: Slot) -> str:
        """A value in block style starts with its line break. Any other starts with its first character."""
        return self._new(value, slot)

    def _new(self, value: Any, slot: Slot) -> str:
        if not isinstance(value, dict | list) or not value:
            return json.dumps(value, ensure_ascii=False) if self._json else scalar_text(value, slot.in_brackets)
        is_list = isinstance(value, list)
        pairs = [("", each) for each in value] if isinstance(value, list) else list(value.items())
        if not slot.in_brackets:
            if _is_all_json(value) and (short := _one_line(value)):
                return short
            inner = Slot(slot.column + (self._dash_indent if is_list else 2))
            return "".join(
                f"\n{' ' * inner.column}{self.new_member(key, each, inner, is_list=is_list)}" for key, each in pairs
            )
        inner = slot._replace(column=slot.column + len(self._json_indent) * slot.spread)
        members = [self.new_member(key, each, inner, is_list=is_list) for key, each in pairs]
        outer_break, inner_break = ("\n" + self._json_indent[0] * each.column for each in (slot, inner))
        body = inner_break + f",{inner_break}".join(members) + outer_break if slot.spread else ", ".join(members)
        return f"[{body}]" if is_list else f"{{{body}}}"

    def new_member(self, key: str, value: Any, slot: Slot, *, is_list: bool) -> str:
        if is_list and not slot.in_brackets and value and isinstance(value, dict):
            inner = Slot(slot.column + 2)
            fields = (self.new_member(name, each, inner, is_list=False) for name, each in value.items())
            return "- " + f"\n{' ' * inner.column}".join(fields)
        written = self.value(value, slot)
        if is_list and slot.in_brackets:
            return written
        head = "-" if is_list else self._new(key, slot) + ":"
        return head + ("" if written[:1].isspace() else " ") + written


def _one_line(value: dict[str, Any] | list[Any]) -> str | None:
    """The value on one line, or None if it reads better on several."""
    if isinstance(value, list):
        return None if any(isinstance(each, dict) for each in value) else _json(value)
    if any(isinstance(each, dict | list) for each in value.values()):
        return None
    pairs = [(scalar_text(key), scalar_text(member)) for key, member in value.items()]
    text = "{" + ", ".join(map(": ".join, pairs)) + "}"
    simple = all(_PLAIN_IN_BRACES.fullmatch(each) for pair in pairs for each in pair)
    return text if simple and len(text) <= MAX_BRACES_WIDTH else None


def _is_all_json(value: Any) -> bool:
    """False if it holds part of a typed cell, which keeps its own layout."""
    if isinstance(value, dict | list):
        return all(map(_is_all_json, value.values() if isinstance(value, dict) else value))
    return isinstance(value, str | int | float | None)


def scalar_text(value: Any, in_brackets: bool = False, quote: str | None = None) -> str:
    """Text is quoted where it must be, or always if a `quote` is given."""
    if not isinstance(value, str) or not value.isprintable() or quote == '"':
        return _json(value)
    is_cut = value.count('"') % 2 or value.count("{{") > value.count("}}") or (in_brackets and _SYNTAX.search(value))
    return value if _PLAIN.fullmatch(value) and not is_cut and not quote else "'" + value.replace("'", "''") + "'"


def for_cell(text: str) -> str:
    """A condition or an extract as it can be pasted anywhere in a flow cell, even between braces."""
    return text and scalar_text(text, in_brackets=True)


def _json(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if text.isprintable() else json.dumps(value)
