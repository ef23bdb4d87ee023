"""Rewrites a line of a flow cell with quotes round each value that YAML would cut or refuse."""

import re
from collections.abc import Iterator
from contextlib import suppress

from ruamel.yaml import YAML, tokens
from ruamel.yaml.error import YAMLError

from celigo_nb.flows.cells.text_fields import TEXT_KEYS

_KEY = r"""(?:"[^"]*"\s*:|'[^']*'\s*:|[\w$<][^:,\[\]{}"]*:(?=\s|$))"""
_BLOCK_LEAD = re.compile(rf"\s*(?:- +)*(?P<key>{_KEY})?\s*")
_ENTRY_LEAD = re.compile(rf"[\s,]*(?P<key>{_KEY})?\s*")
_OPENS_MAPPING = re.compile(rf"\{{\s*(?:{_KEY}|\w+:|}}|# |$)")
_ENDS_ENTRY = re.compile(rf",\s*(?:{_KEY}|}}|# |$)")
_ENDS_LIST = re.compile(r"\s*(?:[,\]}]|#|$)")
_REMARK = re.compile(r"\s+#(?:\s|$)")
# Text in quotes and templates are stepped over whole. An apostrophe inside a word opens nothing.
_PIECE = re.compile(r"""(?<!\w)(?:"(?:\\.|[^"\\])*"|'(?:''|[^'])*'|`[^`]*`)(?!\w)|\{\{\{.*?}}}|\{\{.*?}}|.""")
_WELL_QUOTED = re.compile(r""""(?:\\[0abtnvfre "/\\N_LP]|\\x[\da-fA-F]{2}|\\u[\da-fA-F]{4}|[^"\\])*"|'(?:[^']|'')*'""")
_UNSAFE = re.compile(r"""^(?:["'`?*&!%@|>#,\[\]{}]|-(?:\s|$))|\s#|:(?:\s|$)""")
_UNSAFE_IN_BRACES = re.compile(r"[,\[\]{}]")
_ANCHOR = re.compile(r"[&*](?P<name>[\w-]+)\s*")


def requoted(lines: list[str], number: int, text_column: int | None = None) -> str | None:
    """Line `number` (from 1) put right, or None if quotes are not what it lacks.

    The value at `text_column` is text, even if it looks like a list.
    """
    line = fixed = lines[number - 1].rstrip()
    cell = "\n".join(lines)
    anchors = set(re.findall(r"&([\w-]+)", cell)) & set(re.findall(r"\*([\w-]+)", cell))
    spans = _unsafe_values(line, _open_brackets(lines[: number - 1]), anchors, text_column)
    for start, end in reversed(list(spans)):
        value = line[start:end]
        # In double quotes, a backslash that YAML does not know, as in "\d", is the trouble.
        value = value[1:-1] if re.fullmatch(r'"[^"]*"', value) else value
        fixed = fixed[:start] + "'" + value.replace("'", "''") + "'" + fixed[end:]
    return None if fixed == line else fixed


def _open_brackets(lines: list[str]) -> list[str]:
    """The brackets that these lines leave open."""
    brackets: list[str] = []
    with suppress(YAMLError):
        for token in YAML(typ="safe", pure=True).scan("\n".join(lines)):
            if isinstance(token, tokens.FlowMappingStartToken | tokens.FlowSequenceStartToken):
                brackets.append(token.id)
            elif isinstance(token, tokens.FlowMappingEndToken | tokens.FlowSequenceEndToken):
                del brackets[-1:]
    return brackets


def _unsafe_values(
    line: str, brackets: list[str], anchors: set[str], text_column: int | None
) -> Iterator[tuple[int, int]]:
    """Where each value that needs quotes starts and ends."""
    at = 0
    while lead := (_ENTRY_LEAD if brackets else _BLOCK_LEAD).match(line, at):
        at, key = lead.end(), (lead["key"] or "").removesuffix(":")
        if (anchor := _ANCHOR.match(line, at)) and anchor["name"] in anchors:
            at = anchor.end()
        if at == len(line) or (line[at] == "#" and (not key or _REMARK.match(line, at - 1))):
            return
        if brackets and line[at] in "]}":
            brackets.pop()
            at += 1
        elif at != text_column and _opens_collection(line, at, key):
            brackets.append(line[at])
            at += 1
        elif brackets and line[at] == ",":
            continue
        else:
            end = _value_end(line, at, brackets[-1] if brackets else None)
            value = line[at:end].rstrip()
            unsafe = _UNSAFE.search(value) or (brackets and _UNSAFE_IN_BRACES.search(value))
            if unsafe and not _WELL_QUOTED.fullmatch(value) and (key or brackets or "-" in lead[0]):
                yield at, at + len(value)
            at = end
        if not brackets:
            return


def _opens_collection(line: str, at: int, key: str) -> bool:
    if line[at] == "{":
        is_json_text = key in TEXT_KEYS and line.startswith('{"', at)
        return bool(_OPENS_MAPPING.match(line, at)) and not is_json_text
    if line[at] != "[":
        return False
    close = _value_end(line, at + 1, "]")
    return not line.startswith("]", close) or bool(_ENDS_LIST.match(line, close + 1))


def _value_end(line: str, start: int, bracket: str | None) -> int:
    """Where the writer meant a value to end: at a remark, at its bracket's close, or at the next entry."""
    depth = 0
    for piece in _PIECE.finditer(line, start):
        at, character = piece.start(), piece[0]
        if _REMARK.match(line, at):
            return at
        if bracket is None:
            continue
        depth += (character in ("(", "[", "{")) - (character in ("]", "}") or (character == ")" and depth > 0))
        next_entry = character == "," and (bracket == "[" or (bracket == "{" and _ENDS_ENTRY.match(line, at)))
        if depth < 0 or (depth == 0 and next_entry):
            return at
    return len(line)
