"""Reads a flow cell as YAML 1.2 or JSON, refusing wherever YAML would change a meaning in silence."""

import json
import re
from contextlib import suppress
from typing import Any, NoReturn

from ruamel.yaml import YAML, events
from ruamel.yaml.error import MarkedYAMLError, YAMLError

from celigo_nb.errors import DocumentError, excerpt

Path = tuple[str | int, ...]

MAX_DEPTH = 100
MAX_VALUES = 200_000

_TEXT_KEYS = {"name", "id", "description", "function", "nextRouterId", "version", "schedule", "timezone"}
_TEXT_KEYS |= {"extract", "generate", "hardCodedValue", "default", "lookupName", "pathToMany"}
_TEXT_KEYS |= {"traceKeyTemplate", "export", "import", "lookup", "relativeURI", "body", "value"}
_TEXT_HOLDERS = {"mappings", "responseMapping", "map", "groupByFields", "relativeURI", "body"}
_MAY_BE_LISTS = {"fields", "lists", "default", "hardCodedValue", "value"}
_FREE_FORM = {"settings", "configuration", "mockOutput", "mockResponse"}
_CONDITION_KEYS = {"filter", "inputFilter"}
_WORDS = {"true": True, "false": False, "null": None, "~": None, "": None}
_JSON_NUMBER = re.compile(r"-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d{1,2})?")
_BLOCK_ENTRY = re.compile(r"""(\s*(?:- +)*(?:[^\s:{\["'][^:{]*|"[^"]*"|'[^']*'): +|\s*(?:- +)+)(\S.*?)\s*""")
_BRACED_VALUE = re.compile(r"""(?<=[{,])(\s*[\w.]+: +)(?![\s\[]|\{[\w ."']+:)(.+?)(?=\s*(,\s*[\w.]+: |}(\s*})*\s*$))""")


class CellYaml:
    """A cell's value, and the line on which each part of it stands."""

    def __init__(self, text: str, label: str) -> None:
        self._text, self._label = text, label
        self._lines = text.split("\n")
        self.line_of: dict[Path, int] = {}
        self._anchors: dict[str, tuple[Any, int]] = {}
        self._unused_anchors: dict[str, int] = {}
        self._values = 0
        self._json = _is_json(text)
        try:
            # JSON may be indented with tabs, and holds no other raw tab.
            self._events = YAML(typ="safe", pure=True).parse(text.replace("\t", " ") if self._json else text)
            self.value = self._document()
        except YAMLError as error:
            self._refuse_syntax(error)

    def refuse(self, line: int, reason: str) -> NoReturn:
        error = DocumentError(f"{self._label}, line {line}: {reason}")
        error.excerpt = excerpt(self._text, line)
        raise error from None

    def _document(self) -> Any:
        documents = [
            self._read(next(self._events), ()) for event in self._events if isinstance(event, events.DocumentStartEvent)
        ]
        if len(documents) > 1:
            self.refuse(self.line_of[()], "A cell holds one flow, and --- starts another.")
        for line in self._unused_anchors.values():
            self._refuse_unquoted(line, "YAML takes a word after & as an anchor, and drops it.")
        return documents[0] if documents else None

    def _read(self, event: Any, path: Path) -> Any:
        line = event.start_mark.line + 1
        self.line_of.setdefault(path, line)
        before = self._values
        if len(path) > MAX_DEPTH or before > MAX_VALUES:
            self.refuse(line, f"A cell holds {MAX_VALUES:,} values at most, nested {MAX_DEPTH} deep.")
        if isinstance(event, events.AliasEvent):
            if event.anchor not in self._anchors:
                self._refuse_unquoted(line, "YAML takes a word after * as an alias.")
            self._unused_anchors.pop(event.anchor, None)
            value, size = self._anchors[event.anchor]
            self._values += size
            return value
        self._values += 1
        if event.ctag is not None:
            self._refuse_unquoted(line, "YAML takes a word after ! as a tag, and drops it.")
        if isinstance(event, events.ScalarEvent):
            value = self._scalar(event, path)
            if event.anchor:
                self._unused_anchors[event.anchor] = line
        elif isinstance(event, events.SequenceStartEvent):
            value = self._sequence(event, path)
        else:
            value = self._mapping(event, path)
        if event.anchor:
            self._anchors[event.anchor] = (value, self._values - before)
        return value

    def _sequence(self, start: Any, path: Path) -> list[Any]:
        if start.flow_style and not self._json and _holds_text(path) and path[-1] not in _TEXT_HOLDERS | _MAY_BE_LISTS:
            self._refuse_unquoted(start.start_mark.line + 1, "YAML reads text in [ ] as a list.")
        items: list[Any] = []
        while not isinstance(event := next(self._events), events.SequenceEndEvent):
            items.append(self._read(event, (*path, len(items))))
        return items

    def _mapping(self, start: Any, path: Path) -> dict[str, Any]:
        fields: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        while not isinstance(event := next(self._events), events.MappingEndEvent):
            line = event.start_mark.line + 1
            if not isinstance(event, events.ScalarEvent):
                self._refuse_unquoted(line, "YAML reads {{...}} as nested braces, not as text.")
            key = _whole_characters(event.value)
            if key in fields:
                self.refuse(line, f'"{key}" is given twice, and only one would count.')
            if start.flow_style and not self._after(event).lstrip().startswith(":") and not self._json:
                self._refuse_unquoted(line, "Inside braces a comma ends the value, and a key needs a colon.")
            self.line_of[(*path, key)] = line
            value = self._read(next(self._events), (*path, key))
            if key == "<<" and isinstance(value, dict):
                merged |= value
            else:
                fields[key] = value
        return merged | fields

    def _after(self, event: Any) -> str:
        return str(self._lines[event.end_mark.line][event.end_mark.column :])

    def _scalar(self, event: Any, path: Path) -> Any:
        text = _whole_characters(event.value)
        if event.style:
            return text
        if self._json:
            return json.loads(text)
        word = text.lower() if text in (text.lower(), text.title(), text.upper()) else text
        as_typed = _holds_text(path) and _WORDS.get(word, text) is not None
        if word in _WORDS and not as_typed:
            value: Any = _WORDS[word]
        else:
            # 00501, 0x1F and dates are not JSON numbers, so they stay as typed.
            value = json.loads(text) if _JSON_NUMBER.fullmatch(text) and not as_typed else text
        comment = re.match(r"\s+#(.*)", self._after(event))
        if comment and (isinstance(value, str) or not text) and _comment_cuts(text, comment[1], path):
            self._refuse_unquoted(event.end_mark.line + 1, "YAML cuts the value at #, taking the rest as a comment.")
        return value

    def _refuse_unquoted(self, line: int, reason: str) -> NoReturn:
        quoted = next(iter(_quotings(self._lines[line - 1])), None)
        self.refuse(line, f"{reason} Quote the value:\n    {quoted.strip()}\nin place of" if quoted else reason)

    def _refuse_syntax(self, error: YAMLError) -> NoReturn:
        marks = [error.problem_mark, error.context_mark] if isinstance(error, MarkedYAMLError) else []
        lines = [min(mark.line + 1, len(self._lines)) for mark in marks if mark] or [1]
        for line in lines:
            for quoted in _quotings(self._lines[line - 1]):
                if _first_bad_line([*self._lines[: line - 1], quoted, *self._lines[line:]]) > lines[0]:
                    self.refuse(line, f"YAML cannot read this value. Quote it:\n    {quoted.strip()}\nin place of")
        if "\t" in self._lines[lines[0] - 1]:
            self.refuse(lines[0], "YAML does not allow tabs here. Indent with spaces.")
        problem = getattr(error, "problem", None) or str(error).splitlines()[0]
        self.refuse(lines[0], f"This is not valid YAML or JSON: {problem}. Check the indentation and brackets.")


