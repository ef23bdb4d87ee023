"""Reads a flow cell as YAML 1.2 or JSON, refusing wherever YAML would change a meaning in silence."""

import json
import re
from contextlib import suppress
from typing import Any, NoReturn

from ruamel.yaml import YAML, events
from ruamel.yaml.error import MarkedYAMLError, YAMLError

from celigo_nb.errors import DocumentError, excerpt
from celigo_nb.flows.cells.colons import colon_advice, colonless_runs, with_colon
from celigo_nb.flows.cells.quoting import requoted
from celigo_nb.flows.cells.text_fields import holds_condition, holds_text, is_free_form, takes_list
from celigo_nb.flows.documents.model import Path

MAX_DEPTH = 100
MAX_VALUES = 200_000

_UNREPORTED = (ValueError, OverflowError, AssertionError)
"""What the YAML library lets out for an impossible escape or version."""

_CUT_AT_HASH = "YAML cuts the value at #. If that starts a comment, put a space after it."
_WORDS = {"true": True, "false": False, "null": None, "~": None, "": None}
_JSON_NUMBER = re.compile(r"-?(0|[1-9]\d{0,300})(\.\d+)?([eE][+-]?\d{1,2})?", re.ASCII)
_JSON_PIECE = re.compile(r'(?P<text>"(?:\\.|[^"\\])*")(?P<is_key>(?=\s*:))?|\t')
# Control characters, and those that the YAML library takes for line breaks though no editor shows one.
_INVISIBLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")
_QUOTED = re.compile(r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|`[^`]*`""")


class CellYaml:
    """A cell's value, and the line on which each part of it stands."""

    def __init__(self, text: str, label: str, root: Path = ()) -> None:
        """`root` is where the text would stand in a whole flow, if it is only a part of one."""
        text = re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff"))
        self.text, self._label = text, label
        self.is_json = _is_json(text)
        source = _JSON_PIECE.sub(_json_as_yaml, text) if self.is_json else text
        self._lines = source.split("\n")
        self.line_of: dict[Path, int] = {}
        self._colonless: dict[Path, int] = {}
        """The line of each text that may have been meant as a field and its value."""
        self._anchors: dict[str, tuple[Any, int]] = {}
        self._unused_anchors: dict[str, int] = {}
        self._values = 0
        self._line = 1
        if odd := _INVISIBLE.search(source):
            escape = f"\\u{ord(odd[0]):04x}"
            reason = f"This line holds an invisible character. Remove it, or write {escape} inside double quotes."
            self.refuse(source.count("\n", 0, odd.start()) + 1, reason)
        try:
            self._events = YAML(typ="safe", pure=True).parse(source)
            self.value = self._document(root)
        except YAMLError as error:
            self._refuse_syntax(error)
        except _UNREPORTED as error:
            self.refuse(self._line, f"This is not valid YAML or JSON from here on: {error}.")

    def line_at(self, path: Path) -> int:
        """The line of the value at `path`, or of the nearest value around it that was typed."""
        return next((self.line_of[path[:end]] for end in range(len(path), -1, -1) if path[:end] in self.line_of), 1)

    def refuse(self, line: int, reason: str) -> NoReturn:
        error = DocumentError(f"{self._label}, line {line}: {reason}")
        error.line, error.excerpt = line, excerpt(self.text, line)
        raise error from None

    def refuse_at(self, path: Path, reason: str) -> NoReturn:
        self.check_colon(path)
        self.refuse(self.line_at(path), reason)

    def check_colon(self, path: Path) -> None:
        """For a value that is about to be refused: blames its colon, if a slip there made text of its fields."""
        if line := self._colonless.get(path):
            self.refuse(line, colon_advice(self._lines[line - 1]))

    def _document(self, root: Path) -> Any:
        documents: list[Any] = []
        for event in self._events:
            if isinstance(event, events.DocumentStartEvent):
                if documents:
                    self.refuse(event.start_mark.line + 1, "A cell holds one flow, and --- starts another.")
                documents.append(self._read(next(self._events), root))
        for line in self._unused_anchors.values():
            self._refuse_unquoted(line, "YAML takes a word after & as an anchor, and drops it.")
        return documents[0] if documents else None

    def _read(self, event: Any, path: Path) -> Any:
        self._line = line = event.start_mark.line + 1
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
        if start.flow_style and not self.is_json and not takes_list(path):
            mark = start.start_mark
            self._refuse_unquoted(mark.line + 1, "YAML reads text in [ ] as a list.", mark.column)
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
                self._refuse_unquoted(line, "YAML reads {{...}} as nested braces, and a key must be text.")
            if event.ctag is not None or event.anchor:
                self._refuse_unquoted(line, "YAML drops a word after ! or & at the start of a key.")
            key = _whole_characters(event.value)
            if start.flow_style and not self._after(event).lstrip().startswith(":") and not self.is_json:
                self._refuse_unquoted(
                    line, "Inside braces a comma ends the value, and a key needs a colon and a space."
                )
            if key in fields:
                self.refuse(line, f'"{key}" is given twice, and only one would count.')
            self.line_of[(*path, key)] = line
            value = self._read(next(self._events), (*path, key))
            self._check_not_all_comment(event, value, (*path, key))
            sources = value if isinstance(value, list) else [value]
            if key == "<<" and not event.style and all(isinstance(each, dict) for each in sources):
                for source in sources:
                    merged = source | merged
            else:
                fields[key] = value
        return merged | fields

    def _check_not_all_comment(self, key: Any, value: Any, path: Path) -> None:
        """Refuses `color: #fff`, which YAML reads as no value and a comment."""
        comment = re.match(r"\s*:\s+#(.*)", self._after(key))
        if comment and not isinstance(value, dict | list) and _comment_cuts("", comment[1], path):
            self._refuse_unquoted(key.end_mark.line + 1, _CUT_AT_HASH)

    def _after(self, event: Any) -> str:
        return str(self._lines[event.end_mark.line][event.end_mark.column :])

    def _scalar(self, event: Any, path: Path) -> Any:
        text = _whole_characters(event.value)
        if event.style:
            return text
        if self.is_json:
            return json.loads(text)
        self._note_colonless(event.start_mark, text, path)
        word = text.lower() if text in (text.lower(), text.title(), text.upper()) else text
        as_typed = holds_text(path) and _WORDS.get(word, text) is not None
        if word in _WORDS and not as_typed:
            value: Any = _WORDS[word]
        else:
            # 00501, 0x1F and dates are not JSON numbers, so they stay as typed.
            value = json.loads(text) if _JSON_NUMBER.fullmatch(text) and not as_typed else text
        line, after = event.end_mark.line + 1, self._after(event)
        comment = re.match(r"\s*#(.*)", after)
        if comment and text and isinstance(value, str) and _comment_cuts(text, comment[1], path):
            self._refuse_unquoted(line, _CUT_AT_HASH)
        if after.startswith(",") and _left_open(text, path):
            self._refuse_unquoted(line, "Inside braces a comma ends the value.")
        return value

    def _note_colonless(self, start: Any, text: str, path: Path) -> None:
        if not text or holds_condition(path) or not with_colon(line := self._lines[start.line]):
            return
        # A word by itself, or a step's name, is more likely to be the wrong text than a field.
        is_field = re.match(r"[^\s:]+:|name\s", text) or (" " in text and path and not holds_text(path))
        if is_field and not line[: start.column].strip(" -"):
            self._colonless[path] = start.line + 1

    def _refuse_unquoted(self, line: int, reason: str, text_column: int | None = None) -> NoReturn:
        quoted = requoted(self._lines, line, text_column)
        self.refuse(line, f"{reason} {_advice(quoted)}" if quoted else reason)

    def _refuse_syntax(self, error: YAMLError) -> NoReturn:
        marks = [error.problem_mark, error.context_mark] if isinstance(error, MarkedYAMLError) else []
        lines = [min(mark.line + 1, len(self._lines)) for mark in marks if mark] or [1]
        for line in lines:
            quoted = requoted(self._lines, line)
            if quoted and _first_bad_line([*self._lines[: line - 1], quoted, *self._lines[line:]]) > lines[0]:
                self.refuse(line, f"YAML cannot read this as it is. {_advice(quoted)}")
        for first, mended in colonless_runs(self._lines, lines[0]):
            if _first_bad_line(mended) > lines[0]:
                self.refuse(first, colon_advice(self._lines[first - 1]))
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
    """Joins the two halves of an escaped emoji, which YAML leaves apart."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")


def _json_as_yaml(piece: re.Match[str]) -> str:
    """JSON allows tabs and raw characters that YAML does not. Only a key after `?` may be long, or end its line."""
    if piece["text"] is None:
        return " "
    text = _INVISIBLE.sub(lambda odd: f"\\u{ord(odd[0]):04x}", piece["text"])
    return text if piece["is_key"] is None else f"? {text}"


def _left_open(text: str, path: Path) -> bool:
    """Whether a plain value stops inside a condition's quotes or a template."""
    if holds_condition(path):
        return bool(re.search("[\"'`]", _QUOTED.sub("", text)))
    return text.count("{{") > text.count("}}")


def _comment_cuts(text: str, comment: str, path: Path) -> bool:
    """Whether a # after a plain value looks like part of it, and not like a remark."""
    if _left_open(text, path):
        return True
    if holds_condition(path) or not (holds_text(path) or is_free_form(path)):
        return False
    return bool(re.match(r"[^\s#]", comment)) or (text.count('"') % 2 == 1 and '"' in comment)


def _advice(quoted: str) -> str:
    return f"To keep the value whole, quote it:\n    {quoted.strip()}\nin place of"


def _first_bad_line(lines: list[str]) -> float:
    try:
        list(YAML(typ="safe", pure=True).parse("\n".join(lines)))
    except YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        return float(mark.line + 1) if mark else 0
    except _UNREPORTED:
        return 0
    return float("inf")