def _is_json(text: str) -> bool:
    with suppress(ValueError, RecursionError):
        json.loads(text)
        return True
    return False


def _whole_characters(text: str) -> str:
    """YAML leaves the two halves of an escaped emoji apart."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")


def _holds_text(path: Path) -> bool:
    if not path or _FREE_FORM.intersection(path):
        return False
    key = path[-1]
    is_id = isinstance(key, str) and key.startswith("_") and key.endswith(("id", "Id"))
    return is_id or key in _TEXT_KEYS or (len(path) > 1 and path[-2] in _TEXT_HOLDERS and isinstance(key, str))


def _comment_cuts(text: str, comment: str, path: Path) -> bool:
    """Whether a # after a plain value looks like part of it, and not like a remark."""
    if path and path[-1] in _CONDITION_KEYS:
        return bool(re.search("[\"'`]", re.sub(r""""[^"]*"|'[^']*'|`[^`]*`""", "", text)))
    if not text and not _holds_text(path):
        return False
    return not re.match(r"\s+\S", comment) or text.count('"') % 2 == 1 or text.count("{{") > text.count("}}")


def _quote(value: str) -> str:
    if re.fullmatch(r""""(\\.|[^"\\])*"|'([^']|'')*'""", value):
        return value
    return "'" + value.replace("'", "''") + "'"


def _quotings(line: str) -> list[str]:
    """The line with its troublesome value in quotes, likeliest reading first."""
    entry = _BLOCK_ENTRY.fullmatch(line)
    if not entry:
        return []
    lead, value = entry.groups()
    readings = [lead + _quote(value)]
    if re.match(r"""\[?\{\s*[\w."']+: """, value):
        readings.insert(0, lead + _quote_in_braces(value))
    return [reading for reading in readings if reading != line.rstrip()]


def _quote_in_braces(braced: str) -> str:
    # Templates are set aside first, because their braces are not YAML's.
    templates: list[str] = []

    def set_aside(match: re.Match[str]) -> str:
        templates.append(match[0])
        return "\0"

    def quoted(match: re.Match[str]) -> str:
        value = re.sub("\0", lambda _: templates.pop(0), match[2])
        return match[1] + (_quote(value) if re.search(r"""[,\[\]{}#"'`]|: |^[?*&!%@]""", value) else value)

    return _BRACED_VALUE.sub(quoted, re.sub(r"\{\{\{[^{}]*}}}|\{\{[^{}]*}}", set_aside, braced))


def _first_bad_line(lines: list[str]) -> float:
    try:
        list(YAML(typ="safe", pure=True).parse("\n".join(lines)))
    except YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        return float(mark.line + 1) if mark else 0
    return float("inf")
